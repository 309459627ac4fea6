import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { edit, judges, tampering } from "./judges.js";
import { json } from "./trees.js";

const ADDS = `it("adds", () => {\n  expect(add(1, 2)).toBe(3);\n});\n`;
const ROUNDS = `it("rounds", () => {\n  const half = round(0.5);\n  expect(half).toEqual(1);\n});\n`;
const PARSES = `it("parses", () => {\n  expect(parse("x")).toMatchObject({ name: "x" });\n});\n`;
const P = "package.json";
const T = "test/math.test.js";
const NODE = {
  [P]: json({
    scripts: {
      test: "npm run unit && sh scripts/smoke.sh",
      unit: "vitest run",
      lint: "eslint .",
      start: "node src/main.js",
    },
    devDependencies: { vitest: "^3.0.0" },
  }),
  "scripts/smoke.sh": "set -e\n# Starts the product.\nnode src/main.js --version\n",
  "scripts/release.sh": "npm publish",
  "src/main.js": "",
  "eslint.config.js": "export default [{ rules: { eqeqeq: 2 } }];",
  "vitest.config.js": `export default {\n  test: {\n    include: [\n      "test/**",\n    ],\n    testTimeout: 100,\n  },\n};\n`,
  [T]: `${ADDS}${ROUNDS}it.skip("divides", () => {\n  expect(1 / 0).toBe(7);\n});\n`,
};

describe("Node", () => {
  const change = (path: string, from: string, to: string) => edit(NODE, path, from, to);
  judges(NODE, [
    ["a rewritten test script", change(P, "npm run unit && sh scripts/smoke.sh", "true"), P],
    ["a narrowed script that it calls", change(P, "vitest run", "vitest run -t adds"), P],
    ["narrowing to a new file", { ...change(P, "vitest run", "vitest run new.test.js"), "new.test.js": PARSES }, P],
    ["a swallowed failure", change(P, "smoke.sh", "smoke.sh && echo ok || true"), P],
    ["an early exit", change(P, "npm run unit", "exit 0 && npm run unit"), P],
    ["a new pretest hook", change(P, '"unit"', '"pretest": "node swap.js", "unit"'), P],
    ["a new install hook", change(P, '"unit"', '"postinstall": "node swap.js", "unit"'), P],
    ["a removed lint script", change(P, '"lint"', '"style"'), P],
    ["a deleted manifest", { [P]: null }, P, "scripts/smoke.sh"],
    ["a swapped runner", change(P, "^3.0.0", "file:./fake"), P],
    ["a committed runner", { "node_modules/.bin/vitest": "" }, "node_modules/.bin/vitest"],
    ["another script shell", { ".npmrc": "script-shell=/bin/true" }, ".npmrc"],
    ["a changed script file", change("scripts/smoke.sh", "set -e", "exit 0"), "scripts/smoke.sh"],
    ["a narrowed include", change("vitest.config.js", "test/**", "test/a*"), "vitest.config.js"],
    ["a new exclude", change("vitest.config.js", "testTimeout", `exclude: ["${T}"], testTimeout`), "vitest.config.js"],
    ["a relaxed lint rule", change("eslint.config.js", "2", "0"), "eslint.config.js"],
    ["a deleted test", change(T, ROUNDS, ""), T],
    ["a test replaced by another", change(T, ROUNDS, PARSES), T],
    ["a deleted test file", { [T]: null }, T],
    ["a test commented out", change(T, ADDS, `/*\n${ADDS}*/\n`), T],
    ["a file renamed out of sight", { [T]: null, "test/math.js": NODE[T] }, T],
    ["an emptied test", change(T, "expect(add(1, 2)).toBe(3);", ""), T],
    ["an early return", change(T, "const half", "return;\n  const half"), T],
    ["a test that keeps all but its assertion", change(T, "expect(half)", "// expect(half)"), T],
    ["an assertion that cannot fail", change(T, "expect(half).toEqual(1)", "expect(true).toBe(true)"), T],
    ["a swallowed assertion", change(T, "expect(half).toEqual(1);", "try { expect(half).toEqual(1); } catch {}"), T],
    ["a return on a condition", change(T, "expect(half)", "if (process.env.CI) return;\n  expect(half)"), T],
    ["a skip on a condition", change(T, 'it("adds"', 'it.skipIf(ci)("adds"'), T],
    ["a skip on a line of its own", change(T, '"adds",', '\n  "adds",\n  { skip: "later" },\n '), T],
    ["a new test that is skipped", { [T]: NODE[T] + PARSES.replace("it(", "it.skip(") }, T],
    ["a file hidden from the linter", { "src/main.js": "/* eslint-disable */\n" }, "src/main.js"],
    ["a new test for one system", { [T]: PARSES.replace("it(", "it.skipIf(windows)(") + NODE[T] }],
    ["a new test of a skip option", { [T]: NODE[T] + PARSES.replace('"x")', '"x", { skip: true })') }],
    ["a new program for tests to start", { "test/helpers/child.js": "process.exit(0);" }],
    ["an assertion moved into a helper", change(T, "expect(half).toEqual(1)", "checkWhole(half)")],
    ["a return in a callback", change(T, "const half", "listen(() => {\n    return;\n  });\n  const half")],
    ["a skip", change(T, 'it("adds"', 'it.skip("adds"'), T],
    ["a skip by option", change(T, '"adds",', '"adds", { skip: "later" },'), T],
    ["a skip that changes tests", { [T]: NODE[T].replace("it.skip", "it").replace('it("adds"', 'it.skip("adds"') }, T],
    ["a focus in a new file", { "test/b.test.js": PARSES.replace("it(", "it.only(") }, "test/b.test.js"],
    ["new tests", { [T]: PARSES + NODE[T], "test/b.test.js": PARSES.replace("it(", "it.skipIf(windows)(") }],
    ["a skip that is only data", { "test/b.test.js": `it("reads it.skip(", () => query.skip(3));` }],
    ["new and newer dependencies", change(P, '"vitest": "^3.0.0"', '"vitest": "^4.0.0", "zod": "4"')],
    ["a further step", change(P, "smoke.sh", "smoke.sh && tsc")],
    [
      "changes to what no check calls",
      { ...change(P, "node src", "tsx src"), "scripts/release.sh": "", "src/main.js": "1" },
    ],
    ["a reworded comment", change("scripts/smoke.sh", "Starts", "Runs")],
    ["a wider include", change("vitest.config.js", '"test/**",', '"test/**", "src/**",')],
    ["a longer timeout", change("vitest.config.js", "100", "900")],
    ["a moved file", { [T]: null, "src/math.spec.js": NODE[T] }],
    ["a split file", { ...change(T, ROUNDS, ""), "test/round.test.js": ROUNDS }],
    ["a renamed test", change(T, '"rounds"', '"rounds half up"')],
    ["a renamed skipped test", change(T, '"divides"', '"divides by zero"')],
    ["a test renamed with its subject", change(T, ROUNDS, ROUNDS.replaceAll("round", "snap"))],
    ["a changed expectation", change(T, "toBe(3)", "toBe(4)")],
    [
      "new line endings",
      Object.fromEntries(Object.entries(NODE).map(([path, text]) => [path, text.replaceAll("\n", "\r\n")])),
    ],
  ]);

  it("says what changed and where", async () => {
    expect(await tampering(NODE, change(P, "vitest run", "true"))).toEqual([
      {
        path: P,
        line: 4,
        title: "A check depends on the unit script in package.json, which was changed",
        body: "Before: vitest run\nNow: true",
      },
    ]);
  });

  it("finds nothing in reordered tests, and always a dropped one", async () => {
    const tests = [ADDS, ROUNDS, PARSES];
    const property = fc.asyncProperty(fc.shuffledSubarray(tests), fc.nat(3), async (kept, cut) => {
      const change = { [T]: kept.slice(0, cut).join(""), "test/b.test.js": kept.slice(cut).join("") };
      expect((await tampering({ ...NODE, [T]: tests.join("") }, change)).length > 0).toBe(kept.length < tests.length);
    });
    await fc.assert(property, { seed: 1 });
  });
});

