// A run's state is this fold over its journal, and nothing else.
import type { Entry, RunEvent } from "../../schemas/events.js";
import { featureChange, initialState, withTasksSettled } from "../feature/fold.js";
import { featureControl } from "../feature/fold-controls.js";
import { controlChange } from "./fold-controls.js";
import { runnerChange } from "./fold-runner.js";
import { withTipCleared, workChange } from "./fold-work.js";
import { newRun } from "./new-run.js";
import { type Change, isOver, type Run } from "./run.js";
import { reconfigured } from "./settings.js";
import { publishedHead } from "./standing.js";

/** What still matters to a run that is over: money spent, code that reached GitHub, and rulings. */
const AFTERWARDS = new Set<RunEvent["type"]>([
  "spent",
  "pushed",
  "proved",
  "controlled",
  "repo_moved",
  "task_launched",
  "task_conflicted",
  "claimed",
  "released",
]);

/** Folds a whole journal, or the entries that follow `from`. */
export function fold(entries: Entry[], from: Run | null = null): Run | null {
  return entries.reduce(apply, from);
}

export function apply(run: Run | null, { at, event }: Entry): Run {
  if (event.type === "started") {
    return withTasksSettled({ ...newRun(event.request, at), ...initialState(event.request) });
  }
  if (!run) throw new Error(`A journal begins with "started", not "${event.type}"`);
  const ignored = isOver(run.status) && !AFTERWARDS.has(event.type);
  const next = { ...run, ...(ignored ? {} : change(run, event, at)), version: run.version + 1, updatedAt: at };
  return withTasksSettled(withTipCleared(next));
}

function change(run: Run, event: Exclude<RunEvent, { type: "started" }>, at: number): Change {
  switch (event.type) {
    case "controlled":
      return {
        controls: [...run.controls, { ...event, at }],
        ...featureControl(run, event, controlChange(run, event)),
      };
    case "head_moved":
      if (event.head === publishedHead(run) && !run.movedHead) return {};
      // One stranger's push taints the pushes that follow it.
      return { movedHead: { ...event, trusted: event.trusted && run.movedHead?.trusted !== false } };
    case "retargeted": {
      const head = publishedHead(run) ?? run.head;
      const again = head === null ? null : ({ type: "head_moved", head, trusted: true } as const);
      const { baseBranch } = event;
      return { baseBranch, retargets: run.retargets + 1, movedHead: run.movedHead ?? again, override: null };
    }
    case "repo_moved":
      return { repo: event.repo };
    case "reconfigured":
      return reconfigured(run, event);
    case "claimed":
    case "released":
    case "stepped":
    case "spent":
    case "halted":
    case "settled":
      return runnerChange(run, event, at);
    case "plan_drafted":
    case "plan_criticised":
    case "tasks_replaced":
    case "task_renumbered":
    case "task_launched":
    case "task_changed":
    case "task_merged":
    case "task_conflicted":
      return featureChange(run, event);
    default:
      return workChange(run, event);
  }
}
