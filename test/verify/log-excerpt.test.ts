import fc from "fast-check";
import { expect, it } from "vitest";
import { EXCERPT_LENGTH, logExcerpt } from "../../src/verify/log-excerpt.js";

const passes = (count: number) => Array.from({ length: count }, (_, i) => `ok ${i} - reports an error\n  took ${i} ms`);

it.each([
  "not ok 7 - adds",
  "--- FAIL: TestAdd",
  "libs/a test: not ok 7",
  "E   assert 4 == 3",
  "src/a.ts(1,2): error TS2322: no",
  "thread 'adds' panicked at a.rs",
])("keeps %j from the middle of a long log, and the summary", (failure) => {
  const excerpt = logExcerpt([...passes(3000), failure, "  expected 3", ...passes(3000), "# fail 1"].join("\n"));
  expect(excerpt).toContain(`${failure}\n  expected 3`);
  expect(excerpt).toMatch(/# fail 1$/);
});

it("spends no room on the passing tests between failures", () => {
  const ticks = Array(20).fill(`libs/a test:  ✓ ${"greets somebody ".repeat(5)}`);
  const failures = ["a", "b", "c", "d", "e", "f"].flatMap((name) => [`libs/a test:  × ${name}`, ...ticks]);
  const details = ["libs/a test: AssertionError: expected 3", ...Array(300).fill("libs/b test: building")];
  expect(logExcerpt([...failures, ...details].join("\n"))).toMatch(/× a.*× f.*expected 3/s);
});

it("drops colours, redrawn progress and the runtime's own frames", () => {
  const log =
    "10%\r100%\r\n\u001b[31mFAIL\u001b[0m\n    at run (node:internal/test:1:1)\n    at add (/workspace/a.js:1:1)";
  expect(logExcerpt(log)).toBe("100%\nFAIL\n    at add (/workspace/a.js:1:1)");
});

it("stays within its length", () => {
  const line = fc.oneof(fc.string({ unit: "binary", maxLength: 600, size: "max" }), fc.constant("error: no"));
  const property = fc.property(fc.array(line, { maxLength: 100, size: "max" }), (lines) => {
    expect(logExcerpt(lines.join("\n")).length).toBeLessThanOrEqual(EXCERPT_LENGTH);
  });
  fc.assert(property, { seed: 1, numRuns: 25 });
});
