// Where a feature's or a plan file's tasks come from.
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import type { Subject } from "../../schemas/notice.js";
import type { Task } from "../../schemas/task.js";
import { cleanText } from "../commands/clean-text.js";
import { isPlanPath, PLAN_FOLDERS } from "../feature/plan-paths.js";
import { checkTasks, parseTasks, withoutGaps } from "../feature/task-list.js";
import { readComments, readIssue, readSubIssues, type SubIssue } from "../github/issues.js";
import { listFolder, readFile } from "../github/repository.js";
import type { Run } from "../loop/run.js";
import { PLAN_MARKER } from "../report/plan.js";
import { type Desk, Refusal } from "./desk.js";
import type { Thread } from "./thread.js";

const MEND_THE_LIST = "Correct the list, then start again.";

/** From sub-issues, else the issue's own list, else its latest plan. Null if it has to be planned first. */
export async function featureTasks(desk: Desk, issue: Subject): Promise<Task[] | null> {
  const subIssues = await readSubIssues(desk.client, desk.repo, issue.number);
  if (subIssues.length > 0) return fromSubIssues(subIssues);
  return (await tasksIn(desk, issue.body)) ?? latestPlan(desk, issue.number);
}

/** The tasks of the last plan that Camus posted, as maintainers have edited it. */
export async function latestPlan(desk: Desk, issue: number): Promise<Task[] | null> {
  for (const { author, body } of (await readComments(desk.client, desk.repo, issue)).reverse()) {
    if (!body.includes(PLAN_MARKER) || !(await desk.isCamus(author))) continue;
    const tasks = await tasksIn(desk, body);
    if (!tasks) throw Refusal.because("The latest plan lists no tasks.", MEND_THE_LIST);
    return tasks;
  }
  return null;
}

export async function planFileTasks(desk: Desk, given: string, ref?: string): Promise<{ path: string; tasks: Task[] }> {
  const path = given === "" ? await onlyPlan(desk, ref) : given.replace(/^\.?\//, "");
  const bytes = await readFile(desk.client, desk.repo, path, ref);
  if (bytes === null) throw Refusal.because(`There is no file ${path}.`, "Give its path from the repository's root.");
  if (bytes === "too_large") throw Refusal.because(`${path} is larger than 1 MB.`, "Split the plan.");
  const tasks = await tasksIn(desk, legacyHookDecode(bytes));
  if (!tasks) throw Refusal.because(`${path} lists no tasks.`, 'Write them as a list, or as "## Task 1" headings.');
  return { path, tasks };
}

/** The features and plan files that have worked on this pull request, oldest first. */
export async function builtOn(
  { parts: { store } }: Desk,
  thread: Thread,
  pull: { number: number } | null,
): Promise<Run[]> {
  const earlier = (await store.catalog.some(thread.ids)).filter(
    (run) => run.pull === pull?.number && (run.kind === "feature" || run.kind === "plan_file"),
  );
  return store.journal.loadAll(earlier);
}

async function onlyPlan({ client, repo }: Desk, ref?: string): Promise<string> {
  const listed = await Promise.all(["", ...PLAN_FOLDERS].map((folder) => listFolder(client, repo, folder, ref)));
  const [only, ...others] = listed.flat().filter(isPlanPath);
  if (only && others.length === 0) return only;
  const cause = only
    ? `There are several plans: ${[only, ...others].join(", ")}.`
    : "There is no PLAN.md, and no plan in plans/ or docs/plans/.";
  throw Refusal.because(cause, "Name one with /camus --plan PATH.");
}

async function tasksIn(desk: Desk, markdown: string): Promise<Task[] | null> {
  const parsed = parseTasks(cleanText(markdown).text, desk.repo);
  if (parsed.kind === "invalid") throw Refusal.because(parsed.problem, MEND_THE_LIST);
  if (parsed.kind === "none") return null;
  const tasks: Task[] = [];
  for (const listed of parsed.tasks) {
    const task = await withLinkedIssue(desk, listed);
    if (task) tasks.push(task);
  }
  if (tasks.length === 0) throw Refusal.because("Every issue in the list is closed.", MEND_THE_LIST);
  return withoutGaps(tasks, parsed.tasks);
}

/** Null for a bare link to a closed issue, which GitHub shows as done. */
async function withLinkedIssue({ client, repo }: Desk, task: Task): Promise<Task | null> {
  if (task.issue === null) return task;
  const issue = await readIssue(client, repo, task.issue);
  if (!issue)
    throw Refusal.because(`Task ${task.id} links to issue ${task.issue}, which does not exist.`, MEND_THE_LIST);
  const isBare = !/\p{L}/u.test(task.title);
  if (isBare && !issue.open) return null;
  if (isBare && issue.isPull && task.spec === "") {
    throw Refusal.because(`Task ${task.id} is only a link to a pull request.`, MEND_THE_LIST);
  }
  if (issue.isPull) return { ...task, issue: null };
  const title = cleanText(issue.title).text;
  const spec = [task.spec, title, cleanText(issue.body).text].filter(Boolean).join("\n\n");
  return { ...task, title: isBare ? title : task.title, spec };
}

/** In order, unless any has a dependency on another: then the dependencies are all that orders them. */
function fromSubIssues(issues: SubIssue[]): Task[] {
  const places = new Map(issues.map(({ id }, index) => [id, String(index + 1)]));
  const declared = issues.some(({ blockedBy }) => blockedBy.some((id) => places.has(id)));
  const open = issues.filter((issue) => issue.open);
  const openPlaces = new Map(open.map(({ id }) => [id, places.get(id) ?? ""]));
  const tasks = open.map((issue, index) => ({
    id: places.get(issue.id) ?? "",
    title: cleanText(issue.title).text,
    spec: cleanText(issue.body).text,
    dependsOn: (declared ? issue.blockedBy : [open[index - 1]?.id ?? 0]).flatMap((id) => openPlaces.get(id) ?? []),
    issue: issue.local ? issue.number : null,
  }));
  const problem = tasks.length === 0 ? "Every sub-issue is closed." : checkTasks(tasks);
  if (problem) throw Refusal.because(problem, "Correct the sub-issues, then start again.");
  return tasks;
}
