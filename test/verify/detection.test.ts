import { describe, expect, it } from "vitest";
import { Config } from "../../schemas/config.js";
import { planChecks } from "../../src/verify/plan.js";
import { readRecipe } from "../../src/verify/recipe.js";
import { type Files, json, treeOf } from "./trees.js";

const settings = (config = {}, options = {}) => ({ config: Config.parse(config), options });
const node = (manifest: object, files: Files = {}): Files => ({
  "package.json": json({ scripts: { test: "vitest" }, dependencies: { vitest: "3" }, ...manifest }),
  ...files,
});
const PYTHON = { "pyproject.toml": "[project]\ndependencies = ['rich>=13']\n", "tests/test_a.py": "" };
const WORKSPACE = {
  "package.json": "{}",
  "pnpm-workspace.yaml": "packages: [libs/*]",
  "pnpm-lock.yaml": "lockfileVersion: '9.0'",
  "libs/a/package.json": json({ scripts: { test: "vitest" } }),
};

describe("detection", () => {
  it.each<[string, Files, string[], string]>([
    ["npm", node({}, { "package-lock.json": "{}" }), ["npm run test"], "npm ci"],
    ["npm without a lockfile", node({}), ["npm run test"], "npm install --no-package-lock"],
    ["yarn", node({}, { "yarn.lock": "" }), ["yarn run test"], "yarn install --frozen-lockfile"],
    [
      "a declared yarn 4",
      node({ packageManager: "yarn@4.5.0" }, { "yarn.lock": "", "bun.lock": "" }),
      ["yarn run test"],
      "--immutable",
    ],
    ["bun", node({}, { "bun.lock": "" }), ["bun run test"], "bun install --frozen-lockfile"],
    ["a pnpm workspace", WORKSPACE, ["pnpm --recursive --if-present run test"], "pnpm install --frozen-lockfile"],
    [
      "types and lint",
      node({ scripts: { test: "a", lint: "b", typecheck: "c" } }),
      ["npm run typecheck", "npm run lint", "npm run test"],
      "npm",
    ],
    ["lint that the tests run", node({ scripts: { test: "npm run lint && a", lint: "b" } }), ["npm run test"], "npm"],
    [
      "a tsconfig",
      node({ dependencies: { typescript: "5" } }, { "tsconfig.json": "{}" }),
      ["npx --no -- tsc --noEmit --skipLibCheck", "npm run test"],
      "npm",
    ],
    [
      "a tsconfig of references",
      node({ dependencies: { typescript: "5" } }, { "tsconfig.json": json({ files: [], references: [] }) }),
      ["npm run test"],
      "npm",
    ],
    ["a types script", node({ scripts: { types: "tsc --noEmit" } }), ["npm run types"], "npm"],
    ["pip", PYTHON, ["python -m pytest"], "pip install 'rich>=13'"],
    ["uv", { ...PYTHON, "uv.lock": "" }, ["python -m pytest"], "uv sync --locked"],
    [
      "Poetry and mypy",
      { ...PYTHON, "poetry.lock": "", "mypy.ini": "[mypy]" },
      ["python -m mypy .", "python -m pytest"],
      "poetry install",
    ],
    [
      "pyright",
      { ...PYTHON, "pyrightconfig.json": "{}" },
      ["python -m pyright", "python -m pytest"],
      "pip install pyright",
    ],
    [
      "a Cargo workspace",
      { "Cargo.toml": "[workspace]", "Cargo.lock": "" },
      ["cargo test --workspace"],
      "cargo fetch --locked",
    ],
    [
      "Go",
      { "go.mod": "require a v1", "a.go": "" },
      ["go build -o /dev/null ./...", "go test ./..."],
      "go mod download",
    ],
    ["Foundry", { "foundry.toml": "[dependencies]\na = '1'" }, ["forge build", "forge test"], "forge soldeer install"],
    ["Make beside Node's tests", node({}, { Makefile: "test:\n" }), ["npm run test"], "npm"],
    [
      "Make beside Node's lint",
      node({ scripts: { lint: "a" } }, { Makefile: "test:\r\n" }),
      ["npm run lint", "make test"],
      "npm",
    ],
  ])("knows %s", async (_, files, commands, install) => {
    expect(await planChecks(treeOf(files), settings())).toEqual({ kind: "checks", commands, folder: "." });
    expect((await readRecipe(treeOf(files), settings(), commands)).steps.join("\n")).toContain(install);
  });

  it.each<[string, Files]>([
    ["npm's placeholder", node({ scripts: { test: 'echo "Error: no test specified" && exit 1' } })],
    ["a broken manifest", { "package.json": "{" }],
    ["a Makefile without the target", { Makefile: "test-all:\ntest := 1\n" }],
    ["a folder of tests in no known language", { "tests/a.txt": "" }],
  ])("finds no verifier in %s", async (_, files) => {
    expect((await planChecks(treeOf(files), settings())).kind).toBe("no_verifier");
  });

  it("runs every name that members have for their type check", async () => {
    const scripts = (name: string) => json({ scripts: { [name]: "tsc" } });
    const tree = treeOf({
      ...WORKSPACE,
      "libs/a/package.json": scripts("typecheck"),
      "libs/b/package.json": scripts("type-check"),
    });
    const commands = ["typecheck", "type-check"].map((name) => `pnpm --recursive --if-present run ${name}`);
    expect(await planChecks(tree, settings())).toMatchObject({ commands });
  });

  it("passes over a member with npm's placeholder, but not over those that a change gives tests", async () => {
    const tested = WORKSPACE["libs/a/package.json"];
    const base = {
      ...WORKSPACE,
      "libs/b/package.json": json({ scripts: { test: "echo no test specified && exit 1" } }),
    };
    const change = {
      ...base,
      "libs/a/package.json": "{}",
      "libs/b/package.json": tested,
      "libs/c/package.json": tested,
    };
    const inEach = (...members: string[]) => members.map((member) => `cd libs/${member} && pnpm run test`);
    expect(await planChecks(treeOf(base), settings())).toMatchObject({ commands: inEach("a") });
    expect(await planChecks(treeOf(base), settings(), treeOf(change))).toMatchObject({
      commands: inEach("a", "b", "c"),
    });
  });

  it("prefers --verify to the configuration, and that to detection", async () => {
    const tree = treeOf(node({}));
    expect(await planChecks(tree, settings({ verify: "None" }))).toEqual({ kind: "off" });
    expect(await planChecks(tree, settings({ verify: ["a", "b"] }))).toMatchObject({ commands: ["a", "b"] });
    expect(await planChecks(tree, settings({ verify: "none" }, { verify: "c" }))).toMatchObject({ commands: ["c"] });
  });

  it("checks a workspace's member in its folder, and installs at the root", async () => {
    const [tree, member] = [treeOf(WORKSPACE), settings({}, { path: "libs/a/" })];
    expect(await planChecks(tree, member)).toEqual({ kind: "checks", commands: ["pnpm run test"], folder: "libs/a" });
    expect((await readRecipe(tree, member, [])).steps.at(-1)).toContain("cd ../.. && pnpm install");
    expect(await planChecks(tree, settings({}, { path: "libs/b" }))).toMatchObject({
      cause: expect.stringContaining("no folder libs/b"),
    });
  });
});

