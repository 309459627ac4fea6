import { expect, it } from "vitest";
import { Config } from "../../schemas/config.js";
import { Receipt } from "../../schemas/receipt.js";
import { tasksOf } from "../../src/feature/blueprint.js";
import { parseTasks } from "../../src/feature/task-list.js";
import { checksOf } from "../../src/report/checks.js";
import { commitMessage } from "../../src/report/commit-message.js";
import { notice } from "../../src/report/notice.js";
import { PLAN_MARKER } from "../../src/report/plan.js";
import { pullBody } from "../../src/report/pull-request.js";
import { receiptOf } from "../../src/report/receipt.js";
import { statusComment } from "../../src/report/status-comment.js";
import {
  begun,
  checked,
  finding,
  fixed,
  implemented,
  makerTurn,
  onPull,
  pushed,
  reviewed,
  ruling,
  runOf,
  type Step,
  settled,
  sha,
} from "../support/journal.js";

const round1 = [...begun(), implemented(sha("1")), reviewed([finding()]), ...checked(), pushed(8)];
const dispute = fixed(null, { finding: "F1", status: "disputed", notes: "Every caller passes a name." });
const stuck = (confidence: number) =>
  runOf({}, ...round1, dispute, reviewed([], [ruling("F1", "open", confidence)]), settled);
const trouble = { cause: "Codex is out of credit.", remedy: "Add credit, then retry." };
const halted: Step = { type: "halted", stop: { reason: "infra_error", findings: [], trouble, retryAt: null } };
const states = (run: ReturnType<typeof runOf>) => checksOf(run).map(({ name, state }) => `${name}: ${state}`);

function planRun(tasks: { title: string; spec: string; depends_on: string[] }[]) {
  const planned = tasks.map((task, index) => ({
    ...task,
    id: `t${index + 1}`,
    files: ["a.js"],
    acceptance: ["It works"],
  }));
  const design = "## Tasks\n\n- [ ] Not a task";
  const plan = { clarity: "clear" as const, question: null, interpretations: [], design, tasks: planned };
  const issues = [{ task: "t1", problem: "It is large.", fix: "Split it." }];
  return runOf(
    { kind: "plan", assignment: { kind: "none" } },
    ...begun(),
    { type: "plan_drafted", ...makerTurn, plan, tasks: tasksOf(plan) },
    { type: "plan_criticised", critique: { verdict: "ready", issues } },
    settled,
  );
}

it("shows both sides of a dispute, and advises by the reviewer's confidence", () => {
  expect(notice(stuck(0.5), null)).toContain("**Camus advises:** `/camus accept`");
  const text = notice(stuck(0.9), null);
  for (const part of ["advises:** `/camus refine", "throws a TypeError", "Every caller passes", "Checks pass"]) {
    expect(text).toContain(part);
  }
});

it.each([
  ["other findings block too", [finding({ title: "The name is logged" })]],
  ["a P0 is too grave", [finding({ priority: 0, confidence_score: 0.5 })]],
])("does not advise accepting on a doubt when %s", (why, findings) => {
  const run = runOf({}, ...round1, dispute, reviewed(findings, [ruling("F1", "open", 0.5)]), settled);
  expect(notice(run, null)).toContain(`advises:** \`/camus refine TEXT\`. Codex has grown less sure of F1, but ${why}`);
});

it("shows a short failure unfolded and before the controls, and names the reason", () => {
  const red = [...begun(), implemented(sha("1")), reviewed(), ...checked("red"), pushed(8)];
  const base: Step = { type: "baselined", commit: sha("0"), result: { kind: "green", checks: [] } };
  const text = notice(runOf({ options: { rounds: 1 } }, ...red, base, settled), null);
  expect(text).toMatch(/advises.*<details open>.*1 failed.*`\/camus cancel`.*Reason: `verify_failed`/s);
});

it("names a held commit's files, and gives it no check", () => {
  const steps = [...begun(), implemented(sha("1")), reviewed([finding({ priority: 0 })]), ...checked("red")];
  const run = runOf({ options: { rounds: 1 } }, ...steps, halted, settled);
  expect(notice(run, null)).toMatch(/held back.*`index.js`[\s\S]*`\/camus push`/);
  expect(notice(run, null)).not.toContain("/camus accept");
  expect(states(run)).toEqual([]);
});

it("lets the last round of a commit speak for it", () => {
  expect(states(runOf({}, ...round1, dispute))).toEqual(["Camus review: in_progress", "Camus verify: success"]);
  expect(states(stuck(0.9))).toEqual(["Camus review: failure", "Camus verify: success"]);
});

