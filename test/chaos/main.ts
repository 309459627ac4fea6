// The long run behind script/chaos.
import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { BLOWS, startCluster } from "./cluster.js";
import { BOUNDARIES, nameOf, schedulesOf } from "./schedule.js";
import { trial } from "./trial.js";

const MAX_RECOVERY_MS = 30_000;

const { values } = parseArgs({
  options: { schedules: { type: "string", default: "200" }, seed: { type: "string", default: "1" } },
});
const [count, seed] = [Number(values.schedules), Number(values.seed)];
if (!Number.isInteger(count) || count < 1 || !Number.isInteger(seed)) {
  throw new Error("--schedules and --seed take whole numbers.");
}

const began = Date.now();
const seconds = (ms = Number.NaN) => Math.round(ms / 100) / 10;
const cluster = await startCluster();
try {
  let finished = 0;
  const tick = () => ++finished % 10 === 0 && console.log(`${finished} of ${count}, ${seconds(Date.now() - began)} s`);
  const { played, problems } = await trial(cluster, schedulesOf(seed, count), { tick });
  for (const { blow, ms } of cluster.recoveries) {
    if (ms > MAX_RECOVERY_MS) problems.push(`A run went on ${ms} ms after "${blow}"`);
  }

  const faults: Record<string, { planned: number; dealt: number }> = {};
  for (const { faults: planned, dealt } of played) {
    for (const fault of planned) {
      faults[nameOf(fault)] ??= { planned: 0, dealt: 0 };
      faults[nameOf(fault)]!.planned++;
      if (dealt.has(fault)) faults[nameOf(fault)]!.dealt++;
    }
  }
  console.table(Object.fromEntries(Object.entries(faults).sort()));
  console.table(
    BLOWS.map((blow) => {
      const times = cluster.recoveries.flatMap((one) => (one.blow === blow ? [one.ms] : [])).sort((a, b) => a - b);
      const struck = cluster.struck.filter((hit) => hit.blow === blow).length;
      const recovery = { "median s": seconds(times[times.length >> 1]), "longest s": seconds(times.at(-1)) };
      return { blow, struck, ...(times.length > 0 && { "runs taken over": times.length, ...recovery }) };
    }),
  );
  const struck = BOUNDARIES.filter((fault) => played.some(({ dealt }) => dealt.has(fault)));
  console.log(`${struck.length} of the ${BOUNDARIES.length} kills at a step's boundary were dealt.`);
  console.log(`${played.length} plays, with ${played.flatMap(({ calls }) => calls).length} model calls.`);
  for (const problem of problems) console.log(problem);
  console.log(`Seed ${seed}: ${count} schedules in ${seconds(Date.now() - began)} s, ${problems.length} problems.`);
  if (problems.length > 0) {
    process.exitCode = 1;
    console.log(`The logs, journals and requests are in ${await keepEvidence()}.`);
  }
} finally {
  await cluster.close();
}

async function keepEvidence() {
  const { store, github } = cluster.stage;
  const dir = mkdtempSync(join(tmpdir(), "chaos-"));
  const journals = (await store.catalog.all()).map(async ({ id, repo }) =>
    (await store.journal.entries(id)).map((entry) => ({ repo, id, ...entry })),
  );
  const lines = { journals: (await Promise.all(journals)).flat(), requests: github.requests, blows: cluster.struck };
  for (const [name, items] of Object.entries(lines)) {
    writeFileSync(join(dir, name), items.map((item) => JSON.stringify(item)).join("\n"));
  }
  writeFileSync(join(dir, "logs"), cluster.logs.flat().join("\n"));
  return dir;
}
