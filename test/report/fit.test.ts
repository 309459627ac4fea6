import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { fit } from "../../src/report/fit.js";

const part = (letter: string, rank: number, length = 100) => ({ text: letter.repeat(length), rank });
const initials = (text: string) =>
  text
    .split("\n\n")
    .map((block) => block[0])
    .join("");

describe("fit", () => {
  it.each([
    ["keeps all that fits exactly", [part("a", 0), part("", 0), part("b", 1)], 202, "ab"],
    ["drops the least important, and says so", [part("a", 2), part("b", 0), part("c", 1)], 300, "bc_"],
    ["drops the later of two equals", [part("a", 1), part("b", 1)], 200, "a_"],
    ["lets no oversized part push others out", [part("a", 0, 999), part("b", 5)], 200, "b_"],
    ["counts bytes", [part("a", 0), part("é", 1)], 250, "a_"],
  ])("%s", (_, parts, maxBytes, expected) => {
    expect(initials(fit(parts, maxBytes))).toBe(expected);
  });

  it("never passes the limit", () => {
    const parts = fc.array(fc.record({ text: fc.string({ unit: "binary" }), rank: fc.nat(3) }));
    const property = fc.property(parts, fc.nat(200), (given, max) => Buffer.byteLength(fit(given, max)) <= max);
    expect(fc.check(property, { seed: 1, numRuns: 500 }).counterexample).toBeNull();
  });
});
