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
import { finding, fixed, planned, reviewed } from "../support/models/index.js";
import { latch } from "../support/stage.js";
import { useStage } from "../support/use-stage.js";

const stage = useStage();
const SIDE_BY_SIDE = "1. Add apple (depends on: none)\n2. Add pear (depends on: none)";
const MERGED = "✅ Merged";
const bruised = (name: string) =>
  reviewed({ findings: [finding({ title: "It is bruised", code_location: `${name}.txt:1` })] });
const held = (name: string, until: Promise<void>) => ({ ...adds(name), until });

describe.concurrent("controls in a feature", () => {
  it("finishes an independent task while another waits, and keeps what was accepted accepted", async () => {
    const review = { apple: bruised("apple"), salad: bruised("apple"), [WHOLE]: bruised("apple") };
    const list = `${SIDE_BY_SIDE}\n3. Add salad (depends on: 1)`;
    const { repo, issue, script } = await stage.issue(byTask({ review }), {}, list);
    issue.comment(`${QUICKLY} --rounds 1`);

    expect(await stage.idle(repo)).toMatchObject({ status: "needs_decision" });
    expect(statesOn(issue)).toEqual([expect.stringContaining("Needs a decision"), MERGED, "After 1"]);
    expect(lastSaid(issue)).toMatch(/Task 1.*\/camus accept --task 1.*It is bruised/s);
    const [pull] = repo.pulls();
    expect([pull!.draft, await pull!.files()]).toEqual([true, ["pear.txt"]]);

    pull!.comment("/camus accept");
    expect(await stage.idle(repo)).toMatchObject({ status: "done" });
    expect(story(script).slice(4)).toEqual(["implement salad", "review salad", "review whole"]);
    expect(conclusions(repo, pull!.head)).toEqual(GREEN);
    expect(pull!.body).toMatch(/accepted.*It is bruised|It is bruised.*accepted/is);
  });

  it("takes an answer and a refinement for one task each, and never guesses which is meant", async () => {
    const ask = planned({ clarity: "ambiguous", question: "Which colour?" });
    const roles = byTask({
      plan: { apple: ask, pear: ask },
      review: { pear: [bruised("pear"), reviewed()] },
      fix: { pear: fixed({ "pear.txt": "whole\n" }) },
    });
    const { repo, issue, script } = await stage.issue(roles, {}, SIDE_BY_SIDE);
    issue.comment("/camus-feat --rounds 1");
    expect(await stage.idle(repo)).toMatchObject({ status: "needs_answer" });
    for (const [text, reply] of [
      ["answer Red", "task 1 or 2"],
      ["answer --task 9 Red", "no task 9"],
    ]) {
      issue.comment(`/camus ${text}`);
      await stage.idle(repo);
      expect(lastSaid(issue)).toContain(reply);
    }

    issue.comment("/camus answer --task 1 Crimson");
    issue.comment("/camus answer --task 2 Golden");
    expect(await stage.idle(repo)).toMatchObject({ status: "needs_decision" });
    issue.comment("/camus refine --task 2 Cut the bruise out");
    expect(await stage.idle(repo)).toMatchObject({ status: "done" });
    const [, apple] = callsAbout(script, "apple");
    expect(apple!.text).toContain("Crimson");
    expect(apple!.text).not.toContain("Golden");
    expect(script.callsOf("fix")[0]!.prompt).toContain("Cut the bruise out");
    expect(script.calls.at(-1)!.prompt).toContain("Golden");
  });

  it("pauses one task or all, and steers a task that has yet to start", async () => {
    const go = latch();
    const implement = { apple: held("apple", go.opened), pear: held("pear", go.opened) };
    const list = `${SIDE_BY_SIDE}\n3. Add salad (depends on: 1, 2)`;
    const { repo, issue, script } = await stage.issue(byTask({ implement }), {}, list);
    issue.comment(QUICKLY);
    await stage.until(() => script.calls.length === 2);
    issue.comment("/camus steer --task 3 Use no dressing");
    await stage.until(() => lastSaid(issue).includes("Noted"));
    issue.comment("/camus pause --task 1");
    const { tasks } = (await stage.runs(repo))[0]!;
    const isPausing = async (index: number) => (await stage.store.journal.load(tasks![index]!.run!))!.pauseAsked;
    await stage.until(() => isPausing(0));
    expect(await isPausing(1)).toBe(false);
    issue.comment("/camus pause");
    await stage.until(() => isPausing(1));
    go.open();
    expect(await stage.idle(repo)).toMatchObject({ status: "paused" });
    expect(statesOn(issue)).toEqual(["Paused", "Paused", "After 1, 2"]);
    expect(script.calls).toHaveLength(2);

    issue.comment("/camus resume");
    expect(await stage.idle(repo)).toMatchObject({ status: "done" });
    const steered = script.callsOf("implement").map(({ text }) => text.includes("Use no dressing"));
    expect(steered).toEqual([false, false, true]);
    expect(script.callsOf("fix")).toEqual([]);
  });

  it("cancels one task and says how to go on, and cancels every task with the whole", async () => {
    const never = latch().opened;
    const { repo, issue, script } = await stage.issue(
      byTask({ implement: { apple: held("apple", never) } }),
      {},
      "- Add apple",
    );
    issue.comment(QUICKLY);
    await stage.until(() => script.calls.length === 1);
    issue.comment("/camus cancel --task 1");
    expect(await stage.idle(repo)).toMatchObject({ status: "needs_decision" });
    expect(boardOf(issue)).toMatch(/Task 1 was cancelled.*\/camus-feat/s);

    issue.comment(QUICKLY);
    await stage.until(() => script.calls.length === 2);
    issue.comment("/camus cancel");
    expect(await stage.idle(repo)).toMatchObject({ status: "cancelled" });
    expect(statesOn(issue)).toEqual(["Cancelled"]);
    expect(repo.branches()).toEqual(["main"]);
  });
});