const PACKAGE = { "setup.py": 'setup(long_description=open("README.rst").read())' };

it.each<[string, boolean, Files, Files, object?]>([
  ["source", true, node({}), { "a.js": "1" }],
  ["source, with a plain set-up", true, node({}), { "a.js": "1" }, { setup: "npm ci" }],
  ["source, with git hooks", true, node({ scripts: { prepare: "husky" } }), { "a.js": "1" }],
  ["source, with a build on install", false, node({ scripts: { prepare: "tsc" } }), { "a.js": "1" }],
  ["source, with a building set-up", false, node({}), { "a.js": "1" }, { setup: "npm ci && npm run build" }],
  ["a copied dependency", false, node({ dependencies: { a: "file:a" } }), { "a/a.js": "1" }],
  ["a lockfile", false, node({}, { "package-lock.json": "1" }), { "package-lock.json": "2" }],
  ["a member's manifest", false, WORKSPACE, { "libs/a/package.json": "{}" }],
  ["a README's text", true, { ...PACKAGE, "README.rst": "1" }, { "README.rst": "2" }],
  ["whether a README that setup.py reads exists", false, PACKAGE, { "README.rst": "1" }],
])("after a change to %s, reusing the install is %s", async (_, reused, files, change, config = {}) => {
  const key = async (tree: Files) => (await readRecipe(treeOf(tree), settings(config), [])).key;
  expect((await key(files)) === (await key({ ...files, ...change }))).toBe(reused);
});
