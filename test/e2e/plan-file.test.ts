import { describe, expect, it } from "vitest";
import { adds, conclusions, GREEN, lastSaid, statesOn, subjects } from "../support/features.js";
import { finding, fixed, implemented, reviewed } from "../support/models/index.js";
import { useStage } from "../support/use-stage.js";

const stage = useStage();

describe.concurrent("/camus --plan", () => {
  it("makes a commit for each task, then loops once over the whole diff", async () => {
    const plan =
      "\uFEFF# Fruit\r\n\r\nKeep every name in lower case.\r\n\r\n## Task 1: Add apple\r\n\r\nA red one.\r\n\r\n## Task 2: Add nothing\r\n\r\n## Task 3: Add pear\r\n";
    const { repo, issue, script } = await stage.issue(
      {
        implement: [adds("apple"), implemented({}), adds("pear")],
        review: [reviewed({ findings: [finding({ code_location: "apple.txt:1" })] }), reviewed()],
        fix: fixed({ "apple.txt": "red apple\n" }),
      },
      { "docs/plans/fruit.md": plan },
    );
    issue.comment("/camus --plan ./docs/plans/fruit.md");

    expect(await stage.idle(repo)).toMatchObject({ kind: "plan_file", status: "done" });
    expect(script.calls.map(({ role }) => role)).toEqual([
      "implement",
      "implement",
      "implement",
      "review",
      "fix",
      "review",
    ]);
    expect(script.calls[0]!.prompt).toContain("A red one.");
    for (const call of [script.calls[0]!, script.calls[3]!]) expect(call.prompt).toContain("docs/plans/fruit.md");
    expect(script.calls[3]!.prompt).toMatch(/\+apple.*\+pear/s);
    const [pull] = repo.pulls();
    expect(await subjects(repo, pull!.branch)).toEqual([
      expect.stringContaining("apple"),
      expect.stringContaining("pear"),
      expect.stringContaining("F1"),
    ]);
    expect(statesOn(issue)).toEqual(["✅ Committed", "Changed nothing", "✅ Committed"]);
    expect(conclusions(repo, pull!.head)).toEqual(GREEN);
  });

  it("takes the only plan in the usual places, and skips what is ticked or was done before", async () => {
    const files = {
      "plans/README.md": "- Not a plan\n",
      "plans/fruit.md": "* [x] Add apple\n* [ ] Add pear\n",
      "more.md": "1. Add pear\n2. Add fig\n",
    };
    const { repo, issue, script } = await stage.issue({ implement: [adds("pear"), adds("fig")] }, files);
    issue.comment("/camus --plan");
    expect(await stage.idle(repo)).toMatchObject({ status: "done" });
    issue.comment("/camus --plan more.md");

    expect(await stage.idle(repo)).toMatchObject({ kind: "plan_file", status: "done" });
    const asked = script.callsOf("implement").map(({ prompt }) => /Task \d: .*/.exec(prompt)![0]);
    expect(asked).toEqual(["Task 2: Add pear", "Task 2: Add fig"]);
    expect(repo.pulls()).toMatchObject([{ body: expect.stringMatching(/Adds pear.*Adds fig/s) }]);
  });

  it.each([
    ["no plan", "", {}, "There is no PLAN.md"],
    ["two plans", "", { "PLAN.md": "- One\n", "plans/b.md": "- Two\n" }, "PLAN.md, plans/b.md"],
    ["a missing file", "gone.md", {}, "There is no file gone.md"],
    ["a folder", "plans", { "plans/b.md": "- Two\n" }, "There is no file plans"],
    ["a file without tasks", "PLAN.md", { "PLAN.md": "Some thoughts.\n" }, "PLAN.md lists no tasks"],
    ["an empty file", "PLAN.md", { "PLAN.md": "" }, "PLAN.md lists no tasks"],
  ])("starts nothing for %s", async (_, path, files, cause) => {
    const { repo, issue, script } = await stage.issue({}, files);
    issue.comment(`/camus --plan ${path}`);

    expect(await stage.idle(repo)).toBeUndefined();
    expect(lastSaid(issue)).toContain(cause);
    expect(script.calls).toEqual([]);
  });

  it("does a task after those that it depends on", async () => {
    const files = { "PLAN.md": "1. Add apple (depends on: 2)\n2. Add pear (depends on: none)\n" };
    const { repo, issue, script } = await stage.issue({ implement: [adds("pear"), adds("apple")] }, files);
    issue.comment("/camus --plan");

    await stage.idle(repo);
    const asked = script.callsOf("implement").map(({ prompt }) => /Task \d: .*/.exec(prompt)![0]);
    expect(asked).toEqual(["Task 2: Add pear", "Task 1: Add apple"]);
  });
});
