import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { finding, fixed, implemented, planned, reviewed } from "../support/models/index.js";
import { configured, GREEN, greeting, onIssue, onPull, START } from "../support/thread.js";
import { useStage } from "../support/use-stage.js";

const stage = useStage();
const implement = implemented(greeting("Good day"));
const about = (title: string, priority = 1) => reviewed({ findings: [finding({ title, priority })] });
const anyFix = ({ index }) => fixed(greeting(`Hello ${index}`));
const ranks = ({ calls }) =>
  calls.map(({ vendor, model, effort }) => (vendor === "claude" ? model.split("-")[1] : effort)).join(" ");

describe.concurrent("the choice of model and effort", () => {
  it("starts low for a trivial task, and rises from round 2", async () => {
    const { say, script } = await onIssue(stage, {
      plan: planned({ tier: "trivial" }),
      implement,
      review: [about("One"), about("Two"), reviewed()],
      fix: anyFix,
    });
    expect(await say("/camus")).toBe("done");
    expect(ranks(script)).toBe("opus sonnet medium sonnet high opus high");
  });

  it("goes to the top after a P0, whose commit is folded into its fix and never reaches GitHub", async () => {
    const { repo, say, script, head } = await onIssue(stage, {
      plan: planned({ tier: "trivial" }),
      implement,
      review: [about("The name is run as code", 0), reviewed()],
      fix: anyFix,
    });
    expect(await say("/camus")).toBe("done");
    expect(ranks(script)).toBe("opus sonnet medium opus xhigh");
    expect(await repo.log(`main..${head()}`)).toHaveLength(1);
    const held = (await stage.idle(repo)).rounds[0].commit.sha;
    await expect(repo.git("cat-file", "-e", held)).rejects.toThrow();
  });

  it("is high at once for a complex task", async () => {
    const { say, script } = await onIssue(stage, { plan: planned({ tier: "complex" }), implement });
    expect(await say("/camus-loop")).toBe("done");
    expect(ranks(script)).toBe("opus opus high");
  });

  it("holds where it is pinned, even after a P0", async () => {
    const { say, script } = await onPull(
      stage,
      greeting("Yo"),
      { review: [about("The name is run as code", 0), reviewed()], fix: anyFix },
      configured("maker: { model: opus }", "reviewer: { effort: high }"),
    );
    expect(await say("/camus-loop --model haiku --effort low --reviewer-model gpt-5.4")).toBe("done");
    expect(script.callsOf("review").map(({ model }) => model)).toEqual(["gpt-5.4", "gpt-5.4"]);
    expect(ranks(script)).toBe("low haiku low");
  });
});

describe.concurrent("the fixer's reply", () => {
  it("is corrected once for its form and once for what it leaves out, and its edits are kept", async () => {
    const { repo, say, script, head, roles } = await onPull(stage, greeting("Yo"), {
      review: [about("One"), reviewed()],
      fix: [
        { write: greeting("Hi"), reply: "All done!" },
        fixed({}, [{ finding: "F1", status: "disputed", notes: " " }]),
        fixed({}, [{ finding: "f1" }]),
      ],
    });
    expect(await say("/camus-loop")).toBe("done");
    expect(roles()).toBe("review fix fix fix review");
    expect(script.callsOf("fix")[2]).toMatchObject({
      resumed: true,
      prompt: expect.stringContaining("F1 needs a reason"),
    });
    expect(await repo.file(head(), "index.js")).toContain("Hi");
  });

  it("closes nothing by a dispute, until the next review withdraws the finding on the same commit", async () => {
    const { repo, say, roles, checks, head, posted } = await onPull(stage, greeting("Yo"), {
      review: [about("One"), reviewed({ rulings: [{ finding: "F1", status: "withdrawn" }] })],
      fix: fixed({}, [{ finding: "F1", status: "disputed", notes: "Every caller passes a name." }]),
    });
    const theirs = head();
    expect(await say("/camus-loop")).toBe("done");
    expect([roles(), head(), checks()]).toEqual(["review fix review", theirs, GREEN]);
    expect(posted()[0]).toContain("withdrawn in round 2; Claude disputed it");
    expect(repo.pulls()[0].threads()).toMatchObject([{ isResolved: true }]);
  });
});

