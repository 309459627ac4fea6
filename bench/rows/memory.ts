// The resident memory of `camus serve`, over 200 runs: a task, then nine gates, and so on.
import { setTimeout as sleep } from "node:timers/promises";
import type { Stage } from "../../test/support/stage.js";
import { type Figure, median, megabytes, sample, times } from "../figures.js";
import { finishedReview, freshCode, INSTANT, memoryOf, oneRound, openIssue, withStage } from "../rig.js";

const BATCHES = 20;
const GATES = 9;
/** V8 hands memory back once it has been idle for some seconds. */
const REST_MS = 15_000;

export function memory(): Promise<Figure[]> {
  return withStage({}, async (stage) => {
    const now = () => memoryOf(stage.camus.pid).now;
    await sleep(1_000);
    const atStart = now();
    const readings = await sample(BATCHES, () => tenRuns(stage).then(now));
    await sleep(REST_MS);
    const [early, late] = [median(readings.slice(5, 10)), median(readings.slice(15))];
    return [
      { measure: "Idle, after the start", ...megabytes(atStart), samples: 1, target: ["under", 200] },
      { measure: "Idle, after 200 runs", ...megabytes(now()), samples: 1, target: ["under", 200] },
      {
        measure: "At work: runs 151 to 200 against runs 51 to 100",
        ...times(late / early),
        beside: { early: megabytes(early), late: megabytes(late) },
        samples: 5,
        target: ["at most", 1.1],
      },
    ];
  });
}

async function tenRuns(stage: Stage) {
  const { repo } = await stage.project();
  openIssue(stage, repo, oneRound(INSTANT)).issue.comment("/camus");
  const gates = Array.from({ length: GATES }, async (_, n) => {
    const sha = await repo.commit(`topic-${n}`, { "index.js": freshCode() });
    await repo.openPull({ head: `topic-${n}` });
    await finishedReview(stage, repo, sha);
  });
  await Promise.all(gates);
  await stage.idle(repo);
}
