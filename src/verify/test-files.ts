import { changedPaths, type Tree } from "./tree.js";

const NAMED_AS_TEST =
  /(?:^|[/._-])(?:tests?|spec)\.(?:[cm]?[jt]sx?|py|go|rb|sh|c|cc|cpp|exs|php)$|(?:^|\/)test[_-][^/]*\.(?:[cm]?[jt]s|py|rb|sh|c|cc|cpp)$|\.t\.sol$|\.bats$|Tests?\.(?:java|kt|cs|php|swift)$/;
const TEST_FOLDER = /(?:^|\/)(?:tests?|specs?|__tests__|e2e)\//;
const SUPPORT =
  /(?:^|\/)(?:_*fixtures?_*|testdata|__snapshots__|__mocks__|node_modules|vendor)\/|(?:^|\/)conftest\.py$/;
const CODE = /\.(?:[cm]?[jt]sx?|py|go|rs|sol|rb|sh|bats|c|cc|cpp|java|kt|cs|php|swift|exs)$/;

/** How a test begins, by file ending. The last group that matches is its name. */
const OPENINGS: [RegExp, RegExp][] = [
  [
    /\.[cm]?[jt]sx?$/,
    /(?<![\w.$])(?:(?:t|Deno)\.)?[xf]?(?:it|test|specify)(?:\.\w+)*(?:(?<=If)\(.{1,200}?\))?(?:\(\s*(["'`])((?:\\.|(?!\1)[^\\\n]){1,300})\1|(?<=\.(each|for))[(`])/g,
  ],
  [/\.py$/, /^[ \t]*(?:async )?def (test\w*)/gm],
  [/_test\.go$/, /^func (?:\([^)\n]*\) )?((?:Test|Fuzz|Example)\w*)|\bt\.Run\("([^"\n]+)"/gm],
  [/\.rs$/, /#\[(?:\w+::)?(?:rs)?test\b[^\n\]]*\](?:\s*#\[[^\n]*\])*\s*(?:pub )?(?:async )?fn (\w+)/g],
  [/\.sol$/, /\bfunction ((?:test|invariant)\w*)/g],
  [/\.(?:java|kt)$/, /@Test\b[^{]{0,300}?(?:void|fun) (\w+)/g],
  [/\.(?:rb|exs|bats)$/, /^[ \t]*(?:(?:it|@?test) (["'])(.{1,300}?)\1|def (test_\w+))/gm],
];
const ASSERTION =
  /\b(?:assert\w*|expect\w*|should|raises|throw|t\.(?:Error|Fatal|Fail|is|not|true|false|ok|deepEqual|equal|throws)\w*|require\.[A-Z]\w*)\b/g;
const TRUISM = /\b(?:assert(?:\.ok|True|!)?|expect)(?:\((?:[tT]rue|1)[,)]| True\b(?= *(?:[,#]|$)))/gm;
const BODY_LENGTH = 20_000;

export interface Test {
  path: string;
  name: string;
  line: number;
  /** The last line. */
  end: number;
  /** What follows the name, to the end of its block. */
  block: string;
  /** The block, up to any test inside it. */
  body: string;
}

export interface TestFile {
  path: string;
  /** Without comments, and with every line where it was. */
  code: string;
  tests: Test[];
}

export function isNamedAsTest(path: string): boolean {
  return NAMED_AS_TEST.test(path) && !SUPPORT.test(path);
}

export function isTestFile(path: string): boolean {
  return isNamedAsTest(path) || (TEST_FOLDER.test(path) && CODE.test(path) && !SUPPORT.test(path));
}

/** Tests, and the helpers and data that go with them. */
export function belongsToTests(path: string): boolean {
  return (
    NAMED_AS_TEST.test(path) || TEST_FOLDER.test(path) || (SUPPORT.test(path) && !/node_modules|vendor/.test(path))
  );
}

/** Both sides of every changed file that can hold tests. Rust keeps some beside the code. */
export async function changedTestFiles(before: Tree, after: Tree): Promise<{ old: TestFile[]; now: TestFile[] }> {
  const paths = changedPaths(before, after).filter(
    (path) => isTestFile(path) || (path.endsWith(".rs") && !SUPPORT.test(path)),
  );
  const side = (tree: Tree): Promise<TestFile[]> =>
    Promise.all(paths.filter((path) => tree.has(path)).map(async (path) => parseTestFile(path, await tree.read(path))));
  const [old, now] = await Promise.all([side(before), side(after)]);
  return { old, now };
}

export function countAssertions(code: string): number {
  return code.replace(TRUISM, "").match(ASSERTION)?.length ?? 0;
}

/** Blanks the comments that begin a line. Those are the ones that can switch code off. */
export function withoutComments(path: string, text: string): string {
  const comment = /\.(?:[cm]?[jt]sx?|jsonc?|go|rs|sol|c|cc|cpp|java|kt|cs|php|swift)$/.test(path)
    ? /^[ \t]*(?:\/\/(?!go:build| \+build).*|\/\*[\s\S]*?(?:\*\/|(?![\s\S])))/gm
    : /^[ \t]*#(?!!).*/gm;
  return text.replaceAll("\r\n", "\n").replace(comment, (found) => found.replace(/.+/g, ""));
}

function parseTestFile(path: string, text: string): TestFile {
  const code = withoutComments(path, text);
  const opening = OPENINGS.find(([ending]) => ending.test(path))?.[1];
  const matches = opening ? [...code.matchAll(opening)] : [];
  let line = 1;
  const tests = matches.map((match, index): Test => {
    line += code.slice(matches[index - 1]?.index ?? 0, match.index).split("\n").length - 1;
    const start = match.index + match[0].length;
    const lead =
      code
        .slice(Math.max(0, match.index - 200), start)
        .split("\n")
        .at(-match[0].split("\n").length) ?? "";
    const block = blockOf(code.slice(start, start + BODY_LENGTH), lead.search(/\S/));
    const end = line + (match[0] + block).trimEnd().split("\n").length - 1;
    const body = block.slice(0, (matches[index + 1]?.index ?? code.length) - start);
    return { path, name: match.findLast(Boolean) ?? "", line, end, block, body };
  });
  return { path, code, tests: path.endsWith(".py") ? unshadowed(code, tests) : tests };
}

/** In Python, a later test or class of the same name replaces an earlier one without a word. */
function unshadowed(code: string, tests: Test[]): Test[] {
  const lastClasses = new Map<string, number>();
  let scope = { owner: "", since: 0, inner: 0 };
  const scopes = code.split("\n").map((text, line) => {
    const [, indent, keyword, name = ""] = /^([ \t]*)(class|def|async def) (\w+)/.exec(text) ?? [];
    if (keyword === "class" && indent) scope = { ...scope, inner: line };
    else if (keyword === "class") {
      lastClasses.set(name, line);
      scope = { owner: name, since: line, inner: 0 };
    } else if (indent === "") scope = { owner: "", since: 0, inner: 0 };
    return scope;
  });
  const last = new Map<string, Test>();
  for (const test of tests) {
    const { owner, since, inner } = scopes[test.line - 1] ?? scope;
    if (since === (lastClasses.get(owner) ?? 0)) last.set(`${owner} ${inner} ${test.name}`, test);
  }
  return [...last.values()];
}

/** Up to the first line that is indented no deeper than the opening, and does not continue it. */
function blockOf(text: string, indent: number): string {
  const end = text.search(new RegExp(`\\n[ \\t]{0,${Math.max(indent, 0)}}[^\\s\\]){]`));
  return end === -1 ? text : text.slice(0, end);
}
