import { describe, expect, it } from "vitest";
import { finding, fixed, implemented, planned, reviewed } from "../support/models/index.js";
import { latch } from "../support/stage.js";
import { configured, GREEN, greeting, onIssue, START } from "../support/thread.js";
import { useStage } from "../support/use-stage.js";

const stage = useStage();
const implement = implemented(greeting("Good day"));
const found = reviewed({ findings: [finding()] });
const grave = finding({ priority: 0, title: "The name is run as code" });
const doubt = (clarity) => planned({ clarity, question: "Formal or casual?", interpretations: ["Formal", "Casual"] });

describe.concurrent("a question", () => {
  it("comes before any code, and its answer reaches both models", async () => {
    const { repo, say, lastSaid, script, roles } = await onIssue(stage, { plan: doubt("ambiguous"), implement });
    expect(await say("/camus")).toBe("needs_answer");
    expect(lastSaid()).toMatch(/Formal or casual\?.*1\. Formal.*2\. Casual.*`\/camus answer TEXT`/s);

    expect(await say("/camus")).toBe("needs_answer");
    expect(lastSaid()).toContain("Camus already has a run on #1");
    expect(await say("/camus resume")).toBe("needs_answer");
    expect(lastSaid()).toMatch(/changed nothing.*waits for an answer.*`\/camus answer TEXT`/s);
    expect(await say("/camus status")).toBe("needs_answer");
    expect(lastSaid()).toContain("A question before any code is written");
    expect([roles(), repo.branches()]).toEqual(["plan", ["main"]]);

    expect(await say("/camus answer As to a judge.")).toBe("done");
    expect(roles()).toBe("plan implement review");
    for (const { prompt } of script.calls.slice(1)) expect(prompt).toContain("As to a judge.");
  });

  it.each([
    ["autonomous", "ambiguous", "no_changes"],
    ["ask_on_ambiguity", "design_decision", "no_changes"],
    ["ask_on_major", "design_decision", "needs_answer"],
  ])("under policy %s, with a request that is %s, ends %s", async (policy, clarity, outcome) => {
    const { say, script } = await onIssue(stage, { plan: doubt(clarity) }, configured(`policy: ${policy}`));
    expect(await say("/camus -- retry failed uploads")).toBe(outcome);
    expect(script.calls[0].prompt).toContain("retry failed uploads");
  });
});

