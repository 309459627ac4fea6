import { expect, it } from "vitest";
import type { FixResponse } from "../../schemas/replies.js";
import type { Request } from "../../schemas/request.js";
import { agenda } from "../../src/loop/agenda.js";
import { leaning } from "../../src/loop/judge.js";
import { MAX_RESTARTS } from "../../src/loop/patience.js";
import { blockers } from "../../src/loop/standing.js";
import * as journal from "../support/journal.js";

const { begun, checked, controlled, eventOf, finding, onPull, ruling, runOf, settled, sha } = journal;
type Step = journal.Step;

/** A round, in words: `a1` is finding "a" at P1, and whatever is not listed is resolved. */
function round(words = ""): Step[] {
  const findings = [...words.matchAll(/\b([a-z])(\d)\b/g)].map(([, title, level]) =>
    finding({ title, priority: +level }),
  );
  const resolved = (run) => blockers(run).map(({ id }) => ruling(id, "resolved"));
  const skip = { path: "a.test.js", line: 1, title: "Skip", body: "", since: sha("0") };
  return [
    (run) => eventOf(journal.reviewed(findings, resolved(run)), run),
    ...checked(words.includes("red") ? "red" : "green").slice(1),
    ({ tip }) => ({ type: "guarded", commit: tip!.sha, tampering: words.includes("skip") ? [skip] : [] }),
    journal.pushed(8),
  ];
}

const fix =
  (status: FixResponse["status"] = "fixed"): Step =>
  (run) => {
    const responses = blockers(run).map(({ id }) => ({ finding: id, status, notes: "Why." }));
    return eventOf(journal.fixed(`fix${run.version}`, ...responses), run);
  };
const rounds = (...all: string[]) => all.flatMap((words, index) => [...(index > 0 ? [fix()] : []), ...round(words)]);
const base = (kind: "green" | "red"): Step => {
  const checks = [{ command: "npm test", outcome: kind === "red" ? "failed" : "passed", exitCode: 1, ms: 1, log: "" }];
  return { type: "baselined", commit: sha("0"), result: { kind, checks } } as Step;
};
const refineWith = (text: string) => [settled, controlled({ name: "refine", text, options: {} }), begun()[2]];
const refine = refineWith("");
const untested: Step[] = [
  base("red"),
  ({ tip }) => ({ type: "guarded", commit: tip!.sha, tampering: [] }),
  ({ tip }) => {
    const result = { kind: "inconclusive" as const, checks: [], cause: "No test ran.", remedy: "Add one." };
    return { type: "verified", commit: tip!.sha, result, recheck: false };
  },
];

function next(fields: Partial<Request>, steps: Step[]) {
  const built = fields.pull ? [] : [journal.implemented(sha("1"))];
  const found = agenda(runOf(fields, ...begun(), base("green"), ...built, ...steps));
  return found.kind === "work" ? found.steps.join(" ") : (found.stop?.reason ?? found.status);
}

it.each<[string, Step[], string]>([
  ["a nit", rounds("a3"), "done"],
  ["a P2", rounds("a2"), "fix"],
  ["red checks", rounds("red"), "fix"],
  ["a new finding", rounds("a1", "b1"), "fix"],
  ["a survivor", rounds("a1", "a1"), "stuck"],
  ["a survivor that became a nit", rounds("a1", "a3"), "done"],
  ["a return", rounds("a1", "b1", "a1"), "oscillating"],
  ["a return and a survivor", rounds("a1", "b1", "a1 b1"), "oscillating"],
  ["a skip", rounds("skip"), "fix"],
  ["a skip that stays", rounds("skip", "skip"), "verification_changed"],
  ["a skip and a return at the cap", rounds("a1", "b1", "a1 skip"), "verification_changed"],
  ["a question and a skip that stays", [...round("skip"), fix("needs_human"), ...round("skip")], "deferred"],
  ["a question that the review makes moot", [...round("a1"), fix("needs_human"), ...round()], "done"],
  ["a survivor and red checks at the cap", rounds("a1", "b1", "b1 red"), "stuck"],
  ["a finding and red checks at the cap", rounds("a1", "b1", "c1 red"), "verify_failed"],
  ["red checks at the cap, on a red base", [...rounds("red", "red", "red"), base("red")], "base_red"],
  ["a finding at the cap", rounds("a1", "b1", "c1"), "round_cap"],
  ["checks that cannot run", [...round("a1"), ...untested], "verify_inconclusive"],
  ["the same after refine", [...round("a1"), ...untested, ...refine, ...untested], "fix"],
  ["the same after guidance alone", [...round(), ...untested, ...refineWith("Add a test"), ...untested], "fix"],
  ["the same with nothing to do", [...round(), ...untested, ...refine, ...untested], "verify_inconclusive"],
  ["one survival after refine", [...rounds("a1", "a1"), ...refine, fix(), ...round("a1")], "fix"],
  ["two survivals after refine", [...rounds("a1", "a1"), ...refine, fix(), ...rounds("a1", "a1")], "stuck"],
  ["a question after refine", [...rounds("a1", "a1"), ...refine, fix("needs_human"), ...round("a1")], "deferred"],
])("in a task, %s", (_, steps, expected) => {
  expect(next({}, steps)).toBe(expected);
});

it("gives up on a step that keeps losing its runner, until it is retried", () => {
  const losses = (count: number): Step[] => Array(count).fill({ type: "claimed" });
  expect(next({}, [...round("a1"), ...losses(MAX_RESTARTS - 1)])).toBe("fix");
  const stopped = [...round("a1"), ...losses(MAX_RESTARTS)];
  expect(next({}, stopped)).toBe("infra_error");
  expect(next({}, [...stopped, settled, controlled({ name: "retry", options: {} }), begun()[2]])).toBe("fix");
});

it.each<[string[], string]>([
  [["a1 b1", "c1"], "fix"],
  [["a1", "b2"], "fix"],
  [["a1", "b2 c2"], "fix"],
  [["red", "a1"], "fix"],
  [["a1", "b1"], "no_progress"],
  [["a2", "b1"], "no_progress"],
  [["a1", "b1 c2"], "no_progress"],
  [["a1", "a1"], "stuck"],
  [["skip", "red", "skip"], "oscillating"],
])("in a PR loop, rounds %j lead to %s", (words, expected) => {
  expect(next(onPull("pr_loop", 8, sha("1")), rounds(...words))).toBe(expected);
});

it.each([
  [[0.9, 0.6], "accept"],
  [[0.9, 0.88], "refine"],
  [[0.9, 0.9], "refine"],
  [[0.6, 0.9], "refine"],
])("confidence %j leans %s", (confidence, expected) => {
  const [entry] = runOf({}, ...begun(), journal.implemented(sha("1")), ...round("a1")).ledger;
  expect(leaning({ ...entry, confidence })).toBe(expected);
});
