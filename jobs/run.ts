import { rm } from "node:fs/promises";
import type { RunEvent } from "../schemas/events.js";
import { newsOf } from "../src/feature/task-run.js";
import { amend, cancelTask } from "../src/intake/amend.js";
import { passedAt } from "../src/loop/branch-head.js";
import { isOver, type Run } from "../src/loop/run.js";
import { schedule } from "../src/loop/schedule.js";
import { publishedHead } from "../src/loop/standing.js";
import { summarise } from "../src/loop/summary.js";
import { standsForGate } from "../src/loop/verdicts.js";
import { drive } from "../src/steps/drive.js";
import { runFolder } from "../src/steps/materials.js";
import type { RunnerParts } from "../src/steps/step.js";
import { LeaseLost } from "../src/store/journal.js";

/** Takes a run as far as it can go now. Aborting `leave` hands it over to another runner. */
export async function runJob(id: string, shared: RunnerParts, leave: AbortSignal): Promise<void> {
  const parts = { ...shared, log: shared.log.child({ run: id }) };
  const { store, queues } = parts;
  if (!(await store.journal.load(id))) return;
  let run = await store.journal.update(id, dueRetry);
  await tellFeature(parts, run);

  const { start, settle } = schedule(run, [], Date.now());
  const wasLeftClaimed = run.clockAt !== null;
  if (start.length > 0 || settle || wasLeftClaimed) {
    try {
      run = await drive(parts, id, leave);
    } catch (error) {
      if (!(error instanceof LeaseLost)) throw error;
      return parts.log.warn("Another runner has taken over");
    }
    await tellFeature(parts, run);
  }

  const wakeAt = run.stop?.retryAt ?? schedule(run, [], Date.now()).wakeAt;
  if (leave.aborted) await queues.wake(summarise(run));
  else if (wakeAt !== null) await queues.alarm("run", id, wakeAt);
  if (isOver(run.status)) await tidyUp(parts, run);
}

function dueRetry({ stop }: Run): RunEvent[] {
  if (stop?.retryAt == null || stop.retryAt > Date.now()) return [];
  return [{ type: "controlled", control: { name: "retry", options: {} }, by: null, via: "event", source: "camus" }];
}

async function tellFeature(parts: RunnerParts, run: Run): Promise<void> {
  if (run.assignment.kind !== "task") return;
  await amend(parts, run.assignment.feature, (feature) => {
    const known = feature.tasks?.find((state) => state.run === run.id);
    return known && known.version < run.version && !isOver(feature.status) ? [newsOf(run)] : [];
  });
}

async function tidyUp(parts: RunnerParts, run: Run): Promise<void> {
  for (const task of run.tasks ?? []) {
    if (task.run && run.status === "cancelled") await cancelTask(parts, task.run, "The feature was cancelled.");
  }
  await gateWhatIsLeft(parts, run);
  await clearAway(parts, run.id);
}

/** Deletes what a run that has ended left on this runner's disk. */
export async function clearAway({ workspaces, dataDir }: RunnerParts, id: string): Promise<void> {
  await workspaces.release(id);
  await rm(runFolder(dataDir, id), { recursive: true, force: true });
}

/** A loop stands in for the gate while it runs. Unless it ends with as good a verdict on the head, the gate takes over. */
async function gateWhatIsLeft({ github, queues }: RunnerParts, run: Run): Promise<void> {
  const head = publishedHead(run) ?? run.head;
  if (run.kind === "gate" || run.pull === null || head === null) return;
  if (run.status === "done" && !run.movedHead && passedAt(run, head) !== null && standsForGate(run)) return;
  const camus = { login: (await github.identity(run.repo)).login, isBot: true };
  const author = run.ownPull ? camus : { login: "", isBot: false };
  const pull = { kind: "pull", number: run.pull, head, branch: run.branch, author } as const;
  await queues.receive({ ...pull, source: `after-${run.id}`, repo: run.repo, sender: camus });
}
