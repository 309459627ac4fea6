// The maker's steps in the loop: plan, implement and fix.
import type { Commit, RunEvent } from "../../schemas/events.js";
import { FixReply, ImplementReply, PlanReply } from "../../schemas/replies.js";
import { assignment, obstacles, surroundings } from "../briefing/maker.js";
import { paragraphs } from "../briefing/tags.js";
import { readyTasks } from "../feature/agenda.js";
import { responsesProblem, tidyAccount, tidyResponses } from "../loop/replies.js";
import { blockers, fixParents } from "../loop/standing.js";
import { commitMessage } from "../report/commit-message.js";
import type { Mirror } from "../workspace/mirror.js";
import { makeCommit } from "./commits.js";
import { type Ask, askMakerToRead } from "./maker.js";
import type { StepContext } from "./step.js";
import { askMakerToWrite } from "./workshop.js";

export async function plan(context: StepContext): Promise<RunEvent[]> {
  const ask: Ask<PlanReply> = { prompt: "plan", details: "", schema: PlanReply, lacks: missingQuestion };
  const { reply, turn } = await askMakerToRead(context, ask);
  return [{ type: "planned", ...turn, plan: reply }];
}

export async function implement(context: StepContext): Promise<RunEvent[]> {
  const { run } = context;
  const task = readyTasks(run.tasks ?? [])[0]?.task ?? null;
  const details = paragraphs(assignment(run), surroundings(run));
  const owed = run.assignment.kind === "feedback" ? run.assignment.threads.map(({ id }) => id) : null;
  const ask: Ask<ImplementReply & Partial<FixReply>> = owed
    ? answering("feedback", details, owed)
    : { prompt: "implement", details, schema: ImplementReply };
  const { reply, turn, tree, mirror } = await askMakerToWrite(context, run.tip.sha, ask);

  const account = tidyAccount(reply);
  const ownTask = run.assignment.kind === "task" ? run.assignment.task : task;
  const title = ownTask?.title ?? account.summary.split("\n")[0] ?? "";
  const commit = await commitWork(context, mirror, tree, [run.tip.sha], { kind: "implement", title, ...account });
  const responses = tidyResponses(reply.responses ?? [], owed ?? []);
  return [{ type: "implemented", ...turn, ...account, responses, commit, task: task?.id ?? null }];
}

export async function fix(context: StepContext): Promise<RunEvent[]> {
  const { run } = context;
  const findings = blockers(run);
  const owed = findings.map(({ id }) => id);
  const ask = answering("fix", paragraphs(obstacles(run), surroundings(run)), owed);
  const { reply, turn, tree, mirror } = await askMakerToWrite(context, run.tip.sha, ask);

  const account = tidyAccount(reply);
  const responses = tidyResponses(reply.responses, owed);
  const parents = fixParents(run);
  // A fix that takes in a held commit stands for all of that work.
  const message =
    parents[0] === run.tip.sha
      ? { kind: "fix" as const, ...fixWords(owed, responses) }
      : { kind: "implement" as const, title: account.summary.split("\n")[0] ?? "", summary: account.summary };
  const commit = await commitWork(context, mirror, tree, parents, message);
  return [{ type: "fixed", ...turn, ...account, responses, commit }];
}

export function missingQuestion({ clarity, question }: Pick<PlanReply, "clarity" | "question">): string | null {
  return clarity !== "clear" && !question?.trim() ? "`question` is needed unless `clarity` is `clear`." : null;
}

export function answering(prompt: Ask<FixReply>["prompt"], details: string, owed: string[]): Ask<FixReply> {
  return { prompt, details, schema: FixReply, lacks: ({ responses }) => responsesProblem(responses, owed) };
}

export async function messageFor(
  { run, github }: StepContext,
  words: Omit<Parameters<typeof commitMessage>[1], "author">,
): Promise<string> {
  return commitMessage(run, { ...words, author: await github.identity(run.repo) });
}

async function commitWork(
  context: StepContext,
  mirror: Mirror,
  tree: string,
  parents: string[],
  words: Parameters<typeof messageFor>[1],
): Promise<Commit | null> {
  if (tree === context.run.tip.tree) return null;
  context.workspaces.anticipate(mirror, tree);
  return makeCommit(context, mirror, { tree, parents, message: await messageFor(context, words) });
}

function fixWords(owed: string[], responses: FixReply["responses"]): { title: string; summary: string } {
  const mended = responses.filter(({ status }) => status === "fixed");
  const title = owed.length > 0 ? `Address review findings ${owed.join(", ")}` : "Address failed checks and guidance";
  return { title, summary: mended.map(({ finding, notes }) => `${finding}: ${notes}`).join("\n") };
}
