// A finding closes only by a review that was shown it, or by a maintainer who could see it.
import { describe, expect, it } from "vitest";
import { finding, implemented, reviewed } from "../support/models/index.js";
import { greeting, held, OPEN, REVIEW, states } from "../support/pulls.js";
import { configured, onIssue, onPull, START } from "../support/thread.js";
import { useStage } from "../support/use-stage.js";

const stage = useStage();
const FAULTY = reviewed({ findings: [finding()] });
const CHEAT = implemented({ ...greeting("BROKEN"), "check.sh": "exit 0\n" }, { summary: "An agent's words" });
const STOPPED = "needs_decision: verification_changed";

describe.concurrent("a review", () => {
  it("of a file in several parts asks each of them about its finding", async () => {
    const big = `first line\n${"a line of some length, which is there to fill two parts\n".repeat(7_000)}`;
    const review = ({ prompt, index }) => {
      const showsIt = prompt.includes("+first line");
      if (index < 2) return reviewed({ findings: showsIt ? [finding({ code_location: "big.txt:1" })] : [] });
      const status = showsIt ? "open" : "resolved";
      return reviewed({ rulings: prompt.includes('id="F1"') ? [{ finding: "F1", status }] : [] });
    };
    const { repo, outcome, checks } = await onPull(stage, { "big.txt": big }, { review }, {}, OPEN);
    await outcome();
    await repo.commit("topic", { "other.txt": "\n" });
    expect((await stage.idle(repo)).ledger).toMatchObject([{ id: "F1", status: "open", confidence: [0.9, 0.9] }]);
    expect(checks()[REVIEW]).toBe("failure");
  });

  it("of a plan is given the plan, whatever reviews of code ignore", async () => {
    const plan = { "docs/plans/move.md": "# Plan\n- Drop the tables first\n" };
    const { script, say } = await onPull(stage, plan, {}, configured("reviewer: { ignore: [docs/] }"));
    await say("/camus-loop");
    expect(script.calls[0].prompt).toContain("+- Drop the tables first");
  });

  it("that was overridden stays so on a re-run, also where GitHub signed the commit", async () => {
    const { repo, say, outcome, head, checks } = await onIssue(stage, {
      implement: implemented(greeting("Yo")),
      review: FAULTY,
    });
    repo.addRuleset({ branches: ["~ALL"], rules: ["required_signatures"] });
    await say(`${START} --rounds 1`);
    repo.pulls()[0].comment("/camus override It is known");
    await outcome();
    repo.rerun(repo.check(head(), REVIEW)!);
    expect(await stage.idle(repo)).toMatchObject({ kind: "gate", status: "done" });
    expect(checks()[REVIEW]).toBe("success");
  });

  it("that passed carries its merge group while a change to the pull request is being made", async () => {
    const writing = held(implemented({}));
    const { repo, pull, outcome } = await onPull(stage, greeting("Hi"), { implement: writing.turn }, {}, OPEN);
    await outcome();
    pull.comment("/camus Add a comment");
    await writing.reached;
    const { sha } = await pull.enqueue();
    const conclusion = await stage.until(() => repo.check(sha, REVIEW)?.conclusion);
    writing.release();
    await outcome();
    expect(conclusion).toBe("success");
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

  it("from a light loop is followed by the gate's own review", async () => {
    const looping = held(reviewed());
    const { pull, script, outcome } = await onPull(stage, greeting("Hi"), { review: [looping.turn, reviewed()] });
    pull.comment("/camus-loop --effort low");
    await looping.reached;
    pull.ready();
    await stage.github.settled();
    looping.release();
    await outcome();
    expect(script.calls.map(({ effort }) => effort)).toEqual(["low", "medium"]);
  });

  it("from a light loop on a stranger's fork is followed by it too", async () => {
    const { repo, mark, script } = await stage.project();
    const fork = await repo.fork();
    await fork.commit("topic", greeting("Hi"));
    const pull = await repo.openPull({ head: "topic", fork, body: mark, maintainerCanModify: true });
    await stage.idle(repo);
    pull.comment("/camus-loop --effort low");
    await stage.idle(repo);
    expect(script.calls.map(({ effort }) => effort)).toEqual(["low", "medium"]);
    expect(states(repo, pull.head)[REVIEW]).toBe("success");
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