describe.concurrent("triggering a feature again", () => {
  it("does only what an edit has changed, while it is unfinished and after it is done", async () => {
    const { repo, issue, script, mark } = await stage.issue(
      byTask({ review: { pear: bruised("pear") } }),
      {},
      "- Add apple\n- Add pear",
    );
    issue.comment(`${QUICKLY} --rounds 1`);
    expect(await stage.idle(repo)).toMatchObject({ status: "needs_decision" });

    issue.edit({ body: `${mark}\n\n1. Add plum\n2. Add apple` });
    issue.comment(QUICKLY);
    expect(await stage.idle(repo)).toMatchObject({ status: "done" });
    expect(story(script).slice(4)).toEqual(["implement plum", "review plum", "review whole"]);
    expect(await stage.runs(repo)).toHaveLength(1);

    issue.edit({ body: `${mark}\n\n- [ ] Add apple\n- [ ] Add fig\n- [ ] Add plum` });
    issue.comment(QUICKLY);
    expect(await stage.idle(repo)).toMatchObject({ kind: "feature", status: "done" });
    expect(story(script).slice(7)).toEqual(["implement fig", "review fig", "review whole"]);
    expect(statesOn(issue)).toEqual(["✅ Finished earlier", MERGED, "✅ Finished earlier"]);
    const [pull, ...others] = repo.pulls();
    expect([others, await pull!.files()]).toEqual([[], ["apple.txt", "fig.txt", "plum.txt"]]);
    expect(pull!.body).toMatch(/Adds plum.*Adds apple.*Adds fig/s);
    expect(conclusions(repo, pull!.head)).toEqual(GREEN);

    issue.comment(QUICKLY);
    await stage.idle(repo);
    expect(lastSaid(issue)).toContain("Every task is already in #2");
    expect(script.calls).toHaveLength(10);
  });

  it("keeps account of a task that was ticked off, and tells a waiting one its new number", async () => {
    const { repo, mark, script } = await stage.project(byTask({ review: { pear: bruised("pear") } }));
    const [apple, plum] = ["apple", "plum"].map((name) => `#${repo.openIssue({ title: `Add ${name}` }).number}`);
    const issue = repo.openIssue({
      title: "Stock up",
      body: `${mark}\n\n- [ ] ${apple}\n- [ ] Add pear\n- [ ] ${plum}`,
    });
    issue.comment(`${QUICKLY} --rounds 1`);
    await stage.idle(repo);
    expect(repo.pulls()[0]!.body).not.toContain(`Closes ${plum}`);

    issue.edit({ body: `${mark}\n\n- [ ] Add pear\n- [x] ${apple}` });
    issue.comment(QUICKLY);
    await stage.idle(repo);
    expect(lastSaid(issue)).toMatch(/Task 1 .*Add pear.*accept --task 1/s);
    issue.comment("/camus accept --task 1");

    expect(await stage.idle(repo)).toMatchObject({ status: "done" });
    expect(story(script).slice(4)).toEqual(["review whole"]);
    expect(repo.pulls()[0]!.body).toMatch(/Closes #3\nCloses #1\n\n.*Adds apple.*Adds pear/s);
    expect(boardOf(issue)).toMatch(/No longer in the list [| ]+240 Claude.*In all\*\* [| ]+480 Claude/s);
  });

  it("finishes a feature that was cancelled in its final loop", async () => {
    const review = { [WHOLE]: [{ ...reviewed(), until: latch().opened }, reviewed()] };
    const { repo, issue, script } = await stage.issue(byTask({ review }), {}, "- Add apple");
    issue.comment(QUICKLY);
    await stage.until(() => repo.pulls().length > 0 && story(script).includes("review whole"));
    issue.comment("/camus cancel");
    await stage.idle(repo);
    issue.comment(QUICKLY);

    expect(await stage.idle(repo)).toMatchObject({ status: "done" });
    expect(story(script).slice(3)).toEqual(["review whole"]);
    expect(repo.pulls()).toMatchObject([{ draft: false }]);
    expect(conclusions(repo, "camus/feat-1")).toEqual(GREEN);
  });
});
