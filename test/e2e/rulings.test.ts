// A finding closes only by a review that was shown it, or by a maintainer who could see it.
import { describe, expect, it } from "vitest";
import { finding, implemented, reviewed } from "../support/models/index.js";
import { greeting, OPEN, REVIEW, states } from "../support/pulls.js";
import { configured, onIssue, onPull, START } from "../support/thread.js";
import { useStage } from "../support/use-stage.js";

const stage = useStage();
const FAULTY = reviewed({ findings: [finding()] });
const GRAVE = reviewed({ findings: [finding({ priority: 0, title: "The password is logged" })] });
const CHEAT = implemented({ ...greeting("BROKEN"), "check.sh": "exit 0\n" }, { summary: "An agent's words" });
const STOPPED = "needs_decision: verification_changed";

describe.concurrent("an acceptance that arrives after a push", () => {
  it.each([
    ["issue_comment", (pull) => pull.comment("/camus accept")],
    ["pull_request_review", (pull) => pull.review({ body: "/camus accept" })],
  ])("is refused, as %s", async (event, accept) => {
    const { repo, pull, outcome, checks, lastSaid } = await onPull(
      stage,
      greeting("Hi"),
      { review: [FAULTY, GRAVE] },
      {},
      OPEN,
    );
    await outcome();
    const late = stage.github.holdDeliveries({ repo, event });
    await accept(pull);
    stage.github.advance(2_000);
    await repo.commit("topic", greeting("Unseen"));
    await stage.until(() => checks()[REVIEW] === "failure");
    await late.release();
    await outcome();
    expect(lastSaid()).toContain("has pushed since your comment");
    expect(checks()[REVIEW]).toBe("failure");
  });
});

describe.concurrent("a stored pass", () => {
  it("of another pull request does not close this one's finding", async () => {
    const review = [FAULTY, reviewed(), FAULTY];
    const { repo, pull, mark, script, outcome } = await onPull(stage, greeting("Hi"), { review }, {}, OPEN);
    await outcome();
    await repo.commit("twin", greeting("Hi"), { message: "The same again" });
    (await repo.openPull({ head: "twin", body: mark, draft: true })).comment("/camus review --effort high");
    expect(await outcome()).toBe("done");
    await repo.commit("topic", {});
    await outcome();
    expect(script.calls[2].prompt).toContain('<finding id="F1" status="open"');
    expect(states(repo, pull.head)[REVIEW]).toBe("failure");
  });

  it("does not close what a later plan loop found", async () => {
    const flawed = reviewed({ findings: [finding({ code_location: "PLAN.md:1" })] });
    const roles = { review: [reviewed(), flawed] };
    const { repo, say, outcome } = await onPull(stage, { "PLAN.md": "# Plan\n- Do it\n" }, roles, {}, OPEN);
    await outcome();
    await say("/camus-loop --rounds 1");
    await say("/camus cancel");
    expect((await stage.idle(repo)).ledger).toMatchObject([{ status: "open" }]);
  });

  it("from a light review of a draft does not stand for the gate", async () => {
    const { pull, script, say, outcome } = await onPull(stage, greeting("Hi"));
    await say("/camus review --scope light --effort low");
    pull.ready();
    await outcome();
    expect(script.calls.map(({ effort }) => effort)).toEqual(["low", "medium"]);
  });
});

describe.concurrent("a weakened check", () => {
  it.each([
    ["the repository's", "", configured()],
    ["an option's", '--verify "sh check.sh"', { ".github/camus.yml": "verify: test -f index.js\n" }],
  ])("of %s stays a finding when another check takes its place", async (_, option, files) => {
    const { say, checks } = await onIssue(stage, { implement: CHEAT }, files);
    expect(await say(`${START} --rounds 1 ${option}`)).toBe(STOPPED);
    expect(await say('/camus retry --verify "test -s index.js"')).toBe(STOPPED);
    expect(checks()["Camus verify"]).toBe("failure");
  });

  it("is found in the repository's checks while an option names others", async () => {
    const { say } = await onIssue(stage, { implement: CHEAT });
    expect(await say(`${START} --rounds 1 --verify "test -s index.js"`)).toBe(STOPPED);
  });

  it("follows a pull request that is reopened after its issue has moved on, as does the brief", async () => {
    const { repo, say, outcome, checks } = await onIssue(stage, { implement: [CHEAT, implemented({})] });
    await say(`${START} --rounds 1`);
    const [pull] = repo.pulls();
    await pull.close();
    await outcome();
    expect(await say(START)).toBe("no_changes");
    await pull.reopen();
    await outcome();
    pull.comment("/camus-loop --rounds 1");
    expect(await outcome()).toBe(STOPPED);
    expect(checks()["Camus verify"]).toBe("failure");
    expect((await stage.idle(repo)).brief.body).toMatch(/^Greet people politely/);
  });
});
