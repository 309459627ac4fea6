// Many schedules on one cluster, each compared with its scenario on a calm day.
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { differences, leakedSecrets, leftovers } from "./audit.js";
import type { Cluster } from "./cluster.js";
import { type Played, play } from "./play.js";
import type { Schedule } from "./schedule.js";

const AT_ONCE = 24;
const MAX_PLAYS = 8;

export async function trial(cluster: Cluster, schedules: Schedule[], options: { shareMs?: number; tick?(): void }) {
  const { stage } = cluster;
  const names = [...new Set(schedules.map(({ scenario }) => scenario))];
  const calm = await Promise.all(names.map((scenario) => play(cluster, { scenario, faults: [] })));
  const problems = await quiet(cluster);
  const limit = pLimit(AT_ONCE);
  // A blow misses if its target is down already or is spared, and the schedule is then played again.
  async function insist(schedule: Schedule, plays: number): Promise<Played[]> {
    const one = await limit(() => play(cluster, schedule, options.shareMs));
    const missed = one.faults.some((fault) => fault.kind === "boundary" && !one.dealt.has(fault));
    return missed && plays > 1 ? [one, ...(await insist(schedule, plays - 1))] : [one];
  }
  const played = (await Promise.all(schedules.map((one) => insist(one, MAX_PLAYS).finally(options.tick)))).flat();
  problems.push(...(await quiet(cluster)));

  for (const [index, one] of played.entries()) {
    const found = await differences(stage, one, calm[names.indexOf(one.scenario)]!);
    const about = `Schedule ${index} (${one.repo.name}, ${one.scenario}, ${JSON.stringify(one.faults)})`;
    if (found.length > 0) problems.push([about, ...found].join("\n  "));
  }
  problems.push(
    ...(await leakedSecrets(cluster)),
    ...leftovers(cluster.dataDirs).map((what) => `Left behind: ${what}`),
    ...stage.github.violations,
  );
  return { played, problems };
}

/** Waits until every process is up, and nothing has been owed or under way for a second. */
export async function quiet({ stage, mended }: Cluster): Promise<string[]> {
  const { catalog, redis } = stage.store;
  let owed: string[] = [];
  for (let calm = 0, deadline = Date.now() + 180_000; calm < 4 && Date.now() < deadline; await sleep(250)) {
    await mended();
    const jobs = ["intake", "publish", "run", "gate"].flatMap((queue) =>
      ["active", "wait"].map((state) => redis.lrange(`camus:queue:${queue}:${state}`, 0, -1)),
    );
    owed = (await Promise.all([catalog.unfinished(), catalog.unpublished(), ...jobs])).flat();
    calm = owed.length > 0 ? 0 : calm + 1;
  }
  return owed.map((id) => `Never finished: ${id}`);
}
