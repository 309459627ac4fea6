import { expect, it } from "vitest";
import type { FixResponse, ReviewReply } from "../../schemas/replies.js";
import { applyReview } from "../../src/loop/ledger.js";
import { joinReviews, responsesProblem, reviewProblem, tidyReview } from "../../src/loop/replies.js";
import { finding, ruling } from "../support/journal.js";

const review = (fields: Partial<ReviewReply>): ReviewReply => ({
  findings: [],
  rulings: [ruling("F1", "resolved")],
  overall_correctness: "patch is correct",
  overall_explanation: "Read it.",
  overall_confidence_score: 0.9,
  ...fields,
});
const INCORRECT = { overall_correctness: "patch is incorrect" } as const;
const open = applyReview([], review({ findings: [finding()] }), 1, "commit");

it.each<[string, Partial<ReviewReply>, string | null]>([
  ["a clean one", {}, null],
  ["correct, with a P1", { findings: [finding()] }, null],
  ["incorrect, with a P2", { ...INCORRECT, findings: [finding({ priority: 2 })] }, null],
  ["incorrect, with an open ruling", { ...INCORRECT, rulings: [ruling("f1", "open")] }, null],
  ["incorrect, with a nit", { ...INCORRECT, findings: [finding({ priority: 3 })] }, "named nothing that blocks"],
  ["incorrect, with nothing", INCORRECT, "named nothing that blocks"],
  ["a ruling on something else", { rulings: [ruling("F2", "resolved")] }, "no ruling on F1"],
  ["a blank title", { findings: [finding({ title: " " })] }, "no title"],
])("a review: %s", (_, fields, problem) => {
  expect(reviewProblem(review(fields), open)).toEqual(problem && expect.stringContaining(problem));
});

it("cuts overlong texts, drops half a suggestion, and ignores a ruling that nobody asked for", () => {
  const long = "x".repeat(9_000);
  const findings = [finding({ title: long, body: long, suggestion: long })];
  const tidy = tidyReview(review({ findings, rulings: [ruling("F1", "open"), ruling("F2", "open")] }), open);
  expect(tidy.findings.map(({ title, body, suggestion }) => [title.length, body.length, suggestion])).toEqual([
    [200, 4_000, null],
  ]);
  expect(tidy.rulings).toEqual([ruling("F1", "open")]);
});

it("holds a review in parts to its worst part", () => {
  const faulty = review({ ...INCORRECT, findings: [finding()], overall_confidence_score: 0.5 });
  expect(joinReviews([review({}), faulty])).toMatchObject({ ...faulty, rulings: expect.any(Array) });
});

const answer = (id: string, status: FixResponse["status"], notes = "") => ({ finding: id, status, notes });

it.each<[FixResponse[], string | null]>([
  [[answer("F1", "fixed"), answer(" f2", "disputed", "It is checked above.")], null],
  [[answer("F1", "fixed"), answer("F3", "fixed")], "F2 has no response."],
  [[answer("F1", "disputed", " "), answer("F2", "fixed")], "F1 needs a reason in its notes."],
  [[answer("F2", "needs_human")], "F1 has no response. F2 needs a reason in its notes."],
])("the fixer's answers %j lack: %s", (responses, problem) => {
  expect(responsesProblem(responses, ["F1", "F2"])).toBe(problem);
});
