import type { Summary } from "../../schemas/summary.js";
import { addUsage, NO_USAGE, totalTokens, type Usage, type Vendor, weigh } from "../../schemas/usage.js";
import { awaitedBy } from "../feature/agenda.js";
import { everyTask, isFinished } from "../feature/fold.js";
import { isActive, type Run, type TaskState } from "../loop/run.js";
import { summarise } from "../loop/summary.js";
import { reasonWords } from "./advice.js";
import { atMost, compact, count, listed, table } from "./markup.js";
import { code, inline } from "./safe-text.js";

const STATES: Record<TaskState["status"], string> = {
  pending: "To do",
  queued: "Queued",
  running: "Working",
  needs_answer: "✋ Needs an answer",
  needs_decision: "✋ Needs a decision",
  paused: "Paused",
  done: "Reviewed, to be merged",
  no_changes: "Changed nothing",
  failed: "❌ Failed",
  cancelled: "Cancelled",
  merged: "✅ Merged",
  skipped: "✅ Finished earlier",
};

/** The ids of the runs whose summaries the board reads. */
export function taskRuns(run: Run): string[] {
  return everyTask(run).flatMap((state) => state.run ?? []);
}

/** Those that can make the board worth an edit. While a feature works, this is asked after every step of every task. */
export function watchedRuns(run: Run): string[] {
  if (!isActive(run.status)) return taskRuns(run);
  return run.tasks?.flatMap((state) => (isFinished(state) ? [] : (state.run ?? []))) ?? [];
}

/** A row for each task of a feature or a plan file. */
export function board(run: Run, summaries: Summary[]): string {
  const byId = new Map(summaries.map((summary) => [summary.id, summary]));
  // A plan file's tasks have no runs of their own.
  const columns = run.kind === "feature" ? 6 : 2;
  const rows = (run.tasks ?? []).map((state) => {
    const summary = byId.get(state.run ?? "");
    const { id, title, issue } = state.task;
    const name = `**${id}** ${inline(title, 100)}${issue === null ? "" : ` (#${issue})`}`;
    return [name, stateOf(run, state, summary), ...figures(run, summary)].slice(0, columns);
  });
  const head = ["Task", "State", "Rounds", "Model", "Tokens", "Of its budget"].slice(0, columns);
  return table(head, run.kind === "feature" && summaries.length > 0 ? [...rows, ...totals(run, summaries)] : rows);
}

/** What became of the tasks, in a sentence. */
export function tally(run: Run): string {
  const { tasks } = run;
  if (!tasks) return "";
  const built = everyTask(run).filter(({ status }) => status === "merged").length;
  const idsOf = (wanted: TaskState["status"]): string[] =>
    tasks.filter(({ status }) => status === wanted).map(({ task }) => task.id);
  const [empty, earlier] = [idsOf("no_changes"), idsOf("skipped")];
  return [
    `${count(built, "task")} built${earlier.length > 0 ? `, and ${earlier.length} finished earlier` : ""}.`,
    empty.length > 0 ? `${empty.length > 1 ? "Tasks" : "Task"} ${listed(atMost(20, empty))} changed nothing.` : "",
  ]
    .join(" ")
    .trim();
}

/** How a feature that waits for its tasks is set going again. A cancelled task's stop has its own remedy. */
export function howToGoOn({ status, tasks }: Run): string {
  const asks = tasks?.some((state) => state.stop !== null || state.status === "needs_answer");
  const isPaused = status === "paused" || tasks?.some((state) => state.status === "paused");
  return [
    asks ? "Each task that stopped has a comment of its own, which says what to type." : "",
    isPaused ? "Comment `/camus resume` to go on with what is paused." : "",
  ]
    .join(" ")
    .trim();
}

function totals(run: Run, summaries: Summary[]): string[][] {
  const sum = (name: string, spenders: Pick<Run, "usage">[]): string[] => {
    const of = (vendor: Vendor): Usage =>
      spenders.reduce((total, { usage }) => addUsage(total, usage[vendor]), NO_USAGE);
    return [name, "", "", "", tokens({ claude: of("claude"), codex: of("codex") }), ""];
  };
  const unlisted = summaries.filter(({ id }) => run.unlisted.some((state) => state.run === id));
  const own = [run.blueprint ? "Plan and final loop" : "Final loop", "", ...figures(run, summarise(run))];
  return [
    ...(unlisted.length > 0 ? [sum("No longer in the list", unlisted)] : []),
    ...(run.rounds.length > 0 || run.blueprint ? [own] : []),
    sum("**In all**", [run, ...summaries]),
  ];
}

function stateOf(run: Run, state: TaskState, summary: Summary | undefined): string {
  // The feature hears only when a task comes to rest.
  const status = isActive(state.status) && summary && isActive(summary.status) ? summary.status : state.status;
  const needs = status === "pending" ? awaitedBy(state, run.tasks ?? []) : [];
  if (needs.length > 0 && run.kind === "feature") return `After ${atMost(5, needs).join(", ")}`;
  if (status === "merged" && run.kind !== "feature") return "✅ Committed";
  if (run.status === "cancelled" && state.run !== null && !isFinished(state)) return STATES.cancelled;
  return STATES[status] + (state.stop && !isActive(status) ? `: ${reasonWords(run, state.stop)}` : "");
}

function tokens({ claude, codex }: Run["usage"]): string {
  return `${compact(totalTokens(claude))} Claude, ${compact(totalTokens(codex))} Codex`;
}

function figures({ config }: Run, summary: Summary | undefined): string[] {
  if (!summary) return ["", "", "", ""];
  const { claude, codex } = summary.usage;
  return [
    String(summary.rounds),
    summary.model ? code(summary.model.slice(0, 60)) : "",
    tokens(summary.usage),
    `${Math.round((100 * (weigh(claude) + weigh(codex))) / config.budget.run_tokens)}%`,
  ];
}
