import { rmSync, writeFileSync } from "node:fs";
import { afterAll, describe, expect, it } from "vitest";
import { Queues } from "../../src/store/queues.js";
import { startRedis } from "../chaos/redis.js";
import { implemented, planned } from "../support/models/index.js";
import { latch } from "../support/stage.js";
import { useStage } from "../support/use-stage.js";

const DISK_BYTES = 96 * 1024 ** 2;
const SMALL_DISK = `mkdir -p "$CAMUS_DATA_DIR" && mount -t tmpfs -o size=${DISK_BYTES} disk "$CAMUS_DATA_DIR" && exec "$@"`;

const redis = await startRedis();
afterAll(() => redis.close());
const stage = useStage({
  env: { CAMUS_CONCURRENCY: "1", REDIS_URL: redis.url },
  wrapper: ["unshare", "--map-root-user", "--mount", "sh", "-c", SMALL_DISK, "sh"],
});

describe("a runner with one slot and a small disk", () => {
  it("lets gates, and a quiet repository's task, pass a busy repository's queue", async () => {
    const { opened, open } = latch();
    const order: string[] = [];
    const asks = (name: string) => () => {
      order.push(name);
      return { ...planned({ clarity: "ambiguous", question: "Which?" }), until: opened };
    };
    const busy = await stage.issue({ plan: asks("busy") });
    const quiet = await stage.issue({ plan: asks("quiet") });
    busy.issue.comment("/camus");
    await stage.until(() => order.length === 1);
    for (const title of ["Second", "Third"]) busy.repo.openIssue({ title, body: busy.mark }).comment("/camus");
    const queued = () => stage.store.redis.zcard("camus:queue:run:prioritized");
    await stage.until(async () => (await queued()) === 2);
    quiet.issue.comment("/camus");
    await stage.until(async () => (await queued()) + (await stage.store.redis.llen("camus:queue:run:wait")) === 3);

    const gate = await stage.pull({ "index.js": "changed\n" }, {}, {}, { draft: false });
    expect(await stage.idle(gate.repo)).toMatchObject({ kind: "gate", status: "done" });
    open();
    await stage.idle(busy.repo);
    expect(order).toEqual(["busy", "quiet", "busy", "busy"]);
  });

  it("stops a run when the disk is full, says so, and goes on after a retry", async () => {
    const { repo, issue, script } = await stage.issue({ implement: implemented({ "index.js": "changed\n" }) });
    const ballast = `/proc/${stage.camus.pid}/root${stage.dataDir}/ballast`;
    expect(() => writeFileSync(ballast, Buffer.alloc(DISK_BYTES))).toThrow("ENOSPC");
    issue.comment("/camus --skip-plan --policy autonomous");

    expect(await stage.idle(repo)).toMatchObject({ status: "failed", stop: { reason: "infra_error" } });
    expect(issue.comments().at(-1)?.body).toMatch(/data folder is full.*Free some space.*\/camus retry/s);
    expect(script.calls).toEqual([]);
    rmSync(ballast);
    issue.comment("/camus retry");
    expect(await stage.idle(repo)).toMatchObject({ status: "done" });
  });

  it("fails a webhook while Redis is down, and asks for it again afterwards", async () => {
    const { issue } = await stage.issue();
    await stage.github.settled();
    await redis.kill();
    await expect.poll(async () => (await fetch(`${stage.camus.url}/healthz`)).status, { timeout: 30_000 }).toBe(503);
    issue.comment("/camus help");
    await stage.github.settled();
    // The simulator, like GitHub, would list an answer that took ten seconds as none.
    expect(stage.github.deliveries.at(-1)).toMatchObject({ event: "issue_comment", status: 500 });

    await redis.start();
    await expect.poll(async () => (await fetch(`${stage.camus.url}/healthz`)).status, { timeout: 30_000 }).toBe(200);
    // The sweep's own turn comes once a minute.
    const queues = new Queues(stage.store.redis, stage.store.catalog);
    await queues.sweep.add("deliveries", { kind: "deliveries" });
    await queues.close();
    await stage.until(() => issue.comments(stage.github.bot).length === 1);
  });
});
