// A task with one fix round, beside both yardsticks.
import assert from "node:assert/strict";
import type { RepoHandle } from "../test/support/github/index.js";
import type { Stage } from "../test/support/stage.js";
import { controlFigure } from "./control.js";
import { type Figure, median, ms, sample, times } from "./figures.js";
import { type Project, suite } from "./project.js";
import { INSTANT, oneFixRound, openIssue, PATIENCE_MS, THINKING, type Think, timeToReadyPull } from "./rig.js";
import { serialScript } from "./yardsticks.js";

export type Task = Awaited<ReturnType<typeof runTask>>;
export type Yardstick = Awaited<ReturnType<typeof serialScript>>;

const SAMPLES = 5;
const LEGS = ["intake, fetch and plan", "implement", "first round", "fix", "second round", "push and publish"];
const THOUGHT_MS = THINKING.plan + THINKING.implement + THINKING.fix + 2 * THINKING.review;

/** The default branch moves on first, so that Camus has seen the repository but never the commit. */
export async function runTask(stage: Stage, repo: RepoHandle, think: Think) {
  await repo.commit(repo.defaultBranch, suite(think));
  const { issue, mark, script } = openIssue(stage, repo, oneFixRound(think));
  const before = stage.github.requests.length;
  let began = 0;
  const total = await timeToReadyPull(stage, repo, () => {
    began = Date.now();
    issue.comment("/camus");
  });
  const run = await stage.idle(repo, PATIENCE_MS);
  assert.deepEqual(
    run.rounds.map(({ verify }) => verify?.kind),
    ["green", "green"],
  );
  const endOf = (name: string, nth = 0) => run.timeline.filter(({ step }) => step === name)[nth]!.endedAt;
  const round = (nth: number) => Math.max(endOf("review", nth), endOf("verify", nth));
  const ends = [endOf("plan"), endOf("implement"), round(0), endOf("fix"), round(1), began + total];
  return {
    total,
    legs: ends.map((end, index) => end - (ends[index - 1] ?? began)),
    issue,
    mark,
    calls: script.calls,
    verify: median(
      run.timeline.filter(({ step }) => step === "verify"),
      (step) => step.ms,
    ),
    requests: stage.github.requests.slice(before).filter((request) => request.repo === repo.fullName),
  };
}

/** A cold task and then warm ones, in a new repository of so many source files. */
export async function taskFigures(stage: Stage, project: Project, sourceFiles: number, overFloorMs: number) {
  const repo = await stage.github.createRepo({ files: project(sourceFiles, THINKING) });
  const cold = await runTask(stage, repo, THINKING);
  const [tasks, yardsticks] = await sideBySide(stage, repo, THINKING);
  const instant = await sideBySide(stage, repo, INSTANT);
  const figures: Figure[] = [
    { ...overFloor("Warm task", tasks, yardsticks), target: ["at most", overFloorMs] },
    outsideThinking(tasks, yardsticks),
    { ...againstSerial("Cold task", [cold], yardsticks), target: ["under", 1] },
    overFloor("Zero think time", ...instant),
    againstSerial("Zero think time", ...instant),
    ...profile(tasks, yardsticks),
    verifyOverhead(tasks, yardsticks),
    await controlFigure(stage, cold.issue),
  ];
  return { repo, cold, tasks, figures };
}

/** Warm tasks, each followed by its serial script, so that both meet the machine in the same state. */
async function sideBySide(stage: Stage, repo: RepoHandle, think: Think) {
  const pairs = await sample(SAMPLES, async () => {
    const task = await runTask(stage, repo, think);
    return { task, yardstick: await serialScript(stage, repo, task, think) };
  });
  return [pairs.map(({ task }) => task), pairs.map(({ yardstick }) => yardstick)] as const;
}

function overFloor(measure: string, tasks: Task[], yardsticks: Yardstick[]): Figure {
  const [camus, floor] = [median(tasks, ({ total }) => total), median(yardsticks, ({ floor }) => floor)];
  return {
    measure: `${measure}: over the floor`,
    ...ms(camus - floor),
    beside: { Camus: ms(camus), floor: ms(floor) },
    samples: tasks.length,
  };
}

/** Where the time over the floor goes, and what the serial script spends that Camus does not. */
function profile(tasks: Task[], yardsticks: Yardstick[]): Figure[] {
  const legs = LEGS.map((name, index): Figure => {
    const camus = median(tasks, ({ legs }) => legs[index]!);
    const floor = median(yardsticks, ({ legs }) => legs[index] ?? 0);
    const beside = { Camus: ms(camus), floor: ms(floor) };
    return { measure: `Over the floor in: ${name}`, ...ms(camus - floor), beside, samples: tasks.length };
  });
  const setUp = (["clone", "install"] as const).map((part) => ({
    measure: `The serial script's ${part}`,
    ...ms(median(yardsticks, (one) => one[part])),
    samples: yardsticks.length,
  }));
  return [...legs, ...setUp];
}

function againstSerial(measure: string, tasks: Task[], yardsticks: Yardstick[]): Figure {
  const [camus, serial] = [median(tasks, ({ total }) => total), median(yardsticks, ({ serial }) => serial)];
  return {
    measure: `${measure}: of the serial script's time`,
    ...times(camus / serial),
    beside: { Camus: ms(camus), serial: ms(serial) },
    samples: tasks.length,
  };
}

function outsideThinking(tasks: Task[], yardsticks: Yardstick[]): Figure {
  const camus = median(tasks, ({ total }) => total) - THOUGHT_MS;
  const serial = median(yardsticks, ({ serial }) => serial) - THOUGHT_MS - THINKING.classify;
  const floor = median(yardsticks, ({ floor }) => floor) - THOUGHT_MS;
  return {
    measure: "Warm task: of the serial script's time outside thinking",
    ...times(camus / serial),
    beside: { Camus: ms(camus), serial: ms(serial), floor: ms(floor) },
    samples: tasks.length,
    target: ["at most", 0.2],
  };
}

function verifyOverhead(tasks: Task[], yardsticks: Yardstick[]): Figure {
  const [camus, bare] = [median(tasks, ({ verify }) => verify), median(yardsticks, ({ verify }) => verify)];
  return {
    measure: "Verify: over a bare npm test",
    ...ms(camus - bare),
    beside: { Camus: ms(camus), bare: ms(bare) },
    samples: tasks.length,
  };
}
