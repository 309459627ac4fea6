// What a plan, or a feature whose tasks are not all in, needs next.
import type { Stop } from "../../schemas/events.js";
import { type Agenda, resting, stopping, working } from "../loop/agenda-shape.js";
import { stopFor } from "../loop/judge.js";
import { verifies } from "../loop/modes.js";
import { isActive, type Run, type TaskState } from "../loop/run.js";
import { blueprintNeeds } from "./blueprint.js";
import { hasLaunched, isFinished } from "./fold.js";

export function planAgenda(run: Run): Agenda {
  const need = blueprintNeeds(run);
  if (need === "answer") return resting("needs_answer");
  if (need !== "nothing") return working(need);
  return resting(run.kind === "plan" ? "done" : "needs_decision");
}

export function featureAgenda(run: Run): Agenda {
  if (!run.clearance) return working("preflight");
  if (verifies(run) && !hasLaunched(run)) {
    if (!run.baseline) return working("baseline");
    const stop = baseStop(run);
    if (stop) return stopping(stop);
  }
  if (!run.tasks) return planAgenda(run);

  // Merging first lets the next task start from the newest commit.
  if (run.tasks.some(({ status }) => status === "done")) return working("merge");
  if (readyTasks(run.tasks).length > 0 || run.tasks.some(isLaunching)) return working("launch");
  if (run.tasks.some(({ status }) => isActive(status))) return working();
  return waitingOn(run.tasks);
}

/** The tasks that can start now. A dependency that is not in the list was ticked off. */
export function readyTasks(tasks: TaskState[]): TaskState[] {
  return tasks.filter((state) => state.status === "pending" && awaitedBy(state, tasks).length === 0);
}

/** The unfinished tasks that this one needs, also through one that was finished before the list was edited. */
export function awaitedBy({ task }: TaskState, tasks: TaskState[]): string[] {
  const byId = new Map(tasks.map((state) => [state.task.id, state]));
  const needed = new Set(task.dependsOn);
  const awaited: string[] = [];
  for (const id of needed) {
    const state = byId.get(id);
    if (state && !isFinished(state)) awaited.push(id);
    else for (const further of state?.task.dependsOn ?? []) needed.add(further);
  }
  return awaited;
}

/** The task has been given a run, which has not been heard of yet. */
export function isLaunching({ run, version }: TaskState): boolean {
  return run !== null && version === 0;
}

function baseStop({ baseline }: Run): Stop | null {
  if (baseline?.result.kind === "inconclusive") return stopFor("verify_inconclusive", baseline.result);
  if (baseline?.result.kind !== "red") return null;
  return stopFor("base_red", {
    cause: "The checks already fail on the base branch, so no task could be shown to work.",
    remedy: "Repair the base branch, then retry.",
  });
}

function waitingOn(tasks: TaskState[]): Agenda {
  const stopped = tasks.find(({ stop }) => stop !== null)?.stop;
  if (stopped) return stopping({ ...stopped, findings: [], retryAt: null });
  if (tasks.some(({ status }) => status === "needs_answer")) return resting("needs_answer");
  if (tasks.some(({ status }) => status === "paused")) return resting("paused");
  const cancelled = tasks.filter(({ status }) => status === "cancelled").map(({ task }) => task.id);
  return stopping(
    stopFor("deferred", {
      cause: `Task ${cancelled.join(", ")} was cancelled.`,
      remedy: "Comment `/camus-feat` to run it again. To go on without it, tick it off first.",
    }),
  );
}