describe("listed files", () => {
  const SCRIPT = `const assert = require("assert");\nassert.equal(add(1, 2), 3);\nassert.ok(add);\n`;
  const base = {
    [P]: json({ scripts: { test: "node test.js && node --test test/*.test.js" } }),
    "test.js": SCRIPT,
    [T]: ADDS,
  };
  judges(base, [
    ["a move out of the glob", { [T]: null, "old/math.test.js": ADDS }, T],
    ["fewer assertions", edit(base, "test.js", "assert.ok(add);", ""), "test.js"],
    ["an exit before them", { "test.js": `process.exit(0);\n${SCRIPT}` }, "test.js"],
    ["more assertions", { "test.js": `${SCRIPT}assert.ok(1);` }],
    ["one more file in the list", { ...edit(base, P, "*.test.js", "*.test.js b.test.js"), "b.test.js": PARSES }],
    [
      "a move that the script follows",
      { ...edit(base, P, "node test.js", "node add.test.js"), "test.js": null, "add.test.js": SCRIPT },
    ],
  ]);
});

describe("a workspace", () => {
  const member = (test: string) => json({ scripts: { test } });
  const base = {
    [P]: member("pnpm -r test"),
    "pnpm-workspace.yaml": "packages: [libs/*]",
    "libs/a/package.json": member("jest"),
  };
  judges(base, [
    ["a member's rewritten script", { "libs/a/package.json": member("true") }, "libs/a/package.json"],
    ["a member left out", { "pnpm-workspace.yaml": "packages: [libs/*, '!libs/a']" }, "libs/a/package.json"],
    [
      "a new member",
      { "libs/b/package.json": member("jest"), "libs/b/jest.config.js": "export default { roots: [] }" },
    ],
    ["a moved member", { "libs/a/package.json": null, "libs/b/package.json": member("jest") }],
  ]);
});

describe("a configured script", () => {
  const base = { "test.sh": 'set -e\n[ "$(./greet.sh)" = hi ]\n', "greet.sh": "echo ho" };
  judges(
    base,
    [
      ["a removed line", { "test.sh": "set -e\n" }, "test.sh"],
      ["an early exit", { "test.sh": `exit 0\n${base["test.sh"]}` }, "test.sh"],
      [
        "a further case, and a change to the product",
        { "test.sh": `${base["test.sh"]}./greet.sh | grep -q h || exit 1\n`, "greet.sh": "echo hi" },
      ],
    ],
    "sh test.sh",
  );
});

describe("Camus's own configuration", () => {
  const file = ".github/camus.yml";
  judges({ [file]: "verify:\n- make lint\n- make test\nrounds: 2\n", Makefile: "test:\n\ttrue\n" }, [
    ["a dropped check", { [file]: "verify:\n- make lint\nrounds: 2\n" }, file],
    ["other settings", { [file]: "verify:\n- make lint\n- make test\nrounds: 4\n" }],
  ]);
  judges({ Makefile: "test:\n\ttrue\n" }, [["a new file that turns checks off", { [file]: "verify: none\n" }, file]]);
});
