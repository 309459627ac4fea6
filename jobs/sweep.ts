// What keeps a crash, an outage or time itself from leaving anything behind.
import { readdir } from "node:fs/promises";
import { HOUR_MS } from "../src/basics/time.js";
import type { IntakeParts } from "../src/intake/desk.js";
import { isOver } from "../src/loop/run.js";
import { sweepSockets } from "../src/sandbox/socket-server.js";
import { runFolder } from "../src/steps/materials.js";
import type { RunnerParts } from "../src/steps/step.js";
import type { Queues, SweepJob } from "../src/store/queues.js";
import { adoptInstallations } from "./installations.js";
import { recoverDeliveries } from "./redelivery.js";
import { forgetOldRuns } from "./retention.js";
import { clearAway } from "./run.js";

const EVERY_MS = { runs: 15_000, deliveries: 60_000, old: HOUR_MS };

export async function scheduleSweeps(queues: Queues): Promise<void> {
  for (const kind of ["runs", "deliveries", "old"] as const) {
    await queues.sweep.upsertJobScheduler(kind, { every: EVERY_MS[kind] }, { name: kind, data: { kind } });
  }
  // Whatever was missed while Camus was down need not wait for the next turn.
  for (const kind of ["runs", "deliveries"] as const) await queues.sweep.add(kind, { kind });
  await queues.adoptInstallations();
}

export async function sweep(job: SweepJob, parts: IntakeParts): Promise<void> {
  const { store, queues } = parts;
  const wake = async (ids: string[]): Promise<void> => {
    for (const run of await store.catalog.some(ids)) await queues.wake(run);
  };
  switch (job.kind) {
    case "deliveries":
      return recoverDeliveries(parts);
    case "installations":
      return adoptInstallations(parts, job.before);
    case "old":
      return forgetOldRuns(parts);
    case "alarm":
      return job.queue === "run" ? wake([job.id]) : queues.show(job.id);
    case "runs":
      await wake(await store.catalog.unfinished());
      for (const id of await store.catalog.unpublished()) await queues.show(id);
  }
}

/** Each runner clears its own disk. */
export async function sweepDisk(parts: RunnerParts): Promise<void> {
  const { store, workspaces, dataDir } = parts;
  const ids = await readdir(runFolder(dataDir, "")).catch(() => []);
  const live = new Set((await store.catalog.some(ids)).filter(({ status }) => !isOver(status)).map(({ id }) => id));
  for (const id of ids.filter((one) => !live.has(one))) await clearAway(parts, id);
  await sweepSockets(dataDir);
  await workspaces.sweep();
}
