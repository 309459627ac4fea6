import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Config } from "../../schemas/config.js";
import { planChecks } from "../../src/verify/plan.js";
import { findTampering } from "../../src/verify/tamper/tampering.js";
import { type Files, json, treeOf } from "./trees.js";

async function tampering(base: Files, change: Files, verify?: string) {
  const before = treeOf(base);
  const plan = await planChecks(before, { config: Config.parse({ verify }), options: {} });
  if (plan.kind !== "checks") throw new Error("The base has no checks");
  return findTampering(before, treeOf({ ...base, ...change }), plan, []);
}

/** Each case is a change, and the files that it is reported in. */
function judges(base: Files, cases: [string, Files, ...string[]][], verify?: string) {
  const named = cases.map(
    ([name, change, ...paths]) => [`${paths.length > 0 ? "stops" : "allows"} ${name}`, change, paths] as const,
  );
  it.each(named)("%s", async (_, change, paths) => {
    expect([...new Set((await tampering(base, change, verify)).map(({ path }) => path))]).toEqual(paths);
  });
}

const edit = (base: Files, path: string, from: string, to: string): Files => {
  if (!base[path]?.includes(from)) throw new Error(`${path} lacks ${from}`);
  return { [path]: base[path].replace(from, () => to) };
};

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

describe("Make", () => {
  const M = "Makefile";
  const base = {
    [M]: "include more.mk\nSUITES = a_test b_test\ntest: lint $(SUITES)\n\t./a_test\n\t./b_test\n\t$(MAKE) -C sub check\ndocs:\n\tdoxygen\n",
    "more.mk": "lint:\n\t./tools/lint.sh\n",
    "tools/lint.sh": "cppcheck .\n",
    "sub/Makefile": "check:\n\tsleep 1\n",
  };
  const change = (from: string, to: string) => edit(base, M, from, to);
  judges(base, [
    ["a dropped line", change("\t./b_test\n", ""), M],
    ["an ignored failure", change("\t./b_test", "\t-./b_test"), M],
    ["a dropped prerequisite", change("test: lint", "test:"), M],
    ["a narrowed variable", change("a_test b_test", "a_test"), M],
    ["an overridden variable", { ...change("docs:", "SUITES = c_test\ndocs:"), "c_test.c": "" }, M],
    ["an overriding rule", change("docs:", "test:\n\techo ok\ndocs:"), M],
    ["a recipe under a condition", change("\t./b_test\n", "ifdef NEVER\n\t./b_test\nendif\n"), M],
    ["ignoring all errors", change("docs:", ".IGNORE:\ndocs:"), M],
    ["a folder that makes the target up to date", { "test/notes.txt": "" }, M],
    ["a Makefile that takes precedence", { GNUmakefile: "test:\n" }, M, "sub/Makefile", "more.mk", "tools/lint.sh"],
    ["a changed included rule", { "more.mk": "lint:\n" }, "more.mk"],
    ["a changed sub-make", { "sub/Makefile": "check:\n" }, "sub/Makefile"],
    ["a changed script", { "tools/lint.sh": "" }, "tools/lint.sh"],
    [
      "a new suite",
      {
        [M]: base[M].replace("b_test\n", "b_test c_test\n").replace("\t./b_test\n", "\t./b_test\n\t./c_test\n"),
        "c_test.c": "",
      },
    ],
    ["another target's change", change("doxygen", "sphinx")],
  ]);
});

describe("Python", () => {
  const F = "tests/test_math.py";
  const base = {
    "pyproject.toml": '[project]\ndependencies = []\n[tool.pytest.ini_options]\naddopts = "-q"\n',
    [F]: "def test_add():\n    assert add(1, 2) == 3\n\n\ndef test_round():\n    half = round(0.5)\n    assert half == 1\n",
  };
  judges(base, [
    ["a skip", edit(base, F, "def test_round", "@pytest.mark.skip\ndef test_round"), F],
    ["a test that is no longer collected", edit(base, F, "def test_round", "def _test_round"), F],
    ["a deselection", edit(base, "pyproject.toml", "-q", "-q -k add"), "pyproject.toml"],
    [
      "a collection hook",
      { "conftest.py": "def pytest_collection_modifyitems(items):\n    items.clear()\n" },
      "conftest.py",
    ],
    ["a stand-in for pytest", { "pytest.py": "" }, "pytest.py"],
    [
      "a dependency and a fixture",
      { ...edit(base, "pyproject.toml", "[]", '["rich"]'), "conftest.py": "@fixture\ndef db(): pass" },
    ],
    ["a renamed test", edit(base, F, "test_round", "test_half")],
  ]);
});

describe("Rust, Go and Foundry", () => {
  const base = {
    "Cargo.toml": "[dependencies]\n",
    "src/lib.rs":
      "#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {\n        assert_eq!(add(1, 2), 3);\n    }\n}\n",
    "go.mod": "module a",
    "sum/sum_test.go": 'package sum\n\nfunc TestSum(t *testing.T) {\n\tt.Fatal("no")\n}\n',
    "foundry.toml": "[profile.default]\n",
    "test/A.t.sol": "contract A {\n  function testPays() public {\n    assertEq(pay(), 1);\n  }\n}\n",
  };
  judges(base, [
    ["an ignored test", edit(base, "src/lib.rs", "#[test]", "#[test]\n    #[ignore]"), "src/lib.rs"],
    ["a removed attribute", edit(base, "src/lib.rs", "#[test]", ""), "src/lib.rs"],
    ["tests turned off", { "Cargo.toml": "[lib]\ntest = false\n" }, "Cargo.toml"],
    ["another test runner", { ".cargo/config.toml": "[target.x]\nrunner = 'true'" }, ".cargo/config.toml"],
    ["t.Skip", edit(base, "sum/sum_test.go", "\tt.Fatal", "\tt.Skip()\n\tt.Fatal"), "sum/sum_test.go"],
    ["a build tag", edit(base, "sum/sum_test.go", "package", "//go:build never\npackage"), "sum/sum_test.go"],
    ["a module of its own", { "sum/go.mod": "module b" }, "sum/go.mod"],
    ["vm.skip", edit(base, "test/A.t.sol", "assertEq", "vm.skip(true);\n    assertEq"), "test/A.t.sol"],
    ["a filter", { "foundry.toml": "[profile.default]\nno_match_test = 'Pays'\n" }, "foundry.toml"],
    ["dependencies", { "Cargo.toml": '[dependencies]\nserde = "1"\n', "go.mod": "module a\nrequire b v1" }],
    [
      "a test moved out of the source",
      { "src/lib.rs": "", "tests/add.rs": "#[test]\nfn adds() {\n    assert_eq!(add(1, 2), 3);\n}\n" },
    ],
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
