import { describe, expect, it } from "vitest";
import { finding, fixed, implemented, reviewed } from "../support/models/index.js";
import { configured, GREEN, greeting, onIssue, onPull, START } from "../support/thread.js";
import { useStage } from "../support/use-stage.js";

const stage = useStage();
const implement = implemented(greeting("Good day"));
const another = (title: string, priority = 1) => reviewed({ findings: [finding({ title, priority })] });
const again = (confidence_score = 0.9) => reviewed({ findings: [finding({ same_as: "F1", confidence_score })] });
const found = reviewed({ findings: [finding()] });
const anyFix = ({ index }) => fixed(greeting(`Hello ${index}`));

describe.concurrent("a run that cannot converge", () => {
  it("is deferred each time the fixer asks for a person, and refine carries the ruling", async () => {
    const asks = fixed({}, [{ finding: "F1", status: "needs_human", notes: "Should an empty name throw?" }]);
    const { say, lastSaid, script, roles, checks } = await onIssue(stage, {
      implement,
      review: [found, reviewed()],
      fix: [asks, asks, fixed(greeting("Hi"))],
    });
    expect(await say(START)).toBe("needs_decision: deferred");
    expect(lastSaid()).toContain("Should an empty name throw?");
    expect(lastSaid()).toContain("`/camus refine TEXT`");

    expect(await say("/camus refine Do as you see fit.")).toBe("needs_decision: deferred");
    expect(await say("/camus refine It must never throw.")).toBe("done");
    expect(roles()).toBe("implement review fix fix fix review");
    expect(script.callsOf("fix")[2].prompt).toContain("It must never throw.");
    expect(script.callsOf("review")[1].prompt).toContain("It must never throw.");
    expect(checks()).toEqual(GREEN);
  });

  it("is stuck on a dispute that the reviewer rejects, and accept lands that commit with no model call", async () => {
    const { repo, say, lastSaid, script, roles, checks, head } = await onIssue(stage, {
      implement,
      review: [found, again(0.5)],
      fix: fixed({}, [{ finding: "F1", status: "disputed", notes: "Every caller passes a name." }]),
    });
    expect(await say(START)).toBe("needs_decision: stuck");
    expect(script.callsOf("review")[1].prompt).toContain("Every caller passes a name.");
    expect(lastSaid()).toContain("**Camus advises:** `/camus accept`");
    for (const words of ["An empty input throws.", "Every caller passes a name.", "Checks pass"]) {
      expect(lastSaid()).toContain(words);
    }
    expect(checks()).toEqual({ ...GREEN, "Camus review": "failure" });
    expect(repo.pulls()[0].draft).toBe(true);

    const reviewedCommit = head();
    expect(await say("/camus accept")).toBe("done");
    expect(repo.pulls()).toMatchObject([{ head: reviewedCommit, draft: false }]);
    expect(checks()).toEqual(GREEN);
    expect(lastSaid()).toMatch(/F1.*accepted.*maintainer/i);

    expect(await say("/camus accept")).toBe("done");
    expect(lastSaid()).toContain("`/camus accept` changed nothing");
    expect(roles()).toBe("implement review fix review");
  });

  it("is oscillating when a closed finding comes back under its title", async () => {
    const returned = finding({ title: "empty input is NOT handled!", code_location: "index.js:9" });
    const { say, lastSaid } = await onIssue(stage, {
      implement,
      review: [found, another("The greeting is rude"), reviewed({ findings: [returned] })],
      fix: anyFix,
    });
    expect(await say(START)).toBe("needs_decision: oscillating");
    expect(lastSaid()).toContain("The fixes for F1 undo each other");
  });

  it("makes no progress on a pull request when findings are neither fewer nor milder", async () => {
    const { say, roles } = await onPull(stage, greeting("Yo"), {
      review: [found, another("The greeting is rude")],
      fix: anyFix,
    });
    expect(await say("/camus-loop")).toBe("needs_decision: no_progress");
    expect(roles()).toBe("review fix review");
  });

  it("stops at the round cap, goes on by the refine button, and takes no button of an old commit", async () => {
    const { repo, say, press, outcome, roles, checks, head } = await onIssue(stage, {
      implement,
      review: ({ index }) => another(`Problem ${index}`),
      fix: anyFix,
    });
    expect(await say(`${START} --rounds 1`)).toBe("needs_decision: round_cap");
    const old = structuredClone(repo.check(head(), "Camus review")!);
    expect(old.actions.map(({ identifier }) => identifier)).toEqual(["accept", "refine", "retry"]);
    expect(repo.check(head(), "Camus verify")!.actions).toEqual([]);

    expect(await press("Camus review", "accept", "stranger")).toBe("needs_decision: round_cap");
    expect(await press("Camus review", "refine")).toBe("needs_decision: round_cap");
    expect(roles()).toBe("implement review fix review fix review");

    repo.press(old, "accept");
    expect(await outcome()).toBe("needs_decision: round_cap");
    expect(repo.pulls()[0].comments().at(-1)!.body).toContain("is no longer the latest, so nothing was changed");

    expect(await press("Camus review", "accept")).toBe("done");
    expect(checks()).toEqual(GREEN);
    expect(checks(old.head_sha)["Camus review"]).toBe("failure");
  });

  it("stops with verify_failed, which nobody can accept", async () => {
    const { say, lastSaid, checks } = await onIssue(stage, { implement: implemented(greeting("BROKEN")) });
    expect(await say(`${START} --rounds 1`)).toBe("needs_decision: verify_failed");
    expect(lastSaid()).toContain("index.js is broken");
    expect(lastSaid()).not.toContain("/camus accept");

    expect(await say("/camus accept")).toBe("needs_decision: verify_failed");
    expect(lastSaid()).toContain("The checks are red");
    expect(checks()).toEqual({ ...GREEN, "Camus verify": "failure" });
  });

  it("tells a red base from a red change, and may repair it", async () => {
    const { say, script, checks } = await onIssue(
      stage,
      { implement: implemented({ "notes.md": "Notes\n" }), fix: fixed(greeting("Hi")) },
      greeting("BROKEN"),
    );
    expect(await say(`${START} --rounds 1`)).toBe("needs_decision: base_red");
    expect(await say("/camus refine")).toBe("done");
    expect(script.callsOf("fix")[0].prompt).toContain("fail on the base commit too");
    expect(checks()).toEqual(GREEN);
  });

  it("finds out that it has no verifier, or lacks a tool, before it pays for code", async () => {
    const { say, lastSaid, roles } = await onIssue(stage, { implement }, { ".github/camus.yml": null });
    expect(await say(START)).toBe("needs_decision: no_verifier");
    expect(lastSaid()).toContain("--verify");

    expect(await say("/camus accept")).toBe("needs_decision: no_verifier");
    expect(lastSaid()).toContain("This work has not been reviewed.");

    expect(await say('/camus retry --verify "no-such-tool test"')).toBe("needs_decision: verify_inconclusive");
    expect(lastSaid()).toContain("no-such-tool");
    expect(roles()).toBe("");

    expect(await say('/camus retry --verify "sh check.sh"')).toBe("done");
  });

  it("starts from the repaired base when it is retried before any code was written", async () => {
    const { repo, say, roles } = await onIssue(stage, {}, { ".github/camus.yml": null });
    expect(await say(START)).toBe("needs_decision: no_verifier");
    await repo.commit("main", { "package.json": '{ "scripts": { "test": "sh check.sh" } }' });
    expect(await say("/camus retry")).toBe("no_changes");
    expect(roles()).toBe("implement");
  });

  it("is cut off in mid-call by its token budget, and retry keeps what was written", async () => {
    const costly = { ...implement, run: ["true", "true", "true"], usage: { input: 3_000 } };
    const { repo, say, lastSaid, script, head } = await onIssue(
      stage,
      { implement: [costly, implemented({})] },
      configured("budget: { run_tokens: 5000 }"),
    );
    expect(await say(START)).toBe("needs_decision: budget");
    expect(script.calls).toHaveLength(1);
    expect(script.calls[0].outputs).toHaveLength(1);
    expect(lastSaid()).toContain("5,000 tokens");
    expect(repo.pulls()).toEqual([]);

    expect(await say("/camus retry")).toBe("done");
    expect(await repo.file(head(), "index.js")).toContain("Good day");
  });

  it("is cut off in mid-call by its time budget, and is not green", async () => {
    const { say, lastSaid, checks } = await onPull(
      stage,
      greeting("Yo"),
      { review: { fault: "hang" } },
      configured("budget: { minutes: 0.1 }"),
    );
    expect(await say("/camus review")).toBe("needs_decision: budget");
    expect(lastSaid()).toContain("0.1 minutes");
    expect(checks()).toEqual({ "Camus review": "action_required" });
  });

  it("keeps a fifth of the day's tokens for gates", async () => {
    const { repo, say, lastSaid, roles, mark, outcome } = await onIssue(
      stage,
      { implement: { ...implement, usage: { input: 4_200 } } },
      configured("budget: { day_tokens: 10000 }"),
    );
    expect(await say(START)).toBe("needs_decision: budget");
    expect(lastSaid()).toContain("`budget.day_tokens`");
    expect(roles()).toBe("implement");

    await repo.commit("topic", greeting("Yo"));
    await repo.openPull({ head: "topic", body: mark });
    expect(await outcome()).toBe("done");
  });

  it("stops with a conflict when a maintainer changes the same lines, and leaves their commit alone", async () => {
    let theirs;
    const { repo, say, lastSaid, head } = await onPull(stage, greeting("Yo"), {
      review: [found, reviewed()],
      fix: async () => {
        theirs = await repo.commit("topic", greeting("Ahoy"));
        return fixed(greeting("Hi"));
      },
    });
    expect(await say("/camus-loop")).toBe("needs_decision: conflict");
    expect(lastSaid()).toContain("conflicts with it in index.js");
    expect(head()).toBe(theirs);
  });

  it("fails with push_refused, quotes GitHub, and keeps the work as a patch", async () => {
    const workflow = { ".github/workflows/ci.yml": "on: push\n" };
    const { repo, say, lastSaid } = await onIssue(stage, { implement: implemented(workflow) });
    expect(await say(START)).toBe("failed: push_refused");
    expect(lastSaid()).toContain("no workflows permission");
    expect(lastSaid()).toContain("+on: push");
    expect(repo.branches()).toEqual(["main"]);
  });
});
