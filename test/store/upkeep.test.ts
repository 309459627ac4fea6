import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { recoverDeliveries } from "../../jobs/redelivery.js";
import { forgetOldRuns } from "../../jobs/retention.js";
import { DAY_MS } from "../../src/basics/time.js";
import { connect, FORMAT_VERSION } from "../../src/store/connect.js";
import { keys } from "../../src/store/keys.js";
import { VendorHealth } from "../../src/store/vendor-health.js";
import { useRig } from "../publish/rig.js";
import { begun, finding, onPull, reviewed, settled } from "../support/journal.js";

const scene = useRig();
const pass = (ms: number) => vi.setSystemTime(Date.now() + ms);

describe("stored runs", () => {
  async function runs() {
    const { deps, base, start } = await scene();
    const { catalog, files, redis } = deps.store;
    await redis.flushall();
    let number = 0;
    async function make(...steps) {
      const run = await start(onPull("gate", ++number, base));
      await run.add(...begun(base, null), ...steps);
      await files.put(run.id, "pack", Buffer.alloc(100_000));
      await catalog.markPublished(run.id, (await run.load()).version);
      pass(1_000);
      return run;
    }
    const ended = () => make(reviewed(), settled);
    const kept = async () => (await catalog.all()).map(({ id }) => id).reverse();
    return { deps, redis, ended, waiting: () => make(reviewed([finding()]), settled), working: make, kept };
  }

  it("are deleted whole 90 days after they end, and cancelled after waiting so long", async () => {
    const { deps, redis, ended, waiting, kept } = await runs();
    const [old, forgotten] = [await ended(), await waiting()];
    pass(89 * DAY_MS);
    const recent = await ended();
    await forgetOldRuns(deps);
    expect(await kept()).toEqual([old.id, forgotten.id, recent.id]);

    pass(2 * DAY_MS);
    await forgetOldRuns(deps);
    expect(await kept()).toEqual([forgotten.id, recent.id]);
    expect(await redis.keys(`*${old.id}*`)).toEqual([]);
    expect((await forgotten.load()).status).toBe("cancelled");
  });

  it("make room past the ceiling, oldest first, and only if they have ended", async () => {
    const { deps, ended, waiting, working, kept } = await runs();
    const made = [await waiting(), await working(), await ended(), await ended()].map(({ id }) => id);
    const sizes = await Promise.all(made.map((id) => deps.store.catalog.bytesOf(id)));
    await forgetOldRuns(deps, sizes.reduce((sum, bytes) => sum + bytes) - 1);
    expect(await kept()).toEqual([made[0], made[1], made[3]]);
    await forgetOldRuns(deps, 0);
    expect(await kept()).toEqual([made[0], made[1]]);
  });

  it("of a later format are not opened", async () => {
    const { deps, socket } = await scene();
    await deps.store.redis.set(keys.format, FORMAT_VERSION + 1);
    await expect(connect(socket)).rejects.toThrow("Upgrade Camus");
    await deps.store.redis.del(keys.format);
  });
});

it("gives a run its place behind 300 others without reading them", async () => {
  const { deps, where, start } = await scene();
  const { redis } = deps.store;
  await Promise.all(Array.from({ length: 300 }, (_, thread) => start({ thread })));
  const before = redis.stream.bytesRead;
  await deps.queues.wake({ id: "last", kind: "task", repoId: where.id });
  expect(redis.stream.bytesRead - before).toBeLessThan(100);
  expect(await deps.queues.run.getPrioritized()).toMatchObject([{ priority: 300 }]);
});

it("pauses a vendor for its own faults, and not for a model that one repository misspelt", async () => {
  const health = new VendorHealth((await scene()).deps.store.redis, "codex");
  async function isPausedBy(fault: string) {
    for (const run of ["a", "b", "c"]) await health.failed(run, { fault, cause: "", remedy: "", retryAfterMs: null });
    return (await health.current()) !== null;
  }
  expect([await isPausedBy("request"), await isPausedBy("server")]).toEqual([false, true]);
});

it("recovers a delivery after a day in which none got through, as soon as another does", async () => {
  const { github, deps, repo } = await scene();
  const receiver = createServer((_, response) => response.end()).listen(0, "127.0.0.1");
  await once(receiver, "listening");
  onTestFinished(() => void receiver.close());
  github.setWebhookUrl(`http://127.0.0.1:${(receiver.address() as AddressInfo).port}/`);
  const issue = repo.openIssue({ title: "Greet by name" });
  async function sweepAfter(ms: number) {
    pass(ms);
    await recoverDeliveries(deps);
    await github.settled();
  }
  await sweepAfter(60_000);

  const mend = github.dropDeliveries();
  issue.comment("/camus");
  const { guid } = github.deliveries.at(-1)!;
  const answers = () => github.deliveries.filter((one) => one.guid === guid).map(({ status }) => status);
  for (let turn = 0; turn < 96; turn++) await sweepAfter(15 * 60_000);
  expect(answers().length).toBeLessThan(25);
  mend();
  pass(2_000);
  issue.comment("Any news?");
  await github.settled();
  await sweepAfter(1_000);
  expect(answers().slice(-2)).toEqual([0, 200]);
  await sweepAfter(DAY_MS);
  expect(answers().slice(-2)).toEqual([0, 200]);
});
