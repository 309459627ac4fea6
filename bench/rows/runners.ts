// Tasks with think time, on one `camus runner` and on two. Each has one slot, and a data folder of its own.
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import type { AddressInfo } from "node:net";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { type CamusProcess, startCamus } from "../../test/support/camus.js";
import type { Stage } from "../../test/support/stage.js";
import { count, type Figure, sample, timed, times } from "../figures.js";
import { oneRound, openIssue, PATIENCE_MS, THINKING, withStage } from "../rig.js";

const TASKS = 4;

export function runners(): Promise<Figure[]> {
  return withStage({ args: ["serve", "--no-runner"] }, async (stage) => {
    // The stage's Redis listens on a socket, and a runner takes a URL.
    const relay = createServer({ noDelay: true }, (client) => {
      pipeline(client, connect(stage.store.redis.options.path!), client, () => {});
    });
    await once(relay.listen(0, "127.0.0.1"), "listening");
    const REDIS_URL = `redis://127.0.0.1:${(relay.address() as AddressInfo).port}`;
    const started: CamusProcess[] = [];
    const [one = 0, two = 0] = await sample(2, async () => {
      const own = { REDIS_URL, CAMUS_CONCURRENCY: "1", CAMUS_DATA_DIR: mkdtempSync(join(stage.dir, "runner-")) };
      started.push(await startCamus(["runner"], { ...stage.env, ...own }));
      return runsPerMinute(stage);
    }).finally(() => Promise.all([...started.map((runner) => runner.stop()), relay.close()]));
    return [
      {
        measure: "Runs finished: two runners against one",
        ...times(two / one),
        beside: { one: count(one, "a minute"), two: count(two, "a minute") },
        samples: 1,
        target: ["at least", 1.8],
      },
    ];
  });
}

async function runsPerMinute(stage: Stage) {
  const { repo } = await stage.project();
  const total = await timed(() => {
    for (let n = 0; n < TASKS; n++) openIssue(stage, repo, oneRound(THINKING)).issue.comment("/camus");
    return stage.github.until(() => repo.pulls().filter(({ draft }) => !draft).length === TASKS, PATIENCE_MS);
  });
  await stage.idle(repo);
  return (60_000 * TASKS) / total;
}
