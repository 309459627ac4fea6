// A feature's task is a run of its own. This is what passes between the two.
import { createHash } from "node:crypto";
import type { EventOf } from "../../schemas/events.js";
import { Request } from "../../schemas/request.js";
import type { PreparedRun, Run, TaskState } from "../loop/run.js";

export function taskRequest(feature: PreparedRun, { task, key }: TaskState): Request {
  const siblings = (feature.tasks ?? [])
    .filter((other) => other.key !== key)
    .map(({ task }) => `${task.id}. ${task.title}`);
  // The same for every attempt to launch it, so that it is launched once.
  const name = createHash("sha256").update(`${feature.generation} ${key}`).digest("hex").slice(0, 8);
  return Request.parse({
    ...feature,
    id: `${feature.id}-${name}`,
    kind: "feature_task",
    assignment: { kind: "task", feature: feature.id, task, siblings, checksFrom: feature.base.sha },
    ledger: [],
    lastReviewed: null,
    head: feature.tip.sha,
    pull: null,
    ownPull: false,
    override: null,
  });
}

export function newsOf({ id, version, status, stop, tip }: Run): EventOf<"task_changed"> {
  return { type: "task_changed", run: id, version, status, stop, head: tip?.sha ?? null };
}
