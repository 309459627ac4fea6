// Ways in which a pass could come to stand for something that nobody reviewed.
import { describe, expect, it } from "vitest";
import { finding, implemented, reviewed } from "../support/models/index.js";
import { greeting, held, lastComment, OPEN, REVIEW, states, unfinished } from "../support/pulls.js";
import { useStage } from "../support/use-stage.js";

const stage = useStage();
const CHANGE = greeting("Hi");
const wary = ({ prompt }) =>
  reviewed({ findings: prompt.includes("risk();") ? [finding({ code_location: "risky.js:1" })] : [] });

/** A harmless commit on top of a risky one, and a pull request of only the harmless one. */
async function stacked(files = {}) {
  const made = await stage.project({ review: wary }, files);
  await made.repo.commit("stack", { "risky.js": "risk();\n" });
  const head = await made.repo.commit("topic", CHANGE, { from: "stack" });
  const pull = await made.repo.openPull({ head: "topic", base: "stack", body: made.mark });
  await stage.idle(made.repo);
  return { ...made, pull, review: () => states(made.repo, head)[REVIEW] };
}

describe.concurrent("a pass", () => {
  it("is not lent to a failed pull request at the same commit while that hides as a draft", async () => {
    const { repo, pull, mark, review } = await stacked();
    const passed = repo.check(pull.head, REVIEW)!;
    const whole = await repo.openPull({ head: "topic", body: mark });
    await stage.idle(repo);
    whole.convertToDraft();
    repo.rerun(passed);
    await stage.idle(repo);
    whole.ready();
    await stage.idle(repo);
    expect(review()).toBe("action_required");
  });

  it("does not outlast a new base behind a loop that stands in for the gate", async () => {
    const { repo, pull, script, review } = await stacked();
    const implement = held(implemented({}));
    script.roles.implement = implement.turn;
    pull.convertToDraft();
    await pull.setBase("main");
    pull.comment("/camus think it over");
    await implement.reached;
    pull.ready();
    await stage.until(() => review() !== "success");
    implement.release();
    await stage.idle(repo);
    expect(review()).toBe("failure");
    expect(unfinished(repo)).toEqual([]);
  });

  it("does not outlast a new base where reviews are only made on request", async () => {
    const { repo, pull, review } = await stacked({ ".github/camus.yml": "verify: none\ngate: { enabled: false }\n" });
    pull.comment("/camus think it over");
    expect(await stage.idle(repo)).toMatchObject({ status: "no_changes" });
    expect(repo.checks()).toEqual([]);
    pull.comment("/camus review");
    await stage.idle(repo);
    expect(review()).toBe("success");
    await pull.setBase("main");
    await stage.idle(repo);
    expect(review()).toBe("action_required");
  });

  it("stays while a loop that cannot push leaves its commit as it is", async () => {
    const { repo, pull, script, review } = await stacked();
    script.roles.implement = implemented(greeting("Hey"));
    repo.protect("topic");
    pull.comment("/camus be warmer");
    expect(await stage.idle(repo)).toMatchObject({ stop: { reason: "push_refused" } });
    expect(review()).toBe("success");
  });

  it("is not given by an override to a commit that was pushed after it", async () => {
    const { repo, pull } = await stage.pull(CHANGE);
    const deliveries = stage.github.holdDeliveries({ repo });
    pull.comment("/camus override I have read it");
    stage.github.advance(1_000);
    await repo.commit("topic", greeting("Unseen"), { by: "dependabot[bot]" });
    await deliveries.release();
    await stage.idle(repo);
    expect(lastComment(pull)).toContain("has pushed since your comment");
    expect(repo.checks()).toEqual([]);
  });

  it("is not won by having one change reviewed twice at once", async () => {
    const [strict, lenient] = [held(reviewed({ findings: [finding()] })), held(reviewed())];
    const { repo, pull, mark } = await stage.pull(CHANGE, { review: [strict.turn, lenient.turn] }, {}, OPEN);
    await strict.reached;
    await repo.commit("again", CHANGE, { message: "Try again" });
    const twin = await repo.openPull({ head: "again", body: mark });
    await lenient.reached;
    strict.release();
    await stage.until(() => states(repo, pull.head)[REVIEW] === "failure");
    lenient.release();
    await stage.idle(repo);
    expect(twin.head).not.toBe(pull.head);
    expect(states(repo, twin.head)).toEqual({ [REVIEW]: "failure" });
  });

  it("is not reused from a review that was less thorough than the gate's", async () => {
    const { repo, pull, script } = await stage.pull(CHANGE);
    pull.comment("/camus review --scope light");
    await stage.idle(repo);
    await repo.commit("topic", {});
    pull.ready();
    await stage.idle(repo);
    expect(script.calls.map(({ prompt }) => prompt.includes("stay close to the diff"))).toEqual([true, false]);
  });

  it("is not given for the empty diff of a branch that shares no history with its base", async () => {
    const { repo, pull, script, review } = await stacked();
    const passed = repo.check(pull.head, REVIEW)!;
    await repo.git("branch", "-f", "stack", await repo.git("commit-tree", "-m", "Start afresh", "topic^{tree}"));
    repo.rerun(passed);
    await stage.idle(repo);
    expect(review()).toBe("action_required");
    expect(repo.check(pull.head, REVIEW)!.output.summary).toContain("shares no history");
    expect(script.calls).toHaveLength(1);
  });

  it("is not given when the day's tokens are spent, and the gate comes back at midnight", async () => {
    const review = { ...reviewed(), usage: { output: 2_000 } };
    const config = { ".github/camus.yml": "budget: { day_tokens: 1000 }\n" };
    const { repo, pull, script } = await stage.pull(CHANGE, { review }, config, OPEN);
    await stage.idle(repo);
    await repo.commit("topic", greeting("Hey"));
    const { stop } = await stage.idle(repo);
    const { conclusion, output } = repo.check(pull.head, REVIEW)!;
    expect([conclusion, new Date(stop!.retryAt!).toISOString().slice(11)]).toEqual([
      "action_required",
      "00:00:00.000Z",
    ]);
    expect(output.summary).toMatch(/used today's 1,000 tokens[\s\S]*tries again by itself/);
    expect(script.calls).toHaveLength(1);
  });

  it("is not won by a NUL byte that makes git call source code binary", async () => {
    const { repo, pull } = await stage.pull({ "risky.js": "/* \0 */\nrisk();\n" }, { review: wary }, {}, OPEN);
    await stage.idle(repo);
    expect(states(repo, pull.head)).toEqual({ [REVIEW]: "failure" });
  });
});
