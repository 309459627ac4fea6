import { describe, expect, it } from "vitest";
import { finding, reviewed } from "../support/models/index.js";
import { GREEN, greeting, held, lastComment, OPEN, REVIEW, states, unfinished } from "../support/pulls.js";
import { useStage } from "../support/use-stage.js";

const stage = useStage();
const CHANGE = greeting("Hi");
const FAULTY = reviewed({ findings: [finding()] });

describe.concurrent("the gate", () => {
  it("waits for a draft to be ready, and passes it without a word", async () => {
    const { repo, pull, script } = await stage.pull(CHANGE);
    await repo.commit("topic", greeting("Hey"));
    await stage.idle(repo);
    expect(repo.checks()).toEqual([]);

    pull.ready();
    await stage.idle(repo);
    expect(states(repo, pull.head)).toEqual({ [REVIEW]: "success" });
    expect([pull.comments(), pull.reviews()]).toEqual([[], []]);
    expect(script.calls).toMatchObject([{ role: "review", effort: "medium" }]);
  });

  it("annotates and suggests, counts what it cannot anchor, and resolves its thread after a fix", async () => {
    const findings = [
      finding({ suggestion: "export const greet = () => 1;" }),
      finding({ title: "The check misses it", code_location: "check.sh:1", priority: 2 }),
      finding({ title: "A vague name", priority: 3 }),
    ];
    const rulings = [{ finding: "F1" }, { finding: "F2", status: "open" as const }];
    const review = [reviewed({ findings }), reviewed({ rulings })];
    const { repo, pull, script } = await stage.pull(CHANGE, { review }, {}, OPEN);
    await stage.idle(repo);
    const first = repo.check(pull.head, REVIEW)!;
    expect(first).toMatchObject({ conclusion: "failure", output: { title: "2 blocking findings" } });
    expect(first.annotations.map(({ path }) => path)).toEqual(["index.js", "check.sh"]);
    expect(first.output.summary).toContain("1 nit, not blocking");
    expect(pull.threads()).toMatchObject([{ path: "index.js", line: 1, isResolved: false }]);
    expect(pull.threads()[0].comments[0].body).toContain("```suggestion\nexport const greet = () => 1;\n```");

    await repo.commit("topic", greeting("Hey"));
    await stage.idle(repo);
    expect(script.calls[1].prompt).toContain(`changed since the last review: git diff ${first.head_sha} HEAD`);
    expect(pull.threads()).toMatchObject([{ isResolved: true }]);
    expect(states(repo, pull.head)).toEqual({ [REVIEW]: "failure" });
    expect(repo.check(pull.head, REVIEW)!.output.summary).toContain("The check misses it");
    expect([pull.comments().length, pull.reviews().length]).toEqual([0, 1]);
  });

  it("keeps a dismissal across pushes, until the finding gets graver", async () => {
    const review = [FAULTY, FAULTY, reviewed({ findings: [finding({ priority: 0 })] })];
    const { repo, pull } = await stage.pull(CHANGE, { review }, {}, OPEN);
    await stage.idle(repo);
    pull.comment("/camus dismiss F1 not mine to judge", "stranger");
    await stage.idle(repo);
    expect(states(repo, pull.head)).toEqual({ [REVIEW]: "failure" });

    pull.comment("/camus dismiss F1 callers never pass that");
    await stage.idle(repo);
    expect(states(repo, pull.head)).toEqual({ [REVIEW]: "success" });

    await repo.commit("topic", greeting("Hey"));
    await stage.idle(repo);
    expect(states(repo, pull.head)).toEqual({ [REVIEW]: "success" });
    expect(repo.check(pull.head, REVIEW)!.output.summary).toContain("callers never pass that");
    expect(pull.threads()).toMatchObject([{ isResolved: true }]);

    await repo.commit("topic", greeting("Ho"));
    await stage.idle(repo);
    expect(states(repo, pull.head)).toEqual({ [REVIEW]: "failure" });
    expect(pull.threads()).toMatchObject([{ isResolved: false }]);
  });

  it("records an override, which survives a re-run but no new base or push", async () => {
    const { repo, pull } = await stage.pull(CHANGE, { review: FAULTY }, {}, OPEN);
    await stage.idle(repo);
    pull.comment("/camus override the release cannot wait");
    await stage.idle(repo);
    repo.rerun(repo.check(pull.head, REVIEW)!);
    await stage.idle(repo);
    expect(states(repo, pull.head)).toEqual({ [REVIEW]: "success" });
    expect(repo.check(pull.head, REVIEW)!.output.summary).toMatch(/maintainer.* overrode .*the release cannot wait/);

    await repo.git("branch", "release", "main");
    await pull.setBase("release");
    await stage.idle(repo);
    expect(states(repo, pull.head)).toEqual({ [REVIEW]: "failure" });

    pull.comment("/camus override here too");
    await stage.idle(repo);
    await repo.commit("topic", {});
    await stage.idle(repo);
    expect(states(repo, pull.head)).toEqual({ [REVIEW]: "failure" });
  });

  it("cannot be rerolled by re-running, asking, reopening or a new pull request", async () => {
    const { repo, pull, script, mark } = await stage.pull(CHANGE, { review: [FAULTY, reviewed()] }, {}, OPEN);
    await stage.idle(repo);
    const tries = [
      () => repo.rerun(repo.check(pull.head, REVIEW)!),
      () => repo.rerunAll(pull.head),
      () => pull.comment("/camus review"),
      () => pull.close(),
      () => pull.reopen(),
    ];
    for (const attempt of tries) {
      await attempt();
      await stage.idle(repo);
      expect(states(repo, pull.head)).toEqual({ [REVIEW]: "failure" });
    }
    await repo.commit("again", CHANGE);
    const other = await repo.openPull({ head: "again", body: mark });
    await stage.idle(repo);
    expect(states(repo, other.head)).toEqual({ [REVIEW]: "failure" });
    expect(script.calls).toHaveLength(1);
    expect(pull.threads()).toHaveLength(1);
  });

  it("reuses a verdict after a rebase, but not for other whitespace or another mode", async () => {
    const { repo, pull, script } = await stage.pull(CHANGE, {}, {}, OPEN);
    await stage.idle(repo);
    const source = pull.head;
    const rewrite = async (files) => {
      await repo.commit("topic", files, { from: "main", force: true });
      await stage.idle(repo);
      expect(states(repo, pull.head)).toEqual({ [REVIEW]: "success" });
      return script.calls.length;
    };
    await repo.commit("main", { "other.txt": "News\n" });

    expect(await rewrite(CHANGE)).toBe(1);
    expect(repo.check(pull.head, REVIEW)!.output.summary).toMatch(new RegExp(`reused from .?${source.slice(0, 7)}`));
    expect(await rewrite({ "index.js": ` ${CHANGE["index.js"]}` })).toBe(2);
    expect(await rewrite({ "index.js": { content: CHANGE["index.js"], mode: "100755" } })).toBe(3);
  });

  it("leaves one finished review after ten quick pushes", async () => {
    const never = held(reviewed());
    const review = ({ prompt }) => (prompt.includes("Push 10") ? reviewed() : never.turn());
    const { repo, pull } = await stage.pull(CHANGE, { review }, {}, OPEN);
    await never.reached;
    for (let push = 1; push <= 10; push++) await repo.commit("topic", greeting(`Push ${push}`));
    await stage.idle(repo);

    const finished = repo.checks().filter(({ conclusion }) => conclusion !== "cancelled");
    expect(finished).toMatchObject([{ head_sha: pull.head, conclusion: "success" }]);
    expect(unfinished(repo)).toEqual([]);
    expect((await stage.runs(repo)).filter(({ status }) => status !== "cancelled")).toHaveLength(1);
  });

  it("is green on a commit that heads two pull requests only when both pass", async () => {
    const { repo, mark, script } = await stage.project();
    const slow = held(reviewed({ findings: [finding({ code_location: "risky.js:1" })] }));
    script.roles.review = ({ prompt }) => (prompt.includes("+risk") ? slow.turn() : reviewed());
    await repo.commit("stack", { "risky.js": "risk();\n" });
    const head = await repo.commit("topic", CHANGE, { from: "stack" });
    const whole = await repo.openPull({ head: "topic", body: mark });
    await slow.reached;
    await repo.openPull({ head: "topic", base: "stack", body: mark });
    await stage.until(() => repo.check(head, REVIEW)?.output.title === "Waiting for #1 to pass");
    slow.release();
    await stage.idle(repo);
    // One says that it fails and the other that it waits, and either may be written last.
    expect(states(repo, head)[REVIEW]).toMatch(/^(failure|action_required)$/);
    expect(repo.checks(head, { all: true }).map(({ conclusion }) => conclusion)).not.toContain("success");

    whole.comment("/camus dismiss F1 it is meant");
    await stage.idle(repo);
    repo.rerun(repo.check(head, REVIEW)!);
    await stage.idle(repo);
    expect(states(repo, head)).toEqual({ [REVIEW]: "success" });
    expect(unfinished(repo)).toEqual([]);
  });

  it("blocks while the reviewer gives no verdict, says why, and tries again by itself", async () => {
    const prose = { reply: "Looks good to me." };
    const recovered = held(reviewed());
    const review = [{ fault: "no_credit" as const }, prose, prose, recovered.turn];
    const { repo, pull } = await stage.pull(CHANGE, { review }, {}, OPEN);
    const blocked = await stage.until(() => repo.checks(pull.head, { all: true }).find((run) => run.conclusion));
    expect(blocked.conclusion).toBe("action_required");
    expect(blocked.output.summary).toMatch(/no valid review[\s\S]*tries again by itself/);

    recovered.release();
    await stage.until(() => repo.check(pull.head, REVIEW)?.conclusion === "success");
    expect(pull.comments()).toEqual([]);
  });

  it("blocks on a bad configuration, and reviews on a re-run once it is corrected", async () => {
    const { repo, pull, script } = await stage.pull(CHANGE, {}, { ".github/camus.yml": "rounds: 2\ngaet: {}\n" }, OPEN);
    await stage.idle(repo);
    const blocked = repo.check(pull.head, REVIEW)!;
    expect(blocked.conclusion).toBe("action_required");
    expect(blocked.output.summary).toMatch(/line 2.*gaet|gaet.*line 2/i);
    expect(script.calls).toEqual([]);

    await repo.commit("main", { ".github/camus.yml": "rounds: 2\n" });
    repo.rerun(blocked);
    await stage.idle(repo);
    expect(states(repo, pull.head)).toEqual({ [REVIEW]: "success" });
  });

  it("runs the checks with gate.verify, and lets nobody override them", async () => {
    const config = { ".github/camus.yml": "verify: sh check.sh\ngate: { verify: true }\n" };
    const { repo, pull } = await stage.pull(greeting("BROKEN"), { review: [FAULTY, reviewed()] }, config, OPEN);
    await stage.idle(repo);
    pull.comment("/camus accept");
    await stage.idle(repo);
    expect(lastComment(pull)).toContain("The checks are red");
    pull.comment("/camus override trust me");
    await stage.idle(repo);
    expect(states(repo, pull.head)).toEqual({ [REVIEW]: "success", "Camus verify": "failure" });

    await repo.commit("topic", CHANGE);
    await stage.idle(repo);
    expect(states(repo, pull.head)).toEqual(GREEN);
  });

  it.each(["dependabot[bot]", "Copilot"])("reviews %s's work once, however often it is delivered", async (by) => {
    const { repo, mark, script } = await stage.project();
    stage.github.duplicateDeliveries({ repo });
    await repo.commit("dependabot/npm/left-pad-2", CHANGE, { by });
    const pull = await repo.openPull({ head: "dependabot/npm/left-pad-2", body: mark, by });
    await stage.idle(repo);
    expect(repo.checks(pull.head, { all: true })).toMatchObject([{ conclusion: "success" }]);
    expect(script.calls).toHaveLength(1);
  });

  it("closes its check with the pull request, and reviews again when that reopens", async () => {
    const first = held(reviewed());
    const { repo, pull } = await stage.pull(CHANGE, { review: [first.turn, reviewed()] }, {}, OPEN);
    await first.reached;
    await stage.until(() => repo.check(pull.head, REVIEW));
    await pull.close();
    await stage.idle(repo);
    expect(states(repo, pull.head)).toEqual({ [REVIEW]: "cancelled" });

    await pull.reopen();
    await stage.idle(repo);
    expect(states(repo, pull.head)).toEqual({ [REVIEW]: "success" });
  });
});