it("blocks on an outage, and says why in the check", () => {
  const run = runOf(onPull("gate", 7, sha("1")), halted, settled);
  expect(states(run)).toEqual(["Camus review: action_required"]);
  expect(checksOf(run)[0]!.output().summary).toContain(trouble.remedy);
  expect(notice(run, null)).toBeNull();
});

it("gives a plan loop its own check, and an unverified run no verify check", () => {
  expect(states(runOf(onPull("plan_loop", 7, sha("1")), ...begun(sha("0"), null), reviewed()))).toEqual([
    "Camus plan review: success",
  ]);
  const config = Config.parse({ verify: "none" });
  expect(states(runOf({ ...onPull("pr_loop", 7, sha("1")), config }))).toEqual(["Camus review: queued"]);
});

it("puts a stopped task's number in its commands, and its state on the board", () => {
  const task = { id: "2", title: "Print it", spec: "", dependsOn: [], issue: 9 };
  const assignment = { kind: "task" as const, feature: "f", task, siblings: [], checksFrom: sha("0") };
  expect(notice(runOf({ kind: "feature_task", assignment }, halted, settled), null)).toContain(
    "`/camus retry --task 2`",
  );
  const feature = runOf({ kind: "feature", assignment: { kind: "tasks", tasks: [task], finished: [] } }, ...begun());
  expect(statusComment(feature, [])).toContain("| **2** Print it (#9) | To do |");
  // An issue is closed only by a task that has been done.
  expect(pullBody(feature).match(/Closes .*/g)).toEqual(["Closes #7"]);
});

it.each([3, 100])("writes a plan of %i tasks that reads back as the same tasks", (length) => {
  const titles = ["Step 2: parse *it*", "Mend the crash (#12)", "Tell @someone"];
  const spec = `Intro (depends on: 9)\n\n1. A step\n\n## Task 5\n\n${"Words and more. ".repeat(length)}`;
  const run = planRun(
    Array.from({ length }, (_, i) => ({
      title: titles[i] ?? `Part ${i}`,
      spec,
      depends_on: i > 1 ? ["t1", `t${i}`] : [],
    })),
  );
  const text = notice(run, null)!;
  expect(text).toContain(PLAN_MARKER);
  expect(Buffer.byteLength(text)).toBeLessThan(65_000);
  expect(parseTasks(text, run.repo)).toMatchObject({
    tasks: run.blueprint!.tasks.map(({ id, title, dependsOn }) => ({
      id,
      title: expect.stringContaining(title),
      dependsOn,
      issue: null,
    })),
  });
});

it("keeps huge reviews within GitHub's limits, with the commands and no mention", () => {
  const many = Array.from({ length: 300 }, (_, i) =>
    finding({ title: `@someone ${i}`, body: "😀 @someone ".repeat(500) }),
  );
  const run = runOf(
    { ...onPull("gate", 7, sha("1")), by: "maintainer" },
    ...begun(sha("0"), null),
    reviewed(many),
    settled,
  );
  for (const text of [notice(run, null)!, statusComment(run, []), checksOf(run)[0]!.output().summary]) {
    expect(Buffer.byteLength(text)).toBeLessThan(65_000);
    expect(text).toContain("`/camus accept`");
    expect(text).not.toContain("@someone");
  }
});

it("keeps an earlier run's summary and decisions in the pull request", () => {
  const earlier = { ...stuck(0.9), summary: "The first part." };
  const body = pullBody({ ...runOf({}, ...round1), decisions: [] }, [earlier]);
  expect(body).toMatch(/The first part[\s\S]*now takes a name[\s\S]*Default to a stranger/);
});

it("shapes a commit message that closes, skips and notifies nothing", () => {
  const message = (template: string) =>
    commitMessage(runOf({ config: Config.parse({ commit: { template, signoff: true } }) }), {
      kind: "fix",
      title: "Guard it [skip ci]",
      summary: "Fixes #3 for @someone",
      author: { login: "camus[bot]", email: "bot@example.com" },
    });
  expect(message("{type}: {subject} ({issue})")).toBe(
    "fix: Guard it (skip ci) (#7)\n\nFixes #\u200B3 for @\u200Bsomeone\n\nSigned-off-by: camus[bot] <bot@example.com>",
  );
  expect(message("{type}: #{issue}")).toMatch(/^fix: issue #7\n/);
});

it("gives a receipt that meets its schema", () => {
  const run = stuck(0.9);
  const receipt = receiptOf(run, run.rounds[1]!);
  expect(Receipt.parse(receipt)).toEqual(receipt);
  expect(receipt).toMatchObject({ head: sha("1"), review: { passed: false }, verify: { passed: true } });
});
