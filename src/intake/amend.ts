// Changing a run from outside its runner.
import type { RunEvent } from "../../schemas/events.js";
import { cancellation } from "../loop/controls.js";
import { isOver, type Run } from "../loop/run.js";
import { summarise } from "../loop/summary.js";
import type { IntakeParts } from "./desk.js";

type Parts = Pick<IntakeParts, "store" | "queues">;

/** Appends to the run, and has runner and publisher take note. */
export async function amend(parts: Parts, id: string, decide: (run: Run) => RunEvent[]): Promise<Run> {
  const run = await parts.store.journal.update(id, decide);
  await announce(parts, run);
  return run;
}

export async function announce({ queues }: Pick<IntakeParts, "queues">, run: Run): Promise<void> {
  await Promise.all([queues.wake(summarise(run)), queues.show(run.id)]);
}

/** A feature can name a task's run that a crash kept from being started. */
export async function cancelTask(parts: Parts, id: string, why: string): Promise<void> {
  const task = await parts.store.journal.load(id);
  // Waking one that is over would have it wake its feature, which would come here again.
  if (task && !isOver(task.status)) await cancel(parts, id, why);
}

export function cancel(parts: Parts, id: string, why: string): Promise<Run> {
  return amend(parts, id, (run) => (isOver(run.status) ? [] : [cancellation(why)]));
}
