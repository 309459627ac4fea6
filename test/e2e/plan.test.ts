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
  said,
  story,
} from "../support/features.js";
import { criticised, plannedTask, taskPlan } from "../support/models/index.js";
import { latch } from "../support/stage.js";
import { useStage } from "../support/use-stage.js";

const stage = useStage();
const design = "Two files, in this order:\n\n- the apple\n- the pear\n\n## Tasks\n\n1. None of this is a task.";
const tasks = [
  plannedTask({ id: "a", title: "Add apple", spec: "Write the apple.", files: ["apple.txt"] }),
  plannedTask({ id: "b", title: "Add pear", spec: "Write the pear.", depends_on: ["a"] }),
];
const planOn = (issue) => said(issue).findLast(({ body }) => body.includes("## Plan"))!;

describe.concurrent("/camus-plan", () => {
  it("asks, revises once, shows what remains as caveats, and is built as a maintainer edited it", async () => {
    const { repo, issue, script } = await stage.issue({
      ...byTask(),
      taskPlan: [
        taskPlan({ clarity: "ambiguous", question: "Which fruit?", interpretations: ["Orchard", "Tropical"] }),
        taskPlan({ tasks: tasks.slice(0, 1) }),
        taskPlan({ design, tasks }),
      ],
      critique: [
        criticised({ issues: [{ task: null, problem: "The pear is missing.", fix: "Add a task." }] }),
        criticised({ issues: [{ task: "2", problem: "Ripeness is left open.", fix: "Name it." }] }),
      ],
    });
    issue.comment("/camus-plan");
    expect(await stage.idle(repo)).toMatchObject({ kind: "plan", status: "needs_answer" });
    expect(lastSaid(issue)).toMatch(/Which fruit\?.*1\. Orchard.*\/camus answer/s);

    issue.comment("/camus answer Only from the orchard");
    expect(await stage.idle(repo)).toMatchObject({ status: "done" });
    expect(script.calls.map(({ role }) => role)).toEqual(["taskPlan", "taskPlan", "critique", "taskPlan", "critique"]);
    expect(script.calls[1]!.prompt).toContain("Only from the orchard");
    expect(script.calls[3]!.prompt).toContain("The pear is missing.");
    expect(repo.branches()).toEqual(["main"]);
    const plan = planOn(issue);
    expect(plan.body).toMatch(/```mermaid.*t1 --> t2.*## Caveats.*\*\*Task 2:\*\* Ripeness is left open/s);

    plan.edit(plan.body.replace("Write the pear.", "Write a ripe pear.").replaceAll("\n", "\r\n"));
    script.calls.length = 0;
    issue.comment(QUICKLY);
    expect(await stage.idle(repo)).toMatchObject({ kind: "feature", status: "done" });
    expect(story(script)).toEqual(["implement apple", "review apple", "implement pear", "review pear", "review whole"]);
    for (const { text } of callsAbout(script, "pear")) {
      expect(text).toContain("Write a ripe pear.");
      expect(text).toContain("Only from the orchard");
    }
  });

  it("has a plan with a cycle corrected, and says when the issue's own list would be built instead", async () => {
    const cycle = [{ ...tasks[0]!, depends_on: ["b"] }, tasks[1]!];
    const roles = { taskPlan: [taskPlan({ tasks: cycle }), taskPlan({ tasks })] };
    const { repo, issue, script } = await stage.issue(roles, {}, "- [ ] Add plum");
    issue.comment("/camus-plan");

    expect(await stage.idle(repo)).toMatchObject({ status: "done" });
    expect(script.calls[1]!.prompt).toContain("cycle: 1 → 2 → 1");
    expect(planOn(issue).body).toContain("task list of its own");
    expect(planOn(issue).body).not.toContain("Caveats");
  });
});

describe.concurrent("a feature with no tasks", () => {
  it("plans itself, can be refined, and builds the edited plan on today's base once it is accepted", async () => {
    const { repo, issue, script } = await stage.issue({
      ...byTask(),
      taskPlan: [taskPlan({ clarity: "ambiguous", question: "Which fruit?" }), taskPlan(), taskPlan({ tasks })],
    });
    issue.label("camus:feat");
    expect(await stage.idle(repo)).toMatchObject({ kind: "feature", status: "needs_answer" });
    issue.comment("/camus answer Only from the orchard");
    expect(await stage.idle(repo)).toMatchObject({ status: "needs_decision" });
    issue.comment("/camus refine One task for each fruit");
    await stage.idle(repo);
    expect(script.callsOf("taskPlan")[2]!.prompt).toContain("One task for each fruit");
    expect(script.callsOf("implement")).toEqual([]);

    const plan = planOn(issue);
    expect(plan.body).toContain("/camus accept");
    plan.edit(plan.body.replace("1. [ ]", "1. [x]"));
    const base = await repo.commit("main", { "news.txt": "news\n" });
    script.calls.length = 0;
    issue.comment("/camus accept");

    expect(await stage.idle(repo)).toMatchObject({ status: "done" });
    expect(story(script)).toEqual(["plan pear", "implement pear", "review pear", "review whole"]);
    for (const { text } of script.calls) expect(text).toContain("Only from the orchard");
    const [pull] = repo.pulls();
    expect(await repo.log(`main..${pull!.branch}`)).toMatchObject([{ parents: [base] }]);
    expect(conclusions(repo, pull!.head)).toEqual(GREEN);
  });

  it("builds its own plan unasked when it is autonomous, shows it, and keeps it when triggered again", async () => {
    const { repo, issue, script } = await stage.issue({
      ...byTask({ implement: { apple: [{ ...adds("apple"), until: latch().opened }, adds("apple")] } }),
      taskPlan: taskPlan({ design: "One file will do.", tasks: tasks.slice(0, 1) }),
    });
    issue.comment(QUICKLY);
    await stage.until(() => script.callsOf("implement").length > 0);
    issue.comment("/camus cancel --task 1");
    await stage.idle(repo);
    issue.comment(QUICKLY);

    expect(await stage.idle(repo)).toMatchObject({ status: "done" });
    expect(script.callsOf("taskPlan")).toHaveLength(1);
    expect(boardOf(issue)).toContain("One file will do.");
    expect(await repo.pulls()[0]!.files()).toEqual(["apple.txt"]);
  });
});
