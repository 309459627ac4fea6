// Every command that a comment can give, with zero think time.
import assert from "node:assert/strict";
import type { IssueHandle, RepoHandle } from "../../test/support/github/index.js";
import { finding, fixed, implemented, planned, reviewed } from "../../test/support/models/index.js";
import { latch, type Stage } from "../../test/support/stage.js";
import { timeToAnswer } from "../control.js";
import { type Figure, median, ms, sample, timed } from "../figures.js";
import { freshCode, INSTANT, oneRound, withStage } from "../rig.js";

const SAMPLES = 3;
const PLAN = "# Plan\n\n## Task 1: Greet\n\nGreet politely.\n\n## Task 2: Part\n\nSay goodbye.\n";

export function commands(): Promise<Figure[]> {
  return withStage({}, async (stage) => {
    const clock = new Clock(stage);
    for (const story of [guide, decide, start]) await sample(SAMPLES, () => story(stage, clock));
    return [...clock.readings].map(([measure, all]) => ({ measure, ...ms(median(all)), samples: all.length }));
  });
}

async function guide(stage: Stage, clock: Clock) {
  const [working, finish] = [latch(), latch()];
  const { repo, issue } = await stage.issue({
    plan: [planned({ clarity: "ambiguous", question: "In which language?" }), planned()],
    implement: () => {
      working.open();
      return { ...implemented({ "index.js": freshCode() }), until: finish.opened };
    },
    review: { fault: "hang" },
  });
  issue.comment("/camus");
  await stage.idle(repo);
  await clock.control(issue, "answer English");
  await working.opened;
  for (const words of ["status", "help", "retro", "steer Be brief", "steer --show", "steer --clear", "pause"]) {
    await clock.control(issue, words);
  }
  finish.open();
  await stage.idle(repo);
  await clock.control(issue, "resume");
  await clock.control(issue, "cancel");
  await stage.idle(repo);
}

async function decide(stage: Stage, clock: Clock) {
  const findings = [finding({ priority: 0 }), finding({ title: "A long name is cut" })];
  const roles = {
    implement: implemented({ "index.js": freshCode() }),
    review: reviewed({ findings }),
    fix: () => fixed({ "index.js": freshCode() }),
  };
  const { repo, issue } = await stage.issue(roles, { ".github/camus.yml": null });
  issue.comment("/camus --rounds 1");
  assert.equal((await stage.idle(repo)).stop?.reason, "no_verifier");
  for (const words of ["retry --verify true", "push", "refine", "dismiss F2 It is meant", "accept"]) {
    await clock.control(issue, words);
    const { controls } = await stage.idle(repo);
    assert.equal(controls.at(-1)?.control.name, words.split(" ")[0]);
  }
}

async function start(stage: Stage, clock: Clock) {
  const fix = () => fixed({ "index.js": freshCode() }, [{ finding: "T1" }]);
  const roles = { ...oneRound(INSTANT), fix };
  for (const command of ["/camus-plan", "/camus --plan PLAN.md"]) {
    const { repo, issue } = await stage.issue(roles, { "PLAN.md": PLAN });
    await clock.run(repo, issue, command);
  }
  const { repo, pull } = await stage.pull({ "index.js": freshCode(), "PLAN.md": PLAN }, roles);
  await clock.control(pull, "override It is urgent");
  await repo.commit(pull.branch, { "index.js": freshCode() });
  await pull.reviewComment({ path: "index.js", line: 1, body: "Handle a missing name." });
  await stage.idle(repo);
  for (const command of [
    "/camus review",
    "/camus-loop",
    "/camus-loop PLAN.md",
    "/camus fix",
    "/camus Say goodbye too",
  ]) {
    await clock.run(repo, pull, command);
  }
}

class Clock {
  readonly readings = new Map<string, number[]>();

  constructor(private readonly stage: Stage) {}

  async control(issue: IssueHandle, words: string) {
    this.#note(`/camus ${words}: to the first answer`, await timeToAnswer(this.stage, issue, words));
  }

  async run(repo: RepoHandle, issue: IssueHandle, command: string) {
    const before = (await this.stage.runs(repo)).length;
    const took = await timed(async () => {
      issue.comment(command);
      assert.equal((await this.stage.idle(repo)).status, "done", command);
    });
    assert.equal((await this.stage.runs(repo)).length, before + 1, command);
    this.#note(`${command}: to the end`, took);
  }

  #note(measure: string, took: number) {
    this.readings.set(measure, [...(this.readings.get(measure) ?? []), took]);
  }
}
