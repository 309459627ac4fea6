import { describe, expect, it } from "vitest";
import { finding, fixed, implemented, reviewed } from "../support/models/index.js";
import { GREEN, greeting, held, lastComment, REVIEW, states, unfinished } from "../support/pulls.js";
import { useStage } from "../support/use-stage.js";

const stage = useStage();
const CHANGE = greeting("Hi");
const MENDED = greeting("Hey");
const FAULTY = reviewed({ findings: [finding()] });

/** A loop whose fixer is at work, and waits to be released. */
async function whileFixing(review = [FAULTY, reviewed()]) {
  const fix = held(fixed(MENDED));
  const made = await stage.pull(CHANGE, { review, fix: fix.turn });
  made.pull.comment("/camus-loop");
  await fix.reached;
  made.pull.ready();
  return { ...made, fix, start: made.pull.head };
}

/** A stranger's pull request, from a branch that has the name of the default branch. */
async function fromFork(roles, options = {}) {
  const made = await stage.project(roles);
  const fork = await made.repo.fork();
  await fork.commit("main", CHANGE);
  return { ...made, fork, pull: await made.repo.openPull({ head: "main", fork, body: made.mark, ...options }) };
}

describe.concurrent("a branch that changes under a loop", () => {
  it("replays the fix onto a force-push, and brings back nothing that was removed", async () => {
    const { repo, pull, fix, script } = await whileFixing();
    const theirs = await repo.commit("topic", { ...CHANGE, "notes.txt": "Mine\n" }, { from: "main", force: true });
    fix.release();
    expect(await stage.idle(repo)).toMatchObject({ kind: "pr_loop", status: "done" });
    expect(await repo.log("main..topic")).toMatchObject([{ parents: [theirs] }, { sha: theirs }]);
    expect(await repo.file("topic", "index.js")).toBe(MENDED["index.js"]);
    expect(script.callsOf("fix")).toHaveLength(1);
    expect(script.calls.at(-1)!.prompt).toContain("+Mine");
    expect(states(repo, pull.head)).toEqual(GREEN);
    expect(unfinished(repo)).toEqual([]);
  });

  it("keeps a change that was being written during a push, and signs it on top of that", async () => {
    const implement = held(implemented(MENDED));
    const { repo, pull, script } = await stage.pull(CHANGE, { implement: implement.turn });
    repo.addRuleset({ branches: ["main"], rules: ["required_signatures"] });
    pull.comment("/camus be warmer");
    await implement.reached;
    const theirs = await repo.commit("topic", { "notes.txt": "Mine\n" });
    await stage.until(async () => (await stage.runs(repo))[0].movedHead);
    implement.release();
    expect(await stage.idle(repo)).toMatchObject({ status: "done" });
    expect((await repo.log("topic"))[0]).toMatchObject({ parents: [theirs], verified: true });
    expect(await repo.file("topic", "index.js")).toBe(MENDED["index.js"]);
    expect(script.calls.map(({ role }) => role)).toEqual(["implement", "review"]);
    expect(states(repo, pull.head)).toEqual(GREEN);
  });

  it("finds a push that it was not told of, keeps conflicting work, and blocks the new head", async () => {
    const { repo, pull, fix } = await whileFixing();
    await stage.github.settled();
    const deliveries = stage.github.holdDeliveries({ repo });
    const theirs = await repo.commit("topic", greeting("Ho"));
    fix.release();
    await stage.until(() => lastComment(pull).includes("conflicts with it in index.js"));
    await deliveries.release();
    expect(await stage.idle(repo)).toMatchObject({ kind: "pr_loop", stop: { reason: "conflict" } });
    expect(pull.head).toBe(theirs);
    expect(lastComment(pull)).toContain(`+${MENDED["index.js"]}`);
    expect(states(repo, theirs)[REVIEW]).toBe("action_required");
    expect(unfinished(repo)).toEqual([]);

    pull.comment("/camus cancel");
    expect(await stage.idle(repo)).toMatchObject({ kind: "gate", status: "done", head: theirs });
  });

  it("follows two pushes, stops at the third, and goes on when asked", async () => {
    const turns = [held(reviewed()), held(reviewed()), held(reviewed())];
    const { repo, pull } = await stage.pull(CHANGE, { review: [...turns.map(({ turn }) => turn), reviewed()] });
    pull.comment("/camus-loop");
    for (const [index, { reached }] of turns.entries()) {
      await reached;
      await repo.commit("topic", { [`${index}.txt`]: "More\n" });
    }
    expect(await stage.idle(repo)).toMatchObject({ stop: { reason: "conflict" } });
    expect(unfinished(repo)).toEqual([]);

    repo.press(repo.check(pull.head, REVIEW)!, "retry");
    expect(await stage.idle(repo)).toMatchObject({ kind: "pr_loop", status: "done" });
    expect(states(repo, pull.head)).toEqual(GREEN);
  });

  it("notices a branch that is reset to where it began", async () => {
    const { repo, pull, script } = await stage.pull(CHANGE);
    const second = held(fixed(greeting("Ho")));
    script.roles.review = [FAULTY, reviewed(), FAULTY];
    script.roles.fix = [fixed(greeting("BROKEN")), second.turn];
    const start = pull.head;
    pull.comment("/camus-loop");
    await second.reached;
    await stage.until(async () => (await stage.runs(repo))[0].published !== start);
    await repo.git("update-ref", "refs/heads/topic", start);
    await stage.until(async () => (await stage.runs(repo))[0].movedHead);
    second.release();
    expect(await stage.idle(repo)).toMatchObject({ stop: { reason: "conflict" } });
    expect(script.callsOf("review")).toHaveLength(2);
    expect([pull.head, states(repo, start)[REVIEW]]).toEqual([start, "failure"]);
  });

  it("takes back a pass when the base changes under a paused loop", async () => {
    const review = held(reviewed());
    const { repo, mark, script } = await stage.project({ review: [review.turn, reviewed()] });
    await repo.commit("stack", { "risky.js": "risk();\n" });
    await repo.commit("topic", CHANGE, { from: "stack" });
    const pull = await repo.openPull({ head: "topic", base: "stack", body: mark, draft: true });
    pull.comment("/camus-loop");
    await review.reached;
    pull.comment("/camus pause");
    await stage.until(async () => (await stage.runs(repo))[0].pauseAsked);
    review.release();
    await stage.idle(repo);
    expect(states(repo, pull.head)[REVIEW]).toBe("success");

    await pull.setBase("main");
    await stage.idle(repo);
    expect(states(repo, pull.head)[REVIEW]).toBe("action_required");
    pull.comment("/camus resume");
    await stage.idle(repo);
    expect(script.calls[1].prompt).toContain("+risk();");
    expect(states(repo, pull.head)).toEqual(GREEN);
  });

  it.each(["close", "merge"] as const)("ends at once on a %s, and takes no further command", async (action) => {
    const { repo, pull, start } = await whileFixing();
    await pull[action]();
    expect(await stage.idle(repo)).toMatchObject({ status: "cancelled" });
    pull.comment("/camus-loop");
    await stage.idle(repo);
    expect(lastComment(pull)).toContain("This pull request is closed");
    expect(repo.head("topic")).toBe(start);
    expect(unfinished(repo)).toEqual([]);
  });

  it("reviews a pull request that conflicts with its base by its own diff", async () => {
    const { repo, pull, script } = await stage.pull(CHANGE);
    await repo.commit("main", greeting("Elsewhere"));
    pull.comment("/camus-loop");
    await stage.idle(repo);
    expect(script.calls[0].prompt).not.toContain("Elsewhere");
    expect(states(repo, pull.head)).toEqual(GREEN);
  });
});

