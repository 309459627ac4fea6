// `camus serve --no-runner` and two runners with data folders of their own, on one Redis, and the ways to hurt them.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { StepName } from "../../schemas/events.js";
import { MAX_RESTARTS } from "../../src/loop/patience.js";
import { type CamusProcess, startCamus } from "../support/camus.js";
import { startStage } from "../support/stage.js";
import { startRedis } from "./redis.js";
import { type Ambush, type Append, startTap } from "./tap.js";

export const BLOWS = ["kill runner", "kill web", "kill Redis", "stop runner", "freeze runner"] as const;
export type Blow = (typeof BLOWS)[number];
export type Cluster = Awaited<ReturnType<typeof startCluster>>;

/** Long enough for another runner to take over. */
const FREEZE_MS = 16_000;
const REDIS_DOWN_MS = 1_500;
/** Each blow hits every run in flight, and Camus rightly gives up on one that loses its runner too often in a step. */
const SPARE_AFTER_CLAIMS = MAX_RESTARTS - 3;

export async function startCluster() {
  const redis = await startRedis();
  const owners = new Map<string, { repoId: number; runner: number }>();
  const orphans = new Map<string, { since: number; blow: Blow }>();
  const claimsInStep = new Map<string, number>();
  const recoveries: { blow: Blow; ms: number }[] = [];
  const struck: { blow: Blow; runner: number | null; at: number }[] = [];
  const logs: string[][] = [];
  const mending = new Set<Promise<unknown>>();
  /** When each came up, or Infinity while it is down. */
  const upSince = { runners: [0, 0], web: 0, redis: 0 };
  const ambushers = new Map<number, (append: Append, runner?: number) => Ambush | undefined>();

  function see(append: Append, runner: number | null) {
    const { run, repoId, marks } = append;
    if (runner !== null && marks.includes("claimed") && upSince.runners[runner] !== Infinity) {
      const orphan = orphans.get(run);
      const available = Math.max(Math.min(...upSince.runners), upSince.redis);
      if (orphan) recoveries.push({ blow: orphan.blow, ms: Date.now() - Math.max(orphan.since, available) });
      orphans.delete(run);
      owners.set(run, { repoId, runner });
    }
    if (marks.includes("claimed")) claimsInStep.set(run, (claimsInStep.get(run) ?? 0) + 1);
    const ambush = ambushers.get(repoId)?.(append, runner ?? undefined);
    // An append that is struck may never arrive.
    if (!ambush && marks.some((mark) => mark === "settled" || mark in StepName.enum)) claimsInStep.delete(run);
    if (marks.includes("settled")) orphans.delete(run);
    if (marks.includes("settled") || marks.includes("released")) owners.delete(run);
    return ambush;
  }

  const taps = await Promise.all([0, 1, null].map((runner) => startTap(redis.port, (append) => see(append, runner))));
  // Slots are never short, so that the time to recover includes no queueing.
  const env = { REDIS_URL: taps[2]!.url, CAMUS_CONCURRENCY: "64", LOG_LEVEL: "debug" };
  const stage = await startStage({ args: ["serve", "--no-runner"], env, github: { validate: false } });
  logs.push(stage.camus.log);
  const dataDirs = [0, 1].map((runner) => join(stage.dir, `runner-${runner}`));
  const runners: CamusProcess[] = [];

  async function startRunner(index: number) {
    const own = { REDIS_URL: taps[index]!.url, CAMUS_DATA_DIR: dataDirs[index] };
    for (;;) {
      await stage.until(() => upSince.redis !== Infinity);
      const redisSince = upSince.redis;
      try {
        runners[index] = await startCamus(["runner"], { ...stage.env, ...own });
        break;
      } catch (error) {
        // Camus does not start without Redis, and a supervisor would try again.
        if (upSince.redis === redisSince) throw error;
      }
    }
    logs.push(runners[index]!.log);
    upSince.runners[index] = Date.now();
  }

  async function hurtRunner(blow: Blow, index: number) {
    const victim = runners[index]!;
    upSince.runners[index] = Infinity;
    for (const [run, { runner }] of owners) {
      if (runner === index && !orphans.has(run)) orphans.set(run, { since: Date.now(), blow });
    }
    if (blow === "freeze runner") {
      process.kill(victim.pid, "SIGSTOP");
      await sleep(FREEZE_MS);
      process.kill(victim.pid, "SIGCONT");
      upSince.runners[index] = Date.now();
      return;
    }
    if (blow === "kill runner") taps[index]!.cut();
    await victim.stop(blow === "kill runner" ? "SIGKILL" : "SIGTERM");
    await startRunner(index);
  }

  async function killWeb(): Promise<void> {
    upSince.web = Infinity;
    const redisSince = upSince.redis;
    taps[2]!.cut();
    try {
      await stage.restart("SIGKILL");
    } catch (error) {
      if (upSince.redis === redisSince && redisSince !== Infinity) throw error;
      await stage.until(() => upSince.redis !== Infinity);
      return killWeb();
    }
    logs.push(stage.camus.log);
    upSince.web = Date.now();
  }

  async function killRedis() {
    upSince.redis = Infinity;
    const killed = redis.kill();
    for (const tap of taps) tap.cut();
    await killed;
    await sleep(REDIS_DOWN_MS);
    await redis.start();
    upSince.redis = Date.now();
  }

  /** Deals the blow at once, and mends it in the background. False if its target is down already, or is spared. */
  function strike(blow: Blow, runner: number): boolean {
    const since = blow === "kill web" ? upSince.web : blow === "kill Redis" ? upSince.redis : upSince.runners[runner];
    if (since === Infinity) return false;
    if (blow !== "kill web" && Math.max(...claimsInStep.values()) >= SPARE_AFTER_CLAIMS) return false;
    struck.push({ blow, runner: blow.endsWith("runner") ? runner : null, at: Date.now() });
    const work = blow === "kill web" ? killWeb() : blow === "kill Redis" ? killRedis() : hurtRunner(blow, runner);
    mending.add(work);
    void work.then(() => mending.delete(work));
    return true;
  }

  async function mended() {
    while (mending.size > 0) await Promise.all(mending);
  }

  await Promise.all([startRunner(0), startRunner(1)]);
  return {
    stage,
    runners,
    dataDirs,
    logs,
    struck,
    recoveries,
    ambushers,
    strike,
    mended,
    /** The runner that last claimed one of the repository's runs, and still has it. */
    ownerOf: (repoId: number) => [...owners.values()].findLast((owner) => owner.repoId === repoId)?.runner,
    async close() {
      await mended();
      await Promise.all(runners.map((runner) => runner.stop()));
      await stage.close();
      for (const tap of taps) tap.close();
      await redis.close();
    },
  };
}
