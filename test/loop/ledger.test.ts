import { describe, expect, it } from "vitest";
import type { Finding } from "../../schemas/finding.js";
import type { ReviewFinding, Ruling } from "../../schemas/replies.js";
import { applyGuard, applyReview, waive } from "../../src/loop/ledger.js";
import { finding, ruling } from "../support/journal.js";

const VERDICT = {
  overall_correctness: "patch is correct",
  overall_explanation: "",
  overall_confidence_score: 1,
} as const;
const after = (ledger: Finding[], findings: ReviewFinding[], rulings: Ruling[] = []) =>
  applyReview(ledger, { ...VERDICT, findings, rulings }, 2, "commit");
const inShort = (ledger: Finding[]) =>
  ledger.map(({ id, priority, status }) => `${id} P${priority} ${status}`).join(", ");
const BY = { by: "maintainer", reason: "Meant." };
const open = after([], [finding()]);

describe("a review", () => {
  it.each<[string, ReviewFinding[], Ruling[], string]>([
    ["that is silent closes nothing", [], [], "F1 P1 open"],
    ["resolves by a ruling", [], [ruling("F1", "resolved")], "F1 P1 resolved"],
    ["withdraws by a loosely written id", [], [ruling(" f1", "withdrawn")], "F1 P1 withdrawn"],
    ["that rules both ways closes nothing", [], [ruling("F1", "open"), ruling("F1", "resolved")], "F1 P1 open"],
    ["that lists it again closes nothing", [finding()], [ruling("F1", "resolved")], "F1 P1 open"],
    ["knows it by same_as", [finding({ title: "Other", code_location: "b.js:1", same_as: "F1" })], [], "F1 P1 open"],
    ["knows it on another line", [finding({ code_location: "./index.js:40-44" })], [], "F1 P1 open"],
    ["knows it in other type", [finding({ title: "a MISSING name crashes greet()." })], [], "F1 P1 open"],
    ["numbers it anew in another file", [finding({ code_location: "b.js:1" })], [], "F1 P1 open, F2 P1 open"],
    ["numbers anew on an unknown same_as", [finding({ title: "Other", same_as: "F9" })], [], "F1 P1 open, F2 P1 open"],
    ["keeps the graver of two readings", [finding({ priority: 3 }), finding({ priority: 0 })], [], "F1 P0 open"],
  ])("%s", (_, findings, rulings, expected) => {
    expect(inShort(after(open, findings, rulings))).toBe(expected);
  });

  it("reopens a closed finding by listing it, and not by a ruling", () => {
    const closed = after(open, [], [ruling("F1", "resolved")]);
    expect(inShort(after(closed, [finding()]))).toBe("F1 P1 open");
    expect(inShort(after(closed, [], [ruling("F1", "open")]))).toBe("F1 P1 resolved");
  });

  it.each([
    [0, "F1 P0 open"],
    [1, "F1 P1 dismissed"],
    [2, "F1 P1 dismissed"],
  ])("that lists a dismissed P1 as P%i leaves %s", (priority, expected) => {
    expect(inShort(after(waive(open, ["F1"], "dismissed", BY), [finding({ priority })]))).toBe(expected);
  });
});

describe("a finding of the guard's", () => {
  const skip = { path: "index.js", line: 1, title: "A test is skipped", body: "`a` is skipped.", since: "base" };
  const raised = applyGuard(open, [skip], 1);

  it("is numbered like any other, and closed by the guard alone", () => {
    const softened = finding({ title: skip.title, same_as: "F2", priority: 3 });
    expect(inShort(after(raised, [softened], [ruling("F2", "resolved")]))).toBe("F1 P1 open, F2 P1 open, F3 P3 open");
    expect(inShort(applyGuard(raised, [], 2))).toBe("F1 P1 open, F2 P1 resolved");
  });

  it("stays accepted only for the very change that was accepted", () => {
    const accepted = waive(raised, ["F2"], "accepted", BY);
    expect(applyGuard(accepted, [skip], 2)[1].status).toBe("accepted");
    expect(applyGuard(accepted, [{ ...skip, body: "`a` and `b` are skipped." }], 2)[1].status).toBe("open");
  });
});