describe.concurrent("a stranger's fork", () => {
  it("waits for a maintainer at each push, and is fixed on its own branch", async () => {
    const { repo, fork, pull, script } = await fromFork({ review: [FAULTY, reviewed()], fix: fixed(MENDED) });
    const trunk = repo.head();
    await stage.idle(repo);
    repo.rerun(repo.check(pull.head, REVIEW)!, "stranger");
    pull.comment("/camus review", "stranger");
    await stage.idle(repo);
    expect(states(repo, pull.head)).toEqual({ [REVIEW]: "action_required" });
    expect(script.calls).toEqual([]);

    repo.rerun(repo.check(pull.head, REVIEW)!);
    await stage.idle(repo);
    expect(states(repo, pull.head)).toEqual({ [REVIEW]: "failure" });

    pull.comment("/camus-loop");
    await stage.idle(repo);
    expect(await fork.file("main", "index.js")).toBe(MENDED["index.js"]);
    expect(states(repo, pull.head)).toEqual(GREEN);
    expect([repo.branches(), repo.head()]).toEqual([["main"], trunk]);

    await fork.commit("main", greeting("Ho"));
    await stage.idle(repo);
    expect(states(repo, pull.head)).toEqual({ [REVIEW]: "action_required" });
    expect(script.calls).toHaveLength(3);
  });

  it("gets suggestions and a patch where it allows no edits, and stays blocked", async () => {
    const review = [reviewed({ findings: [finding({ suggestion: "mended();" })] }), reviewed()];
    const fix = held(fixed(MENDED));
    const { repo, pull } = await fromFork({ review, fix: fix.turn }, { maintainerCanModify: false });
    const start = pull.head;
    pull.comment("/camus-loop");
    await stage.until(() => lastComment(pull).includes("does not allow edits by maintainers"));
    fix.release();
    expect(await stage.idle(repo)).toMatchObject({ status: "failed", stop: { reason: "push_refused" } });
    expect(lastComment(pull)).toContain(`+${MENDED["index.js"]}`);
    expect(pull.threads()).toMatchObject([
      { isResolved: false, comments: [{ body: expect.stringContaining("```suggestion") }] },
    ]);
    expect([pull.head, states(repo, start)[REVIEW], repo.branches()]).toEqual([start, "failure", ["main"]]);

    pull.comment("/camus override the author will mend it later");
    await stage.idle(repo);
    expect(lastComment(pull)).toContain("cancel it");
  });

  it("gets a patch once it is deleted", async () => {
    const implement = held(implemented(MENDED));
    const { repo, fork, pull } = await fromFork({ implement: implement.turn });
    pull.comment("/camus be warmer");
    await implement.reached;
    fork.delete();
    implement.release();
    expect(await stage.idle(repo)).toMatchObject({ status: "failed", stop: { reason: "push_refused" } });
    expect(lastComment(pull)).toMatch(/The fork was deleted[\s\S]*\+export const greet/);
  });

  it("is not worked on if its author pushes after the command", async () => {
    const first = held(reviewed());
    const { repo, fork, pull, script } = await fromFork({ review: [first.turn, reviewed()] });
    await stage.idle(repo);
    const pushAfter = async (command: string, word: string) => {
      const deliveries = stage.github.holdDeliveries({ repo });
      pull.comment(command);
      stage.github.advance(1_000);
      await fork.commit("main", greeting(word));
      await deliveries.release("reversed");
      await stage.idle(repo);
    };
    await pushAfter("/camus-loop", "Unseen");
    expect(lastComment(pull)).toContain("has pushed since your comment");
    expect(script.calls).toEqual([]);

    pull.comment("/camus-loop");
    await first.reached;
    await fork.commit("main", greeting("Later"));
    expect(await stage.idle(repo)).toMatchObject({ stop: { reason: "conflict" } });
    expect(lastComment(pull)).toContain("without write access has pushed");
    expect(states(repo, pull.head)[REVIEW]).toBe("action_required");
    expect(script.calls).toHaveLength(1);

    pull.comment("/camus retry");
    await stage.idle(repo);
    expect(script.calls[1].prompt).toContain("Later");
    expect(states(repo, pull.head)).toEqual(GREEN);
  });

  it("is not retried on a push that came after the word to retry", async () => {
    const first = held(reviewed());
    const { repo, fork, pull, script } = await fromFork({ review: [first.turn, reviewed()] }, { draft: true });
    pull.comment("/camus-loop");
    await first.reached;
    await fork.commit("main", greeting("Seen"));
    await stage.idle(repo);
    const deliveries = stage.github.holdDeliveries({ repo });
    pull.comment("/camus retry");
    stage.github.advance(1_000);
    await fork.commit("main", greeting("Unseen"));
    await deliveries.release();
    await stage.idle(repo);
    expect(script.calls.map(({ prompt }) => prompt).join()).not.toMatch(/Seen|Unseen/);
    expect(states(repo, pull.head)[REVIEW]).not.toBe("success");
  });
});
