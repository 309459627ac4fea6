// A feature's list, edited or triggered again after some of it is built.
import { describe, expect, it } from "vitest";
import { adds, byTask, QUICKLY, statesOn, story } from "../support/features.js";
import { implemented, planned, plannedTask, taskPlan } from "../support/models/index.js";
import { onIssue } from "../support/thread.js";
import { useStage } from "../support/use-stage.js";

const stage = useStage();

describe.concurrent("a feature", () => {
  it("builds a task that reads the same as one that was ticked off", async () => {
    const roles = byTask({ implement: { tests: [adds("first"), adds("second")] } });
    const { repo, issue, mark, say } = await onIssue(stage, roles, {}, "- [ ] Add tests");
    await say(QUICKLY);
    issue.edit({ body: `- [x] Add tests\n- [ ] Add tests\n\n${mark}` });
    expect(await say(QUICKLY)).toBe("done");
    expect(await repo.pulls()[0].files()).toEqual(["first.txt", "second.txt"]);
  });

  it("names its tasks' maker and counts their tokens in its receipt", async () => {
    const { repo, say, head } = await onIssue(stage, byTask(), {}, "- Add apple\n- Add pear");
    await say(QUICKLY);
    const { text } = repo.check(head(), "Camus review")!.output;
    expect(text).toMatch(/Written by .*opus/);
    expect(text).toMatch(/So far: Claude 480 tokens.* Codex 360 tokens/);
  });

  it("asks a question that its planner could not plan without", async () => {
    const unsure = taskPlan({ clarity: "ambiguous", question: "Which fruit?", tasks: [] });
    const { say, lastSaid } = await onIssue(stage, { taskPlan: [unsure, taskPlan()] });
    expect(await say("/camus-feat")).toBe("needs_answer");
    expect(lastSaid()).toContain("Which fruit?");
    expect(await say("/camus answer Apples")).toBe("needs_decision");
  });

  it("keeps the written order around a task that is finished", async () => {
    const unsure = planned({ clarity: "ambiguous", question: "Which kind?" });
    const { issue, mark, script, say } = await onIssue(stage, byTask({ plan: { cherry: unsure } }), {}, "- Add apple");
    await say("/camus-feat");
    issue.edit({ body: `- Add cherry\n- Add apple\n- Add banana\n\n${mark}` });
    expect(await say("/camus-feat")).toBe("needs_answer");
    expect(statesOn(issue)[2]).toBe("After 1");
    expect(story(script).join()).not.toContain("banana");
  });

  it("that planned itself plans again only for new words", async () => {
    const plans = ["apple", "nothing", "pear"].map((name) =>
      taskPlan({ tasks: [plannedTask({ title: `Add ${name}` })] }),
    );
    const { repo, script, say } = await onIssue(stage, {
      ...byTask({ implement: { nothing: implemented({}) } }),
      taskPlan: plans,
    });
    await say(QUICKLY);
    const calls = script.calls.length;
    await say(QUICKLY);
    expect((await stage.runs(repo))[1]).toMatchObject({ kind: "feature", status: "no_changes" });
    expect(script.calls).toHaveLength(calls);
    await say(`${QUICKLY} Anything else?`);
    expect(await say(`${QUICKLY} Pears too`)).toBe("done");
    expect(await repo.pulls()[0].files()).toEqual(["apple.txt", "pear.txt"]);
  });

  it("closes no issue for a task that changed nothing, and stays finished after one", async () => {
    const { repo, issue, say } = await onIssue(stage, byTask({ implement: { pear: implemented({}) } }));
    const [apple, pear, plum] = ["apple", "pear", "plum"].map((name) =>
      repo.openIssue({ title: `Add ${name}`, body: "Soon." }),
    );
    issue.addSubIssue(apple);
    await say(QUICKLY);
    issue.addSubIssue(pear);
    await say(QUICKLY);
    expect((await stage.runs(repo))[1]).toMatchObject({ kind: "feature", status: "no_changes" });
    expect(repo.pulls()[0].body).toMatch(/Changed nothing.*Finished at/s);
    issue.addSubIssue(plum);
    await say(QUICKLY);
    const closes = [issue, apple, plum].map(({ number }) => `Closes #${number}`);
    expect(repo.pulls()[0].body.match(/Closes #\d+/g)).toEqual(closes);
  });
});
