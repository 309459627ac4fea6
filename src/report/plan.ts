// A plan as a comment that people can edit, and that reads back as the same tasks.
import type { Task } from "../../schemas/task.js";
import { readItem } from "../feature/task-item.js";
import { parseTasks } from "../feature/task-list.js";
import type { Run } from "../loop/run.js";
import { fit } from "./fit.js";
import { atMost, blocks, bullets, MAX_BODY, marker, ranked } from "./markup.js";
import { clip, code, inline, prose } from "./safe-text.js";

export const PLAN_MARKER = marker("plan");

const MAX_LIST = MAX_BODY - 4_000;
const MAX_EDGES = 300;
const CUT = "**The longest task descriptions were cut** to fit GitHub's size limit. Read them before you start.";

const OUTRANKED =
  "**The issue has a task list of its own,** which a feature takes before any plan. Remove it to have this plan built.";

type Blueprint = NonNullable<Run["blueprint"]>;

export function planComment(run: Run, blueprint: Blueprint): string {
  const { plan, tasks } = blueprint;
  const { list, isCut } = taskList(run, tasks);
  const next =
    run.kind === "plan"
      ? "Edit this comment if you like, then comment `/camus-feat` to build it. If the issue has sub-issues, those are built instead."
      : "Edit this comment if you like, then comment `/camus accept` to build it. `/camus refine TEXT` has it redrafted.";
  const isOutranked = parseTasks(run.brief.body, run.repo).kind !== "none";
  const parts = [
    ...ranked(0, PLAN_MARKER, "## Plan"),
    ...ranked(2, prose(plan.design, 10_000)),
    ...ranked(3, graph(tasks)),
    ...ranked(0, "## Tasks", list),
    ...ranked(1, caveats("## Caveats", blueprint)),
    ...ranked(0, "## Next", isCut ? CUT : "", isOutranked ? OUTRANKED : "", next),
  ];
  return fit(parts, MAX_BODY);
}

/** For the board of a feature that planned itself. An autonomous one shows its plan nowhere else. */
export function planDigest({ blueprint, tasks }: Run): string {
  return blueprint && tasks ? blocks(prose(blueprint.plan.design, 6_000), caveats("**Caveats**", blueprint)) : "";
}

function caveats(heading: string, { tasks, critique }: Blueprint): string {
  const lines = (critique?.issues ?? []).map(({ task, problem, fix }) => {
    const about = tasks.some(({ id }) => id === task) ? `**Task ${task}:** ` : "";
    return `${about}${inline(problem, 500)} _Codex suggests:_ ${inline(fix, 500)}`;
  });
  return lines.length > 0 ? blocks(heading, bullets(atMost(20, lines))) : "";
}

/** No task may be lost to the size limit, so it is the descriptions that shrink. */
function taskList(run: Run, tasks: Task[]): { list: string; isCut: boolean } {
  const longest = Math.max(0, ...tasks.map(({ spec }) => spec.length));
  for (let limit = Math.min(longest, MAX_LIST); ; limit = Math.floor(limit * 0.7)) {
    const list = blocks(...tasks.map((task) => item(run, task, limit)));
    if (limit === 0 || Buffer.byteLength(list) <= MAX_LIST) return { list, isCut: limit < longest };
  }
}

function item(run: Run, { id, title, spec, dependsOn }: Task, maxSpec: number): string {
  const bold = `**${inline(title, 200) || "Untitled"}**`;
  // A title such as "Step 2: …" or "… (#7)" would read back as a number or as an issue to close.
  const { number, issue, isTicked } = readItem({ text: bold, number: null, isDone: false }, id, run.repo);
  const name = number === null && issue === null && !isTicked ? bold : `**${code(clip(title, 200))}**`;
  const detail = prose(spec, maxSpec).replace(/^(?=.)/gm, " ".repeat(id.length + 2));
  return blocks(`${id}. [ ] ${name} (depends on: ${inline(dependsOn.join(", ")) || "none"})`, detail);
}

function graph(tasks: Task[]): string {
  const ids = new Set(tasks.map(({ id }) => id));
  const label = (title: string): string => clip(title.replace(/[^\p{L}\p{N}.,'-]+/gu, " ").trim(), 40);
  const nodes = tasks.map(({ id, title }) => `  t${id}["${id}: ${label(title)}"]`);
  const edges = tasks.flatMap(({ id, dependsOn }) =>
    dependsOn.filter((on) => ids.has(on)).map((on) => `  t${on} --> t${id}`),
  );
  if (tasks.length < 2 || edges.length > MAX_EDGES) return "";
  return ["```mermaid", "flowchart LR", ...nodes, ...edges, "```"].join("\n");
}