describe.concurrent("the merge queue", () => {
  it("passes a group only when every pull request in it passed, overrides and acceptances included", async () => {
    const { repo, pull, script, mark } = await stage.pull(CHANGE, { review: FAULTY }, {}, OPEN);
    await repo.commit("second", { "b.txt": "b\n" });
    const second = await repo.openPull({ head: "second", body: mark });
    await stage.idle(repo);
    second.comment("/camus accept");
    await stage.idle(repo);
    const groups = [await pull.enqueue(), await second.enqueue()];
    await stage.idle(repo);
    expect(groups.map(({ sha }) => states(repo, sha))).toEqual([{ [REVIEW]: "failure" }, { [REVIEW]: "failure" }]);
    expect(repo.check(groups[1].sha, REVIEW)!.output.summary).toMatch(/#1 at .* has no passing review/);

    pull.comment("/camus override it is known");
    await stage.idle(repo);
    repo.rerun(repo.check(groups[0].sha, REVIEW)!);
    await repo.rerunAll(groups[1].sha);
    await stage.idle(repo);
    expect(groups.map(({ sha }) => states(repo, sha))).toEqual([{ [REVIEW]: "success" }, { [REVIEW]: "success" }]);
    expect(script.calls).toHaveLength(2);
  });

  it("runs the checks on the merged result, and never carries them over", async () => {
    const config = { ".github/camus.yml": "verify: test ! -e a -o ! -e b\ngate: { verify: true }\n" };
    const { repo, pull } = await stage.pull({ a: "a\n" }, {}, config, OPEN);
    await stage.idle(repo);
    expect(states(repo, pull.head)).toEqual(GREEN);
    await repo.commit("main", { b: "b\n" });
    const group = await pull.enqueue();
    await stage.idle(repo);
    expect(states(repo, group.sha)).toEqual({ [REVIEW]: "success", "Camus verify": "failure" });
  });

  it("stops its checks when the group leaves the queue", async () => {
    const config = { ".github/camus.yml": "verify: test ! -e b || sleep 600\ngate: { verify: true }\n" };
    const { repo, pull } = await stage.pull({ a: "a\n" }, {}, config, OPEN);
    await stage.idle(repo);
    await repo.commit("main", { b: "b\n" });
    const group = await pull.enqueue();
    await stage.until(() => states(repo, group.sha)["Camus verify"] === "in_progress");
    await pull.dequeue();
    await stage.idle(repo);
    expect(states(repo, group.sha)["Camus verify"]).toBe("cancelled");
    expect(unfinished(repo)).toEqual([]);
  });
});
