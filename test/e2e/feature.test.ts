import { describe, expect, it } from "vitest";
import {
  adds,
  boardOf,
  byTask,
  callsAbout,
  conclusions,
  GREEN,
  lastSaid,
  QUICKLY,
  statesOn,
  story,
  WHOLE,
} from "../support/features.js";
import { fixed, implemented, reviewed } from "../support/models/index.js";
import { latch } from "../support/stage.js";
import { useStage } from "../support/use-stage.js";

const stage = useStage();
const SIDE_BY_SIDE = "1. Add apple (depends on: none)\n2. Add pear (depends on: none)";
const MERGED = "✅ Merged";

describe.concurrent("a feature", () => {
  it("builds an issue's task list in order into one pull request, and reports on every task", async () => {
    const decisions = [{ what: "Use a text file", why: "Nothing reads it yet", alternative: null }];
    const apple = implemented({ "apple.txt": "apple\n" }, { summary: "Adds apple.", decisions });
    const roles = byTask({ implement: { apple, nothing: implemented({}, { summary: "It was there already." }) } });
    const { repo, mark, script } = await stage.project(roles);
    const linked = repo.openIssue({ title: "Add pear", body: "A green one." });
    const closed = repo.openIssue({ title: "Add fig" });
    await closed.close();
    const body = `${mark}\r\n\r\n- [x] Add plum\r\n- [ ] Add apple\r\n  - a red one\r\n- [ ] Add nothing\r\n- #${closed.number}\r\n- [ ] #${linked.number}\r\n`;
    const issue = repo.openIssue({ title: "Stock the shop", body });
    issue.comment(QUICKLY);

    expect(await stage.idle(repo)).toMatchObject({ kind: "feature", status: "done" });
    expect(story(script)).toEqual([
      "implement apple",
      "review apple",
      "implement nothing",
      "implement pear",
      "review pear",
      "review whole",
    ]);
    expect(callsAbout(script, "pear")[0]!.prompt).toContain("A green one.");
    expect(callsAbout(script, "pear")[1]!.prompt).not.toContain("+apple");
    expect(script.calls.at(-1)!.prompt).toMatch(/\+apple.*\+pear/s);
    const [pull, ...others] = repo.pulls();
    expect(others).toEqual([]);
    expect(repo.branches()).toEqual(["camus/feat-3", "main"]);
    expect(pull!.draft).toBe(false);
    expect(conclusions(repo, pull!.head)).toEqual(GREEN);
    expect(statesOn(issue)).toEqual([MERGED, "Changed nothing", MERGED]);
    expect(boardOf(issue)).toMatch(/Merged \| 1 \| `[^`]*opus[^`]*` \| \S+ Claude, \S+ Codex/);
    expect(pull!.body).toMatch(/Closes #1\b.*Adds apple\..*Changed nothing.*Use a text file/s);
  });

  it("builds sub-issues by their dependencies, and closes them when its pull request merges", async () => {
    const both = latch();
    const implement = {
      apple: { ...adds("apple"), until: both.opened },
      pear: { ...adds("pear"), until: both.opened },
    };
    const { repo, issue, script } = await stage.issue(byTask({ implement }), {}, "- [ ] Add ignored");
    const subs = ["plum", "salad", "apple", "pear"].map((name) => repo.openIssue({ title: `Add ${name}` }));
    for (const sub of subs) issue.addSubIssue(sub);
    await subs[0]!.close();
    subs[1]!.blockedBy(subs[0]!, subs[2]!, subs[3]!);
    issue.comment(QUICKLY);
    await stage.until(() => script.calls.length === 2);
    expect(story(script).sort()).toEqual(["implement apple", "implement pear"]);
    both.open();

    expect(await stage.idle(repo)).toMatchObject({ status: "done" });
    expect(story(script).slice(4)).toEqual(["implement salad", "review salad", "review whole"]);
    expect(subs.map(({ state }) => state)).toEqual(["closed", "open", "open", "open"]);
    await repo.pulls()[0]!.merge();
    expect([issue, ...subs].map(({ state }) => state)).toEqual(Array(5).fill("closed"));
  });

  it("gives a conflict between two tasks to the fixer, and reviews the result", async () => {
    const late = latch();
    const roles = byTask({
      implement: {
        apple: implemented({ "fruit.txt": "apple\n" }),
        pear: { ...implemented({ "fruit.txt": "pear\n" }), until: late.opened },
      },
      fix: { pear: fixed({ "fruit.txt": "apple\npear\n" }) },
    });
    const { repo, issue, script } = await stage.issue(roles, { "fruit.txt": "none\n" }, SIDE_BY_SIDE);
    issue.comment(QUICKLY);
    await stage.until(() => repo.pulls().length > 0);
    late.open();

    expect(await stage.idle(repo)).toMatchObject({ status: "done" });
    const calls = callsAbout(script, "pear");
    expect(calls.map(({ role }) => role)).toEqual(["implement", "review", "fix", "review"]);
    expect(calls[2]!.prompt).toMatch(/in conflict.*fruit\.txt/s);
    expect(calls[3]!.prompt).toContain(" apple\n+pear");
    expect(await repo.file("camus/feat-1", "fruit.txt")).toBe("apple\npear\n");
    expect(conclusions(repo, "camus/feat-1")).toEqual(GREEN);
  });

  it("mends tasks that pass alone and fail together, and is not green before that", async () => {
    const files = {
      "check.sh": "if [ -f apple.txt -a -f pear.txt -a ! -f bowl.txt ]; then echo 'no bowl'; exit 1; fi\n",
    };
    const { repo, issue, script } = await stage.issue(
      byTask({ fix: { [WHOLE]: fixed({ "bowl.txt": "bowl\n" }) } }),
      files,
      SIDE_BY_SIDE,
    );
    issue.comment(QUICKLY);

    expect(await stage.idle(repo)).toMatchObject({ status: "done" });
    expect(story(script).slice(4)).toEqual(["review whole", "fix whole", "review whole"]);
    expect(script.callsOf("fix")[0]!.prompt).toContain("no bowl");
    const [fix, merge] = await repo.log("camus/feat-1");
    expect(conclusions(repo, merge!.sha)["Camus verify"]).toBe("failure");
    expect(conclusions(repo, fix!.sha)).toEqual(GREEN);
  });

  it("merges in a base that moves on, and checks again", async () => {
    const last = latch();
    const roles = byTask({ review: { [WHOLE]: { ...reviewed(), until: last.opened } } });
    const { repo, issue, script } = await stage.issue(roles, {}, "- Add apple");
    issue.comment(QUICKLY);
    await stage.until(() => story(script).includes("review whole"));
    await repo.commit("main", { "news.txt": "news\n" });
    last.open();

    expect(await stage.idle(repo)).toMatchObject({ kind: "feature", status: "done" });
    expect(story(script).slice(2)).toEqual(["review whole", "review whole"]);
    expect(await repo.log("camus/feat-1..main")).toEqual([]);
    expect(await repo.pulls()[0]!.files()).toEqual(["apple.txt"]);
    expect(conclusions(repo, "camus/feat-1")).toEqual(GREEN);
  });

  it("goes on publishing tasks after a maintainer's push, each as the commit that was reviewed", async () => {
    const [second, third] = [latch(), latch()];
    const salad = { ...implemented({ "pear.txt": "sliced\n" }), until: third.opened };
    const roles = byTask({ implement: { pear: { ...adds("pear"), until: second.opened }, salad } });
    const { repo, issue, script } = await stage.issue(roles, {}, "- Add apple\n- Add pear\n- Add salad");
    issue.comment(QUICKLY);
    await stage.until(() => repo.pulls().length > 0 && story(script).includes("implement pear"));
    // The pear is merged, and the salad builds on it, before it reaches GitHub.
    const outage = stage.github.fault({ repo, route: "git push", status: 503, times: Infinity });
    second.open();
    await stage.until(() => story(script).includes("implement salad"));
    await repo.commit("camus/feat-1", { "mine.txt": "mine\n" });
    outage.clear();
    await stage.until(async () => (await repo.pulls()[0]!.files()).includes("pear.txt"));
    third.open();

    const { status, tasks } = await stage.idle(repo);
    expect([status, script.callsOf("fix")]).toEqual(["done", []]);
    const log = await repo.log("main..camus/feat-1");
    expect(log.map(({ sha }) => sha)).toEqual(expect.arrayContaining(tasks!.map(({ head }) => head)));
    expect(log.filter(({ subject }) => subject === "Add pear")).toHaveLength(1);
    expect(await repo.pulls()[0]!.files()).toEqual(["apple.txt", "mine.txt", "pear.txt"]);
    expect(conclusions(repo, "camus/feat-1")).toEqual(GREEN);
  });

  it.each([
    ["a force-push", { from: "main", force: true }, {}],
    ["a push onto commits that a refusal had it sign", {}, { "apple.txt": null }],
  ])("brings back nothing that %s took out, by a merge or by a conflict", async (_, how, files) => {
    const [first, others] = [latch(), latch()];
    const later = (name) => ({ ...adds(name), until: others.opened });
    const implement = { apple: { ...adds("apple"), until: first.opened }, pear: later("pear"), fig: later("fig") };
    const roles = byTask({ implement, fix: { fig: fixed({ "fig.txt": "both\n" }) } });
    const { repo, issue, script } = await stage.issue(roles, {}, "- Add apple\n- Add pear\n- Add fig (depends on: 1)");
    issue.comment(QUICKLY);
    await stage.until(() => script.calls.length > 0);
    const signs = "apple.txt" in files;
    if (signs) repo.addRuleset({ branches: ["camus/*"], rules: ["required_signatures"] });
    first.open();
    await stage.until(() => repo.pulls().length > 0 && script.callsOf("implement").length === 3);
    const theirs = await repo.commit("camus/feat-1", { ...files, "fig.txt": "mine\n" }, how);
    await stage.until(async () => (await stage.runs(repo))[0].replays > 0);
    others.open();

    expect(await stage.idle(repo)).toMatchObject({ status: "done" });
    expect(await repo.pulls()[0]!.files()).toEqual(["fig.txt", "pear.txt"]);
    expect(await repo.file("camus/feat-1", "fig.txt")).toBe("both\n");
    const since = await repo.log(`${theirs}..camus/feat-1`);
    expect(since.filter(({ subject, verified }) => subject === "Add apple" || verified !== signs)).toEqual([]);
    expect(conclusions(repo, "camus/feat-1")).toEqual(GREEN);
  });

  it("opens no pull request when no task changes anything", async () => {
    const { repo, issue } = await stage.issue({}, {}, "- Add nothing");
    issue.comment(QUICKLY);

    expect(await stage.idle(repo)).toMatchObject({ status: "no_changes" });
    expect(repo.branches()).toEqual(["main"]);
  });

  it("stops on a red base before any model call, and goes on once that is repaired", async () => {
    const { repo, issue, script } = await stage.issue(byTask(), { "index.js": "BROKEN\n" }, "- Add apple");
    issue.comment(QUICKLY);
    expect(await stage.idle(repo)).toMatchObject({ status: "needs_decision", stop: { reason: "base_red" } });
    expect(script.calls).toEqual([]);
    expect(lastSaid(issue)).toContain("index.js is broken");

    await repo.commit("main", { "index.js": "mended\n" });
    issue.comment("/camus retry");
    expect(await stage.idle(repo)).toMatchObject({ status: "done" });
  });

  it.each([
    ["a cycle", "1. One (depends on: 2)\n2. Two (depends on: 1)", "cycle: 1 → 2 → 1"],
    ["an unknown dependency", "1. One\n2. Two (depends on: 7)", "Task 2 depends on"],
    ["an empty list", "## Tasks\n\n- [ ]\n- [ ]", "The task list is empty"],
    ["a list that is all ticked", "- [x] One", "already ticked"],
    ["a link to no issue", "- [ ] #99", "issue 99, which does not exist"],
    ["too many tasks", Array.from({ length: 101 }, (_, i) => `- Part ${i}`).join("\n"), "the limit is 100"],
  ])("starts nothing for %s", async (_, list, cause) => {
    const { repo, issue, script } = await stage.issue({}, {}, list);
    issue.label("camus:feat");

    expect(await stage.idle(repo)).toBeUndefined();
    expect(lastSaid(issue)).toContain(cause);
    expect(script.calls).toEqual([]);
  });
});
