// After a push in mid-run, or in a later run, the branch already holds what agents wrote.
import { describe, expect, it } from "vitest";
import { finding, fixed, implemented, reviewed } from "../support/models/index.js";
import { GREEN, greeting, held } from "../support/pulls.js";
import { PROJECT } from "../support/stage.js";
import { onIssue, onPull, START } from "../support/thread.js";
import { useStage } from "../support/use-stage.js";

const stage = useStage();
const FAULTY = reviewed({ findings: [finding()] });
const WEAKENED = { "check.sh": "exit 0\n" };
const RESTORED = { "check.sh": PROJECT["check.sh"] as string };

/** Pushes as a maintainer while a model's turn is held, and lets that turn go on. */
async function pushDuring(turn: ReturnType<typeof held>, repo, files: Record<string, string>) {
  await turn.reached;
  await repo.commit((await stage.until(() => repo.pulls()[0])).branch, files);
  await stage.until(async () => (await stage.runs(repo)).at(-1).movedHead);
  turn.release();
}

async function loop({ repo, outcome }, options = "") {
  repo.pulls()[0].comment(`/camus-loop ${options}`);
  return outcome();
}

describe.concurrent("the tamper guard", () => {
  it("takes an undoing in a later run for what it is", async () => {
    const thread = await onIssue(stage, { implement: implemented(WEAKENED), fix: fixed(RESTORED) });
    await thread.say(`${START} --rounds 1`);
    await thread.say("/camus cancel");
    expect(await loop(thread)).toBe("done");
    expect(thread.checks()).toEqual(GREEN);
  });

  it("sees a weakening come back after a maintainer's push and an undoing", async () => {
    const undoing = held(fixed({ ...RESTORED, ...greeting("BROKEN") }));
    const roles = { implement: implemented(WEAKENED), fix: [undoing.turn, fixed(WEAKENED)] };
    const { repo, issue, outcome, checks } = await onIssue(stage, roles);
    issue.comment(`${START} --rounds 4`);
    await pushDuring(undoing, repo, { "note.txt": "\n" });
    expect(await outcome()).toBe("needs_decision: oscillating");
    expect(checks()["Camus verify"]).toBe("failure");
  });

  it("looks at what a run without checks wrote, and is content once that is undone", async () => {
    const implement = implemented({ ...WEAKENED, ...greeting("Yo") });
    const thread = await onIssue(stage, { implement, fix: fixed(RESTORED) });
    expect(await thread.say(`${START} --verify none`)).toBe("done");
    await thread.repo.commit("camus/issue-1", { "note.txt": "\n" });
    await thread.outcome();
    expect(await loop(thread, "--rounds 1")).toBe("needs_decision: verification_changed");
    expect(await thread.say("/camus refine")).toBe("done");
  });

  it("does not take the loss of a maintainer's stricter check for an undoing", async () => {
    const thread = await onIssue(stage, { implement: implemented(WEAKENED), fix: fixed(RESTORED) });
    await thread.say(`${START} --rounds 1`);
    await thread.repo.commit("camus/issue-1", { "check.sh": `${RESTORED["check.sh"]}test -f docs.md\n` });
    await thread.outcome();
    expect(await loop(thread)).toBe("needs_decision: verification_changed");
  });

  it("leaves alone what a maintainer has accepted or written", async () => {
    const thread = await onIssue(stage, { implement: implemented(WEAKENED) });
    await thread.say(`${START} --rounds 1`);
    expect(await thread.say("/camus accept")).toBe("done");
    await thread.repo.commit("camus/issue-1", { "check.sh": "true\nexit 0\n" });
    await thread.outcome();
    expect(await loop(thread, "--rounds 1")).toBe("done");
  });
});

describe.concurrent("a maintainer's push in mid-run", () => {
  it("leaves the proof of the tests that were published before it", async () => {
    const fixing = held(fixed({ "fix.txt": "\n" }));
    const suite = (body: string) => `import test from "node:test";\n${body}\n`;
    const added = suite(
      `import { greet } from "../index.js";\ntest("yo", () => { if (greet("a") !== "Yo, a") throw 1; });`,
    );
    const roles = {
      implement: implemented({ ...greeting("Yo"), "test/yo.test.js": added }),
      review: [FAULTY, reviewed()],
      fix: fixing.turn,
    };
    const { repo, issue } = await onIssue(stage, roles, {
      "package.json": '{ "type": "module" }',
      "test/old.test.js": suite('test("old", () => {});'),
      ".github/camus.yml": "verify: node --test\nsetup: 'true'\n",
    });
    issue.comment(START);
    await pushDuring(fixing, repo, { "note.txt": "\n" });
    expect((await stage.idle(repo)).proof).toEqual({ outcome: "fail_on_base", tests: ["test/yo.test.js"] });
  });

  it("keeps what an interrupted turn had written", async () => {
    const failing = held({ write: { "first.txt": "\n" }, fault: 400 });
    const roles = { implement: [failing.turn, implemented({ "second.txt": "\n" })] };
    const { repo, pull, outcome } = await onPull(stage, greeting("Hi"), roles);
    pull.comment("/camus Add both files");
    await pushDuring(failing, repo, { "note.txt": "\n" });
    expect(await outcome()).toBe("done");
    expect(await pull.files()).toEqual(["first.txt", "index.js", "note.txt", "second.txt"]);
  });

  it("brings no commit that is held for a P0 into a comment", async () => {
    const fixing = held(fixed({}, [{ finding: "F1", status: "disputed" }]));
    const review = reviewed({ findings: [finding({ priority: 0 })] });
    const roles = { implement: implemented(greeting("hunter2")), review, fix: fixing.turn };
    const { repo, pull, outcome, posted, lastSaid } = await onPull(stage, greeting("Hi"), roles);
    pull.comment("/camus Reword it");
    await pushDuring(fixing, repo, greeting("Theirs"));
    expect(await outcome()).toBe("needs_decision: conflict");
    expect(lastSaid()).toContain("no patch is offered");
    expect(posted().join()).not.toContain("hunter2");
  });
});

it.concurrent("knows its own push after the pull request could not be opened, and reviews nothing twice", async () => {
  const fixing = held(fixed(greeting("Hey")));
  const turns = { implement: implemented(greeting("Yo")), review: [FAULTY, reviewed()], fix: fixing.turn };
  const { repo, issue, outcome, roles, checks } = await onIssue(stage, turns);
  const outage = stage.github.fault({ repo, route: "POST /repos/{owner}/{repo}/pulls", status: 502, times: Infinity });
  issue.comment(START);
  await stage.until(() => repo.branches().includes("camus/issue-1"));
  fixing.release();
  await stage.until(async () => (await repo.log("main..camus/issue-1")).length === 2);
  outage.clear();
  expect(await outcome()).toBe("done");
  expect([roles(), checks()]).toEqual(["implement review fix review", GREEN]);
  expect((await stage.idle(repo)).replays).toBe(0);
});
