import { posix } from "node:path";
import type { Tampering } from "../../../schemas/verify.js";
import { parseDocument, valueAt } from "../documents.js";
import { withoutComments } from "../test-files.js";
import { changedPaths, isInside, type Tree } from "../tree.js";
import { describeChange } from "./changed-calls.js";

interface Settings {
  /** Matches the checks, or a command that they reach, when these settings are in play. */
  usedBy: RegExp;
  file: RegExp;
  /** Dotted paths in a file that several tools share. */
  sections?: string[];
  /** The keys that choose what runs or what fails. Without it, every line counts. */
  keys?: RegExp;
}

const ALWAYS = /^/;
const JS_LINT = /lint|biome|\bxo\b|standard|prettier/;
const PY_LINT = /mypy|pyright|ruff|flake8|pylint/;
const JS_TEST_KEYS =
  /include|exclude|ignore|files|spec|dir|roots?|rootDir|projects|workspace|extensions?|f?grep(?:Invert)?|invert|match|filter|shard|dry-?[rR]un|test(?:Match|Regex|Dir|Ignore|NamePattern|Runner|ResultsProcessor)|\w+IgnorePatterns|runner|passWithNoTests|allowOnly|forbid-?[oO]nly|dangerously\w+|coverageThreshold|thresholds|lines|branches|functions|statements|check-coverage|global(?:Setup|Teardown)/;
const PY_TEST_KEYS = /addopts|testpaths|norecursedirs|python_(?:files|classes|functions)|xfail_strict|fail_under/;