describe.concurrent("a control", () => {
  it("steers once, pauses at the next boundary and resumes", async () => {
    const writing = latch();
    const { issue, say, ask, outcome, script, roles } = await onIssue(stage, {
      implement: { ...implement, until: writing.opened },
      review: [reviewed(), found, reviewed()],
      fix: ({ index }) => fixed(greeting(`Hello ${index}`)),
    });
    issue.comment(START);
    await stage.until(() => script.calls.length === 1);
    expect(await ask("/camus steer Use French.")).toContain("Noted");
    expect(await ask("/camus steer --show")).toContain("Use French.");
    expect(await ask("/camus steer --clear")).toContain("dropped");
    expect(await ask("/camus steer Keep it short.")).toContain("Noted");
    issue.comment("/camus pause");
    await stage.until(() => issue.comments().some(({ body }) => body.includes("Pausing after this step")));
    writing.open();
    expect(await outcome()).toBe("paused");
    expect(roles()).toBe("implement");

    expect(await say("/camus resume")).toBe("done");
    expect(script.callsOf("fix").map(({ prompt }) => prompt.includes("Keep it short."))).toEqual([true, false]);
    expect(script.calls.filter(({ text }) => text.includes("Use French."))).toEqual([]);
  });

  it.each([
    ["cancel", (issue) => issue.comment("/camus cancel")],
    ["closing the issue", (issue) => issue.close()],
  ])("%s kills a call that would never end", async (_, end) => {
    const { repo, issue, outcome, script, posted } = await onIssue(stage, { implement: { fault: "hang" } });
    issue.comment(START);
    await stage.until(() => script.calls.length === 1);
    await end(issue);
    expect(await outcome()).toBe("cancelled");
    expect(posted()[0]).toContain("### Cancelled");
    expect(repo.branches()).toEqual(["main"]);
  });

  it("dismisses a finding from the pull request, for later pushes too, until it comes back graver", async () => {
    const { repo, say, outcome, script, checks } = await onIssue(stage, {
      implement,
      review: [found, found, reviewed({ findings: [finding({ priority: 0 })] })],
    });
    await say(`${START} --rounds 1`);
    const [pull] = repo.pulls();
    pull.comment("/camus dismiss F7 No such thing.");
    expect(await outcome()).toBe("needs_decision: round_cap");
    expect(pull.comments().at(-1)!.body).toContain("There is no finding F7.");

    pull.comment("/camus dismiss F1 The caller checks it.");
    expect(await outcome()).toBe("done");
    expect(pull.threads()).toMatchObject([{ isResolved: true }]);

    await repo.commit(pull.branch, greeting("Hi"));
    expect(await outcome()).toBe("done");
    expect(script.callsOf("review")[1].prompt).toContain("The caller checks it.");
    expect(checks()).toEqual({ "Camus review": "success" });

    await repo.commit(pull.branch, greeting("Ho"));
    await outcome();
    expect(checks()).toEqual({ "Camus review": "failure" });
  });

  it("publishes a held commit only on push, and still does not pass it", async () => {
    const { repo, say, lastSaid, checks } = await onIssue(stage, {
      implement,
      review: reviewed({ findings: [grave] }),
    });
    expect(await say(`${START} --rounds 1`)).toBe("needs_decision: round_cap");
    expect(repo.branches()).toEqual(["main"]);
    expect(lastSaid()).toMatch(/held back.*`index\.js`.*The name is run as code.*`\/camus push`/s);

    expect(await say("/camus push")).toBe("needs_decision: round_cap");
    expect(repo.pulls()).toMatchObject([{ draft: true }]);
    expect(checks()["Camus review"]).toBe("failure");
  });

  it("loses no work when a P0 is dismissed while its fix is being written", async () => {
    const fixing = latch();
    const { repo, issue, outcome, script, checks, head } = await onIssue(stage, {
      implement,
      review: [reviewed({ findings: [grave, finding()] }), reviewed()],
      fix: { ...fixed(greeting("Hi")), until: fixing.opened },
    });
    issue.comment(START);
    await stage.until(() => script.callsOf("fix").length === 1);
    issue.comment("/camus dismiss F1 It is only a template.");
    await stage.until(() => issue.comments(stage.github.bot)[0]?.body.match(/dismissed/i));
    fixing.open();
    expect(await outcome()).toBe("done");
    expect(await repo.file(head(), "index.js")).toContain("Hi");
    expect(checks()).toEqual(GREEN);
  });

  it("reads the configuration again on the retry button", async () => {
    const { repo, say, press, checks, roles } = await onIssue(
      stage,
      { implement },
      { ".github/camus.yml": "verify: grep -q Hello index.js\nrounds: 1\n" },
    );
    expect(await say(START)).toBe("needs_decision: verify_failed");
    await repo.commit("main", configured());
    expect(await press("Camus verify", "retry")).toBe("done");
    expect(checks()).toEqual(GREEN);
    expect(roles()).toBe("implement review");
  });

  it.each([
    ["/camus help", /\/camus-loop.*\/camus dismiss F2 REASON/s],
    ["/camus status", /has not worked here yet/],
    ["/camus accept", /changed nothing\. Camus has no run here/],
    ["/camus --rounds 11", /`--rounds` takes a whole number from 1 to 10/],
    ["/camus --skip-plan", /--policy autonomous/],
    ["/camus retry failed uploads", /could be the command `retry` or a task/],
  ])("%s is answered, and starts nothing", async (text, answer) => {
    const { say, lastSaid } = await onIssue(stage);
    expect(await say(text)).toBeUndefined();
    expect(lastSaid()).toMatch(answer);
  });
});