describe.concurrent("the maker", () => {
  it("loses nothing by committing against its orders, or by an outage in mid-turn", async () => {
    const commit = "git add -A && git -c user.name=A -c user.email=a@example.com commit -m Mine";
    const { repo, say, head, roles } = await onIssue(stage, {
      implement: [
        { ...implement, fault: "cut" },
        { ...implemented({ "notes.md": "Notes\n" }, { summary: "Greet politely" }), run: [commit] },
      ],
    });
    expect(await say(START)).toBe("done");
    expect(roles()).toBe("implement implement review");
    expect(await repo.log(`main..${head()}`)).toMatchObject([{ message: expect.stringMatching(/^Greet politely/) }]);
    expect(await repo.file(head(), "index.js")).toContain("Good day");
    expect(await repo.file(head(), "notes.md")).toBe("Notes\n");
  });
});

describe.concurrent("a session", () => {
  it("of the reviewer is resumed if asked, and each model starts afresh with the ledger once its own is gone", async () => {
    const forget = async () => {
      const [{ id }] = await stage.runs(repo);
      for (const name of ["maker", "reviewer-1"]) rmSync(join(stage.dataDir, "runs", id, name), { recursive: true });
    };
    const { repo, mark, say, script, checks } = await onIssue(
      stage,
      { implement, review: [about("First flaw"), about("Second flaw"), reviewed()], fix: anyFix },
      configured("reviewer: { session: resume }"),
    );
    expect(await say(`${START} --rounds 2`)).toBe("needs_decision: round_cap");
    await forget();
    expect(await say("/camus refine")).toBe("done");

    expect(script.callsOf("review").map(({ resumed }) => resumed)).toEqual([false, true, false]);
    expect(script.callsOf("fix").map(({ resumed }) => resumed)).toEqual([true, false]);
    for (const { prompt } of script.calls.slice(-2)) {
      for (const words of [mark, "First flaw", "Second flaw"]) expect(prompt).toContain(words);
    }
    expect(checks()).toEqual(GREEN);
  });
});

describe.concurrent("a reviewer that gives no review", () => {
  const malformed = reviewed({ findings: [finding(), finding({ code_location: "somewhere" })] });
  const baseless = reviewed({ overall_correctness: "patch is incorrect" });

  it("is tried three times and ends infra_error, with no fix and no green, until a retry", async () => {
    const { repo, say, lastSaid, roles, checks } = await onIssue(stage, {
      implement,
      review: [{ fault: "empty" }, { reply: "Looks good to me!" }, { fault: 401 }, reviewed()],
    });
    expect(await say(START)).toBe("failed: infra_error");
    expect(roles()).toBe("implement review review review");
    expect(lastSaid()).toMatch(/rejected the API key.*OPENAI.{1,2}API.{1,2}KEY.*`\/camus retry`/s);
    expect(lastSaid()).not.toContain(stage.env.OPENAI_API_KEY);
    expect([repo.branches(), repo.checks()]).toEqual([["main"], []]);

    expect(await say("/camus retry")).toBe("done");
    expect((await stage.idle(repo)).rounds).toHaveLength(1);
    expect(checks()).toEqual(GREEN);
  });

  it("is not believed with a malformed finding, a baseless verdict or another model", async () => {
    const { say, roles, checks } = await onPull(stage, greeting("Yo"), {
      review: [malformed, baseless, { ...reviewed(), servedBy: "gpt-4o-mini" }],
    });
    expect(await say("/camus-loop")).toBe("failed: infra_error");
    expect(roles()).toBe("review review review");
    expect(checks()["Camus review"]).toBe("action_required");
  });

  it("closes nothing by silence, and uses no round by a reply that breaks off or a blind reading", async () => {
    const { say, roles } = await onPull(stage, greeting("Yo"), {
      review: [
        { fault: "cut" },
        { ...reviewed(), run: ["ls"], workdir: "/missing" },
        about("One"),
        reviewed({ rulings: [] }),
        reviewed(),
      ],
      fix: anyFix,
    });
    expect(await say("/camus-loop --rounds 2")).toBe("done");
    expect(roles()).toBe("review review review fix review review");
  });
});
