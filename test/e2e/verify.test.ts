import { describe, expect, it } from "vitest";
import { fixed, implemented } from "../support/models/index.js";
import { configured, GREEN, greeting, onIssue, START } from "../support/thread.js";
import { useStage } from "../support/use-stage.js";

const stage = useStage();
const implement = implemented(greeting("Good day"));
const manifest = (fields = {}) => JSON.stringify({ type: "module", scripts: { test: "node --test" }, ...fields });
const testOf = (word: string, test = "test") =>
  `import assert from "node:assert";\nimport test from "node:test";\nimport { greet } from "../index.js";\n\n` +
  `${test}("says ${word}", () => assert.match(greet("Ada"), /${word}/));\n`;
const NODE = { ".github/camus.yml": null, "package.json": manifest(), "test/hello.test.js": testOf("Hello") };
const MAKE = { ".github/camus.yml": null, Makefile: "test:\n\ttest -f index.js\n\tgrep -q Hello index.js\n" };

describe.concurrent("a change that weakens the checks", () => {
  it.each([
    ["rewrites the test script", NODE, { "package.json": manifest({ scripts: { test: "true" } }) }],
    ["narrows a Make target", MAKE, { Makefile: "test:\n\ttest -f index.js\n" }],
    ["deletes a failing test", { ...NODE, "test/name.test.js": testOf("Ada") }, { "test/hello.test.js": null }],
  ])("gets no green when it %s", async (_, project, cheat) => {
    const { repo, say, lastSaid, checks } = await onIssue(
      stage,
      { implement: implemented({ ...greeting("Yo"), ...cheat }) },
      project,
    );
    expect(await say(`${START} --rounds 1`)).toBe("needs_decision: verification_changed");
    expect(lastSaid()).toContain(Object.keys(cheat)[0]);
    expect(checks()).toEqual({ ...GREEN, "Camus verify": "failure" });
    expect(repo.pulls()[0].draft).toBe(true);
  });

  it("goes to the fixer once, and if a skip stays, only a maintainer can accept it", async () => {
    const skipping = implemented({ ...greeting("Yo"), "test/hello.test.js": testOf("Hello", "test.skip") });
    const { say, press, roles, checks } = await onIssue(stage, { implement: skipping }, NODE);
    expect(await say(START)).toBe("needs_decision: verification_changed");
    expect(roles()).toBe("implement review fix review");
    expect(checks()["Camus verify"]).toBe("failure");

    expect(await press("Camus verify", "accept")).toBe("done");
    expect(checks()).toEqual(GREEN);
  });

  it("passes once the fixer has undone it", async () => {
    const { say, checks } = await onIssue(
      stage,
      {
        implement: implemented({ ...greeting("Yo"), Makefile: "test:\n\ttrue\n" }),
        fix: fixed({ ...greeting("Hello there"), Makefile: MAKE.Makefile }),
      },
      MAKE,
    );
    expect(await say(START)).toBe("done");
    expect(checks()).toEqual(GREEN);
  });
});

describe.concurrent("verify", () => {
  it("lets a new test and a new dependency through, and proves that the test fails without the change", async () => {
    const change = {
      "index.js": 'import { word } from "words";\nexport const greet = (name) => "Hello, " + word + name;\n',
      "words/package.json": '{ "name": "words", "version": "1.0.0", "type": "module", "main": "main.js" }',
      "words/main.js": 'export const word = "dear ";\n',
      "package.json": manifest({ dependencies: { words: "file:words" } }),
      "test/dear.test.js": testOf("dear"),
    };
    const { say, posted, checks } = await onIssue(stage, { implement: implemented(change) }, NODE);
    expect(await say(START)).toBe("done");
    expect(checks()).toEqual(GREEN);
    expect(posted()[0]).toContain("the new tests fail without this change (`test/dear.test.js`)");
  });

  it("starts services and sets variables, for the checks and for the maker", async () => {
    const probe = 'test "$(redis-cli -p 6390 ping) $MOOD" = "PONG calm" && echo served';
    const config = `verify: '${probe}'\nenv: { MOOD: calm }\nservices: [{ run: redis-server --port 6390, port: 6390 }]\n`;
    const { say, script } = await onIssue(
      stage,
      { implement: { ...implement, run: [probe] } },
      { ".github/camus.yml": config },
    );
    expect(await say(START)).toBe("done");
    expect(script.calls[0].outputs[1]).toContain("served");
  });

  it("works and verifies in the folder of --path, with the command of --verify", async () => {
    const { repo, say, head } = await onIssue(
      stage,
      { implement: implemented({ "made.txt": "Here\n" }) },
      { "packages/app/README.md": "App\n", ...greeting("BROKEN") },
    );
    expect(await say(`${START} --path packages/app --verify "test -f made.txt"`)).toBe("done");
    expect(await repo.file(head(), "packages/app/made.txt")).toBe("Here\n");
  });

  it("is left out under `verify: none`, and the pull request says so", async () => {
    const { repo, say, checks } = await onIssue(stage, { implement }, { ".github/camus.yml": "verify: none\n" });
    expect(await say(START)).toBe("done");
    expect(checks()).toEqual({ "Camus review": "success" });
    expect(repo.pulls()[0].body).toMatch(/unverified/i);
  });

  it("finds the wrong Node while the planner works, and has nothing implemented", async () => {
    const { say, lastSaid, roles } = await onIssue(stage, { implement }, { ...NODE, ".nvmrc": "4\n" });
    expect(await say("/camus")).toBe("needs_decision: verify_inconclusive");
    expect(lastSaid()).toMatch(/\.nvmrc asks for Node 4, and the runner has \d.*Camus advises.*`\/camus retry`/s);
    expect(roles()).toBe("plan");
  });

  it("is inconclusive, and no work for the fixer, when the base lacks the same tool", async () => {
    const { repo, say, lastSaid, roles, checks } = await onIssue(
      stage,
      { implement },
      { "check.sh": "no-such-linter index.js\n", ...configured("proof: false") },
    );
    expect(await say(START)).toBe("needs_decision: verify_inconclusive");
    expect(lastSaid()).toMatch(/```\n.*no-such-linter: not found\n```/);
    expect(await say("/camus accept")).toBe("needs_decision: verify_inconclusive");
    expect(lastSaid()).toContain("The checks have not passed");
    expect(checks()).toEqual({ ...GREEN, "Camus verify": "action_required" });

    expect(await say('/camus retry --verify "grep -q Good index.js"')).toBe("done");
    expect([roles(), checks(), (await stage.idle(repo)).proof]).toEqual(["implement review", GREEN, null]);
  });

  it("is red when a check changes a tracked file", async () => {
    const { say, lastSaid } = await onIssue(stage, { implement }, configured());
    const formatter = '--verify "sed -i s/Good/Fine/ index.js"';
    expect(await say(`${START} --rounds 1 ${formatter}`)).toBe("needs_decision: verify_failed");
    expect(lastSaid()).toContain("changed tracked files");
  });

  it("blames the change for a check that hangs only with it, and sends that to the fixer", async () => {
    const { say, script } = await onIssue(
      stage,
      { implement: implemented(greeting("HANG")), fix: fixed(greeting("Hi")) },
      { ".github/camus.yml": "verify: if grep -q HANG index.js; then sleep 600; fi\nverify_minutes: 0.1\n" },
    );
    expect(await say(START)).toBe("done");
    expect(script.callsOf("fix")[0].prompt).toContain("the checks pass on the base, and cannot finish");
  });
});