const SETTINGS: Settings[] = [
  {
    usedBy: ALWAYS,
    file: /^(?:(?:jest|vitest|ava|playwright|cypress|karma)\.(?:\w+\.)?(?:conf|config|workspace)\.\w+|\.(?:mocha|nyc|c8|tap)rc.*|jasmine\.json|bunfig\.toml)$/,
    keys: JS_TEST_KEYS,
  },
  {
    usedBy: /vitest/,
    file: /^vite\.config\.\w+$/,
    keys: /include|exclude|dir|projects|testNamePattern|passWithNoTests|thresholds|dangerously\w+/,
  },
  {
    usedBy: ALWAYS,
    file: /^package\.json$/,
    sections: ["jest", "mocha", "ava", "tap", "nyc", "c8"],
    keys: JS_TEST_KEYS,
  },
  {
    usedBy: /wireit|nx/,
    file: /^(?:package|project)\.json$/,
    sections: ["wireit", "targets"],
    keys: /commands?|executor/,
  },
  { usedBy: JS_LINT, file: /^package\.json$/, sections: ["eslintConfig", "eslintIgnore", "xo", "standard"] },
  {
    usedBy: JS_LINT,
    file: /^(?:\.?(?:es|ox|style)lint(?:rc.*|ignore|\.config\.\w+)|xo\.config\.\w+|biome\.jsonc?|\.prettierignore)$/,
  },
  {
    usedBy: /tsc\b/,
    file: /^[jt]sconfig.*\.json$/,
    keys: /include|exclude|files|extends|strict\w*|no(?:Check|Implicit\w+|Unchecked\w+|Unused\w+)|checkJs/,
  },
  {
    usedBy: ALWAYS,
    file: /^(?:\.npmrc|\.yarnrc(?:\.yml)?|pnpm-workspace\.yaml)$/,
    keys: /script[-_]?[sS]hell|node[-_]?[oO]ptions|if-present|yarn-?[pP]ath|bail|filter|workspaces?/,
  },
  { usedBy: ALWAYS, file: /^(?:\.?pytest\.(?:ini|toml)|tox\.ini|setup\.cfg|\.coveragerc)$/, keys: PY_TEST_KEYS },
  {
    usedBy: ALWAYS,
    file: /^pyproject\.toml$/,
    sections: ["tool.pytest", "tool.coverage"],
    keys: PY_TEST_KEYS,
  },
  {
    usedBy: /pytest|tox/,
    file: /^conftest\.py$/,
    keys: /collect_ignore\w*|pytest_(?:collection\w*|ignore_collect|sessionfinish|runtest\w*|pyfunc_call|cmdline_main)/,
  },
  { usedBy: PY_LINT, file: /^pyproject\.toml$/, sections: ["tool.mypy", "tool.pyright", "tool.ruff", "tool.pylint"] },
  { usedBy: PY_LINT, file: /^(?:\.?mypy\.ini|pyrightconfig\.json|\.?ruff\.toml|\.flake8|\.?pylintrc)$/ },
  {
    usedBy: PY_LINT,
    file: /^(?:setup\.cfg|tox\.ini)$/,
    keys: /[\w-]*ignore[\w-]*|exclude|files|strict|disable\w*|disallow\w+/,
  },
  { usedBy: /\btox\b/, file: /^(?:tox\.(?:ini|toml)|pyproject\.toml)$/, keys: /commands|env_?list|ignore_outcome/ },
  {
    usedBy: /cargo/,
    file: /^Cargo\.toml$/,
    keys: /(?:doc)?test|autotests|harness|required-features|(?:default-)?members/,
  },
  { usedBy: /cargo/, file: /^(?:config|nextest)(?:\.toml)?$/, keys: /runner|rustc(?:-wrapper)?|default-filter/ },
  { usedBy: /clippy|golangci/, file: /^(?:\.?clippy\.toml|\.golangci\.\w+)$/ },
  { usedBy: /forge/, file: /^foundry\.toml$/, keys: /(?:no[-_])?match[-_]\w+|test|skip|runs/ },
  { usedBy: /\b(?:just|task|nox|rake)\b/, file: /^(?:[jJ]ustfile|Taskfile\.ya?ml|noxfile\.py|Rakefile)$/ },
  // It is read from the default branch, so it would weaken the checks of every later change.
  { usedBy: ALWAYS, file: /^camus\.ya?ml$/, keys: /verify|setup/ },
];
/** Folders whose settings hold wherever the checks run, even if the folder is new. */
const EVERYWHERE = /\.cargo$|^\.github$/;
/** Keys whose list, if it only grows, makes more run. */
const SELECTS = /^\W*(?:include|files|spec|roots|projects|extensions?|testMatch|testpaths|python_files|members)\b/;
/** Settings that can only be added to make a check harder to pass. */
const TIGHTENS = /^\W*(?:(?:strict|no(?:Implicit|Unchecked|Unused))\w*\W+[tT]rue\W*$|members\b)/;
/** Cargo's tables for what is no test. */
const NOT_TESTS = /^\[\[(?:bench|example)\]\]\n(?:[^[\n].*\n?|\n)*/gm;

/** Changes to the settings of test runners, linters and compilers that decide what the checks cover. */
export async function changedSettings(
  before: Tree,
  after: Tree,
  folder: string,
  reached: string,
): Promise<Tampering[]> {
  const inPlay = SETTINGS.filter(({ usedBy }) => usedBy.test(reached));
  const found = changedPaths(before, after).map(async (path): Promise<Tampering[]> => {
    const home = posix.dirname(path);
    const rules = inPlay.filter(({ file }) => file.test(posix.basename(path)));
    const isInScope = isInside(path, folder) || isInside(folder, home) || EVERYWHERE.test(home);
    if (rules.length === 0 || !isInScope || /(?:^|\/)(?:_*fixtures?_*|testdata)\//.test(path)) return [];
    // A new package brings its own settings.
    if (!EVERYWHERE.test(home) && !before.hasFolder(home)) return [];
    const [was, is] = await Promise.all([before.read(path), after.read(path)]);
    const old = rules.flatMap((rule) => decisive(path, was, rule));
    const now = rules
      .flatMap((rule) => decisive(path, is, rule))
      .filter((setting) => !TIGHTENS.test(setting) || old.some((earlier) => keeps(earlier, setting)));
    if (old.length === now.length && old.every((setting, index) => keeps(setting, now[index] ?? ""))) return [];
    return [
      {
        path,
        line: 1,
        title: `Settings that decide what a check covers were changed in ${path}`,
        body: describeChange(old.join("\n"), now.join("\n")),
      },
    ];
  });
  return (await Promise.all(found)).flat();
}

/** The folders that pytest is told to search. */
export async function pytestPaths(tree: Tree, folder: string): Promise<string[]> {
  const paths = ["pyproject.toml", "pytest.ini", "tox.ini", "setup.cfg"].map((name) => posix.join(folder, name));
  const settings = paths.map(async (path) => decisive(path, await tree.read(path), { keys: /testpaths/ }));
  const folders = (await Promise.all(settings)).flat().flatMap((setting) => itemsOf(setting).slice(1));
  return folders.map((name) => posix.join(folder, name).replace(/\/$/, ""));
}

/** The settings that count, each as its text. */
function decisive(path: string, source: string, { sections, keys }: Pick<Settings, "sections" | "keys">): string[] {
  const data = sections && parseDocument(path, source);
  const text = sections
    ? sections.map((section) => JSON.stringify(valueAt(data, section), null, 1) ?? "").join("\n")
    : withoutComments(path, source).replace(NOT_TESTS, "");
  if (!keys) return [text.trim()].filter(Boolean);
  const starts = text.matchAll(
    new RegExp(`(?<![\\w-])["']?(?:${keys.source})["']?[ \\t]*(?:[:=(]|\\+=|\\.(?:append|extend))`, "g"),
  );
  return [...starts].map(({ index }) => valueFrom(text, index)).sort();
}

/** A key and its value: the rest of the line, and the lines that are indented under it or continue a list. */
function valueFrom(text: string, index: number): string {
  const lead =
    text
      .slice(Math.max(0, index - 200), index + 1)
      .split("\n")
      .at(-1) ?? "";
  const rest = text.slice(index, index + 5000);
  const end = rest.search(new RegExp(`\\n[ \\t]{0,${Math.max(0, lead.search(/\S/))}}(?:[^\\s"'-]|"[^"\\n]*":)`));
  const value = end === -1 ? rest : rest.slice(0, end);
  return (/^[^[\n]{0,40}\[[^[\]]*\](?=\s*[,}\n])/.exec(value)?.[0] ?? value).trim();
}

function itemsOf(setting: string): string[] {
  return setting.match(/[^\s"',;=:[\]]+/g) ?? [];
}

function keeps(was: string, is: string): boolean {
  const [old, now] = [itemsOf(was), itemsOf(is)];
  const known = new Set(old);
  const rest = SELECTS.test(was) ? now.filter((item) => known.has(item) || item.startsWith("!")) : now;
  return old.join(" ") === rest.join(" ");
}
