import { describe, expect, it } from "vitest";
import { retroOf } from "../../src/report/retro.js";
import { begun, controlled, finding, onPull, reviewed, runOf, type Step, settled, sha } from "../support/journal.js";

const gate = (pull: number, ...steps: Step[]) =>
  runOf({ id: `gate${pull}`, ...onPull("gate", pull, sha("a")) }, ...begun(sha("0"), null), ...steps);
const dismissed = (pull: number) =>
  gate(pull, reviewed([finding()]), settled, controlled({ name: "dismiss", findings: ["F1"], reason: "No" }), settled);
const spending = (input: number): Step => ({
  type: "spent",
  step: "review",
  vendor: "codex",
  usage: { input, output: 0, cacheRead: 0, cacheWrite: 0 },
  costUsd: null,
});
const upTo = (count: number) => Array.from({ length: count }, (_, index) => index + 1);

describe("the retro", () => {
  it("counts runs at rest, and a finding once however many runs inherit it", () => {
    const first = gate(1, reviewed([finding()]), settled);
    const second = runOf({ ...onPull("gate", 1, sha("b")), ledger: first.ledger }, controlled({ name: "cancel" }));
    expect(retroOf([gate(2), second, first])).toMatchObject({
      runs: 2,
      stopReasons: [{ value: "round_cap", count: 1 }],
      findings: { raised: 1, dismissed: 0 },
      recurring: [],
    });
  });

  it("gives percentiles that runs really had, and counts overlapping steps once", () => {
    const runs = upTo(10).map((pull) => gate(pull, spending(pull * 100), reviewed(), settled));
    expect(retroOf(runs).tokens).toEqual({ p50: 500, p90: 900 });
    const timeline = [
      { step: "review", endedAt: 10_000, ms: 4_000, outage: null },
      { step: "verify", endedAt: 9_000, ms: 2_000, outage: null },
      { step: "fix", endedAt: 90_000, ms: 3_000, outage: null },
    ];
    expect(retroOf([{ ...runs[0], timeline }]).seconds).toEqual({ p50: 7, p90: 7 });
  });

  it("advises only with enough to go on", () => {
    expect(retroOf(upTo(9).map(dismissed)).advice).toEqual([]);
    const { advice, recurring } = retroOf(upTo(10).map(dismissed));
    expect(recurring).toEqual([{ value: finding().title, count: 10 }]);
    expect(advice).toEqual([expect.stringContaining("dismissed"), expect.stringContaining("keeps coming back")]);
  });
});
