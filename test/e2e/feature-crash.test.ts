import { join } from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { Queues } from "../../src/store/queues.js";
import { startRedis } from "../chaos/redis.js";
import { startCamus } from "../support/camus.js";
import { adds, byTask, conclusions, GREEN, QUICKLY, story, subjects } from "../support/features.js";
import { reviewed } from "../support/models/index.js";
import { latch } from "../support/stage.js";
import { useStage } from "../support/use-stage.js";

const SIDE_BY_SIDE = "1. Add apple (depends on: none)\n2. Add pear (depends on: none)";

describe("a feature that is killed", () => {
  const stage = useStage();

  /** A feature whose first task is on GitHub, and whose second is in its review. */
  async function nearItsMerge() {
    const review = latch();
    const roles = byTask({ review: { pear: { ...reviewed(), until: review.opened } } });
    const made = await stage.issue(roles, {}, SIDE_BY_SIDE);
    made.issue.comment(QUICKLY);
    const feature = async () => (await stage.runs(made.repo))[0];
    await stage.until(
      async () => made.script.calls.length === 4 && (await feature())?.pull && !(await feature())?.clockAt,
    );
    const reaches = (status: string) => stage.until(async () => (await feature())!.tasks![1]!.status === status);
    return { ...made, finishReview: review.open, reaches };
  }

  it("just before a task's merge, or just after it, merges it once and repeats no model call", async () => {
    const [before, after] = await Promise.all([nearItsMerge(), nearItsMerge()]);
    const queues = new Queues(stage.store.redis, stage.store.catalog);
    // The merge is recorded, and neither GitHub nor the final review hears of it.
    const outages = ["git push", "git fetch"].map((route) =>
      stage.github.fault({ repo: after.repo, route, status: 503, times: Infinity }),
    );
    // A paused queue lets the task's job finish, and starts none for its feature.
    await queues.run.pause();
    after.finishReview();
    await after.reaches("done");
    await queues.run.resume();
    await after.reaches("merged");
    await queues.run.pause();
    before.finishReview();
    await before.reaches("done");

    await stage.camus.stop("SIGKILL");
    for (const outage of outages) outage.clear();
    await queues.run.resume();
    await queues.close();
    await stage.restart("SIGKILL");

    for (const { repo, script } of [before, after]) {
      expect(await stage.idle(repo)).toMatchObject({ status: "done" });
      expect(story(script).slice(4)).toEqual(["review whole"]);
      const log = await subjects(repo, "camus/feat-1");
      expect([log.length, log.at(-1)]).toEqual([3, expect.stringMatching(/merge task 2/i)]);
      expect(conclusions(repo, "camus/feat-1")).toEqual(GREEN);
    }
  });
});

describe("a feature on two runners", async () => {
  const redis = await startRedis();
  afterAll(redis.close);
  const stage = useStage({ args: ["serve", "--no-runner"], env: { REDIS_URL: redis.url } });

  it("builds independent tasks side by side, each runner with one slot and a data folder of its own", async () => {
    const shared = { ...stage.env, CAMUS_CONCURRENCY: "1" };
    const runners = await Promise.all(
      ["one", "two"].map((name) => startCamus(["runner"], { ...shared, CAMUS_DATA_DIR: join(stage.dir, name) })),
    );
    try {
      const both = latch();
      const implement = {
        apple: { ...adds("apple"), until: both.opened },
        pear: { ...adds("pear"), until: both.opened },
        salad: { ...adds("salad"), run: ["cat apple.txt pear.txt"] },
      };
      const list = `${SIDE_BY_SIDE}\n3. Add salad (depends on: 1, 2)`;
      const { repo, issue, script } = await stage.issue(byTask({ implement }), {}, list);
      issue.comment(QUICKLY);
      await stage.until(() => script.calls.length === 2);
      both.open();

      expect(await stage.idle(repo)).toMatchObject({ status: "done" });
      expect(script.calls).toHaveLength(7);
      expect(script.callsOf("implement")[2]!.outputs.join()).toContain("apple\npear");
      expect(await repo.pulls()[0]!.files()).toEqual(["apple.txt", "pear.txt", "salad.txt"]);
      expect(conclusions(repo, "camus/feat-1")).toEqual(GREEN);
    } finally {
      await Promise.all(runners.map((runner) => runner.stop()));
    }
  });
});
