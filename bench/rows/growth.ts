// Ten times the input, with zero think time. Linear growth would cost ten times as much.
import assert from "node:assert/strict";
import type { Files } from "../../test/support/github/index.js";
import { finding, type Roles, reviewed } from "../../test/support/models/index.js";
import type { Stage } from "../../test/support/stage.js";
import { runFeature } from "../feature.js";
import { type Figure, median, megabytes, ms, sample, timed, times } from "../figures.js";
import { sources } from "../project.js";
import {
  cpuOf,
  finishedReview,
  forgetPeak,
  freshCode,
  INSTANT,
  memoryOf,
  oneRound,
  openIssue,
  timeToReadyPull,
  withStage,
} from "../rig.js";

interface Input {
  name: string;
  size: number;
  samples: number;
  run(stage: Stage, size: number): Promise<number>;
}

const INPUTS: Input[] = [
  { name: "findings", size: 20, samples: 3, run: withFindings },
  { name: "comments", size: 50, samples: 3, run: withComments },
  { name: "changed files", size: 100, samples: 3, run: (stage, size) => gate(stage, sources(size), {}, "success") },
  {
    name: "tasks",
    size: 5,
    samples: 1,
    run: (stage, tasks) => runFeature(stage, INSTANT, { tasks, independent: true }),
  },
];

export function growth(): Promise<Figure[]> {
  return withStage({ env: { CAMUS_CONCURRENCY: "2" } }, async (stage) => {
    await withComments(stage, 1);
    return (await sample(INPUTS.length, (index) => compare(stage, INPUTS[index]!))).flat();
  });
}

async function compare(stage: Stage, { name, size, samples, run }: Input): Promise<Figure[]> {
  async function measure(length: number) {
    forgetPeak(stage.camus.pid);
    const cpuBefore = cpuOf(stage.camus.pid);
    const time = median(await sample(samples, () => run(stage, length)));
    return { time, peak: memoryOf(stage.camus.pid).peak, cpu: (cpuOf(stage.camus.pid) - cpuBefore) / samples };
  }
  const [few, many] = [await measure(size), await measure(10 * size)];
  const ratio = (what: string, key: keyof typeof few, amount: typeof ms): Figure => ({
    measure: `${10 * size} ${name} against ${size}: ${what}`,
    ...times(many[key] / few[key]),
    beside: { few: amount(few[key]), many: amount(many[key]) },
    samples,
    target: ["at most", 10],
  });
  const own = name === "tasks" ? [ratio("Camus's own CPU time", "cpu", ms)] : [];
  return [ratio("time", "time", ms), ...own, ratio("peak memory", "peak", megabytes)];
}

function withFindings(stage: Stage, length: number) {
  const findings = Array.from({ length }, (_, n) =>
    finding({ title: `Case ${n} is not handled`, code_location: `index.js:${n + 1}` }),
  );
  return gate(stage, { "index.js": freshCode().repeat(length) }, { review: reviewed({ findings }) }, "failure");
}

async function withComments(stage: Stage, length: number) {
  const { repo } = await stage.project();
  const { issue } = openIssue(stage, repo, oneRound(INSTANT));
  for (let n = 0; n < length; n++) issue.comment(`Case ${n}: the greeting is **curt** when the name is \`null\`.`);
  const total = await timeToReadyPull(stage, repo, () => issue.comment("/camus"));
  await stage.idle(repo);
  return total;
}

/** Until everything is posted, inline comments included. */
async function gate(stage: Stage, change: Files, roles: Roles, expected: string) {
  const { repo, pull } = await stage.pull(change, roles);
  await stage.idle(repo);
  return timed(async () => {
    pull.ready();
    assert.equal(await finishedReview(stage, repo, pull.head), expected);
    await stage.idle(repo);
  });
}
