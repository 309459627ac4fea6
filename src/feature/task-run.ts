// A feature's task is a run of its own. This is what passes between the two.
import type { EventOf } from "../../schemas/events.js";
import { type Note, Request } from "../../schemas/request.js";
import type { Task } from "../../schemas/task.js";
import { digest } from "../basics/digest.js";
import { withWaivers } from "../loop/ledger.js";
import { doubtsOf, type PreparedRun, type Run, type TaskState } from "../loop/run.js";

export function launchOf({ id, generation }: Run, { key }: TaskState): EventOf<"task_launched"> {
  const name = digest(`${generation} ${key}`, 8);
  return { type: "task_launched", key, run: `${id}-${name}` };
}

export function taskRequest(feature: PreparedRun, { run: id, task, key, notes: steering }: TaskState): Request {
  const siblings = (feature.tasks ?? [])
    .filter((other) => other.key !== key)
    .map(({ task }) => `${task.id}. ${task.title}`);
  // An answer holds for the whole feature. Other words to a task were for that task alone.
  const shared = feature.guidance.filter(({ used, kind, from }) => used && (!from || kind === "answer"));
  const notes = [...shared.map((note) => passedOn(feature, note)), ...steering];
  return Request.parse({
    ...feature,
    id,
    kind: "feature_task",
    assignment: { kind: "task", feature: feature.id, task, siblings, notes, checksFrom: feature.base.sha },
    ledger: withWaivers([], waivedIn(feature)),
    lastReviewed: null,
    unvetted: [],
    head: feature.tip.sha,
    pull: null,
    ownPull: false,
    override: null,
  });
}

export function newsOf({ id, version, status, stop, tip, summary, decisions }: Run): EventOf<"task_changed"> {
  const account = status === "no_changes" ? { summary, decisions } : undefined;
  return { type: "task_changed", run: id, version, status, stop, head: tip?.sha ?? null, account };
}

export function renumbering({ assignment }: Run, { id }: Task): EventOf<"task_renumbered">[] {
  return assignment.kind === "task" && assignment.task.id !== id ? [{ type: "task_renumbered", id }] : [];
}

/** What a merged task leaves to its feature, besides its commits. */
export function legacyOf(task: Run): Omit<EventOf<"task_merged">, "type" | "key" | "commits" | "head"> {
  const notes = task.guidance.filter(({ from }) => !from).map((note) => passedOn(task, note));
  const { summary, decisions, maker, usage, costUsd } = task;
  return { summary, decisions, waived: waivedIn(task), notes, maker, spent: { usage, costUsd } };
}

function waivedIn({ ledger }: Run): Run["ledger"] {
  return ledger.filter(({ waiver }) => waiver !== null);
}

function passedOn(run: Run, { kind, by, text, from }: Note): Note {
  const task = run.assignment.kind === "task" ? run.assignment.task.id : null;
  const question = kind === "answer" ? (doubtsOf(run)?.question ?? null) : null;
  return { kind, by, text, from: from ?? { task, question } };
}

/** A task's id is its feature's with a suffix. Any other run's id has none, and is returned as it is. */
export function featureIdOf(id: string): string {
  return id.replace(/-[^-]*$/, "");
}
