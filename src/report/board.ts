import type { Summary } from "../../schemas/summary.js";
import { weigh } from "../../schemas/usage.js";
import { isFinished } from "../feature/fold.js";
import { isActive, type Run, type TaskState } from "../loop/run.js";
import { reasonWords } from "./advice.js";
import { totalTokens } from "./evidence.js";
import { atMost, compact, table } from "./markup.js";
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
  return run.tasks?.flatMap((state) => state.run ?? []) ?? [];
}

/** A row for each task of a feature or a plan file. */
export function board(run: Run, summaries: Summary[]): string {
  const byId = new Map(summaries.map((summary) => [summary.id, summary]));
  const unfinished = new Set(run.tasks?.filter((state) => !isFinished(state)).map(({ task }) => task.id));
  // A plan file's tasks have no runs of their own.
  const columns = run.kind === "feature" ? 6 : 2;
  const rows = (run.tasks ?? []).map((state) => {
    const summary = byId.get(state.run ?? "");
    const { id, title, issue } = state.task;
    const name = `**${id}** ${inline(title, 100)}${issue === null ? "" : ` (#${issue})`}`;
    return [name, stateOf(run, state, summary, unfinished), ...figures(run, summary)].slice(0, columns);
  });
  return table(["Task", "State", "Rounds", "Model", "Tokens", "Of budget"].slice(0, columns), rows);
}

function stateOf(run: Run, state: TaskState, summary: Summary | undefined, unfinished: Set<string>): string {
  // The feature hears only when a task comes to rest.
  const status = isActive(state.status) && summary && isActive(summary.status) ? summary.status : state.status;
  const needs = state.task.dependsOn.filter((id) => unfinished.has(id));
  if (status === "pending" && needs.length > 0 && run.kind === "feature") return `After ${atMost(5, needs).join(", ")}`;
  if (status === "merged" && run.kind !== "feature") return "✅ Committed";
  if (run.status === "cancelled" && state.run !== null && !isFinished(state)) return STATES.cancelled;
  return STATES[status] + (state.stop && !isActive(status) ? `: ${reasonWords(run, state.stop)}` : "");
}

function figures({ config }: Run, summary: Summary | undefined): string[] {
  if (!summary) return ["", "", "", ""];
  const { claude, codex } = summary.usage;
  return [
    String(summary.rounds),
    summary.model ? code(summary.model.slice(0, 60)) : "",
    `${compact(totalTokens(claude))} Claude, ${compact(totalTokens(codex))} Codex`,
    `${Math.round((100 * (weigh(claude) + weigh(codex))) / config.budget.run_tokens)}%`,
  ];
}
