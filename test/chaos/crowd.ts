// Fifty runs at once in one installation, against GitHub's limits on writes.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { latch, PROJECT, startStage } from "../support/stage.js";
import { SCENARIOS } from "./scenarios.js";

const [GATES, TASKS] = [40, 10];
const stage = await startStage({ env: { CAMUS_CONCURRENCY: "64" }, github: { validate: false } });
try {
  const { github, models, store } = stage;
  const { installation } = await github.createRepo();
  const allReviewing = latch();
  let reviewing = 0;
  const repos = [];
  for (let index = 0; index < GATES + TASKS; index++) {
    const { turns, begin } = SCENARIOS[index < TASKS ? "task with red checks" : "blocked gate"];
    const mark = `Number ${index} of the crowd.`;
    const review = (call) => {
      if (++reviewing === GATES + TASKS) allReviewing.open();
      return { ...turns.review(call), until: allReviewing.opened };
    };
    models.script(mark, { ...turns, review });
    const repo = await github.createRepo({ files: PROJECT, installation });
    await begin(repo, mark);
    repos.push(repo);
  }
  await allReviewing.opened;
  const began = Date.now();
  const isOwed = async () => (await store.catalog.unfinished()).length + (await store.catalog.unpublished()).length;
  while ((await isOwed()) && Date.now() < began + 20 * 60_000) await sleep(1_000);

  const writes = github.requests.filter(({ write }) => write);
  const busiest = Math.max(
    ...writes.map((a) => writes.filter((b) => b.time >= a.time && b.time < a.time + 60_000).length),
  );
  const lastAt = (matches) => Math.round((writes.findLast(matches)!.time - began) / 1_000);
  const [result, last] = [lastAt(({ body }) => body?.conclusion), lastAt(() => true)];
  console.log(`${writes.length} writes, at most ${busiest} in a minute.`);
  console.log(`After the reviews, the last check was complete in ${result} s, and the last write made in ${last} s.`);

  assert.deepEqual(github.violations, []);
  assert.equal(reviewing, GATES + TASKS);
  for (const [index, repo] of repos.entries()) {
    const [pull, ...others] = repo.pulls();
    const checks = repo.checks(pull!.head).map(({ conclusion }) => conclusion);
    assert.deepEqual(others, []);
    assert.deepEqual(checks.sort(), index < TASKS ? ["failure", "success"] : ["failure"]);
    assert.equal(
      index < TASKS ? repo.issues()[0]!.comments(github.bot).length : pull!.reviews().length,
      index < TASKS ? 2 : 1,
    );
  }
  console.log("Every run is shown whole, and no limit was passed.");
} finally {
  await stage.close();
}
