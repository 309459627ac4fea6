import type { Test, TestFile } from "../test-files.js";

/** The ways to keep a test from running or from failing. Strings are empty by the time that these are matched. */
interface Language {
  ending: RegExp;
  skips: RegExp[];
  /** These have honest uses too, and matter only on a test that ran without them. */
  limits: RegExp[];
}

const LANGUAGES: Language[] = [
  {
    ending: /\.[cm]?[jt]sx?$/,
    skips: [
      /(?<![\w.$])(?:it|test|describe|suite|context|specify)(?:\.\w+){0,4}?\.(?:skip|only|todo|fails|failing|fixme)\b/,
      /(?<![\w.$])(?:(?:it|test|describe)\[|(?:x(?:it|test|describe|context)|f(?:it|describe))(?=\s*[(.]\s*(?:""|each)))/,
      /(?<![\w.$])(?:t|this|ctx)\.(?:skip|todo)\(/,
      /(?<![\w.$])(?:t\.)?(?:it|test|describe|suite)(?=\(\s*""\s*,\s*\{[^}]{0,100}\b(?:skip|only|todo): *(?:true|""))/,
      /(?<![\w.$])process\.exit(?:\(0?\)|Code\s*=\s*0)/,
    ],
    limits: [
      /\.(?:skipIf|runIf)\b|(?<![\w.$])(?:skip|only|todo): *true|^[ \t]*skip\(/,
      /(?<![\w.$])(?:t\.)?(?:it|test|describe|suite)(?=\(\s*""\s*,\s*\{[^}]{0,100}\b(?:skip|only|todo)\b)/,
    ],
  },
  {
    ending: /\.py$/,
    skips: [
      /\bmark\.(?:skip|xfail)\b|\bpytest\.(?:skip|xfail|exit)\(|@(?:unittest\.)?(?:skip|expectedFailure)\b/,
      /\.skipTest\(|\bSkipTest\b|\b(?:sys\.exit|os\._exit)\(0?\)/,
    ],
    limits: [
      /\bmark\.skipif\b(?<!^(?!pytestmark)\w+ = pytest\.mark\.skipif)/,
      /\bpytest\.importorskip\(|@(?:unittest\.)?skip\w+|__test__\s*=\s*False/,
      // pytest does not look into such a class.
      /^class(?= (?!Test)\w+(?:\((?:object)?\))?:)/,
    ],
  },
  {
    ending: /\.go$/,
    skips: [/\.Skip(?:f|Now)?\((?!\d)|\bos\.Exit\(0\)/],
    limits: [/^\/\/(?:go:build| \+build).*/],
  },
  {
    ending: /\.rs$/,
    skips: [/#\[ignore\b/],
    limits: [/#\[(?:should_panic|cfg_attr\(.*ignore\b)|#!?\[cfg\((?!test\)).*/],
  },
  {
    ending: /\.sol$/,
    skips: [/\bvm\.skip\(/],
    limits: [/^abstract contract|\bfunction (?=testFail|test\w*\([^{]{0,200}\b(?:internal|private)\b)/],
  },
  {
    ending: /\.(?:java|kt|rb|exs|bats)$/,
    skips: [/@(?:Disabled|Ignore)\b|@tag :skip|^[ \t]*(?:skip|pending|xit|fit)\b/],
    limits: [],
  },
];
/** A pytest condition that is given a name counts where the name is used. */
const NAMED_CONDITION = /^\w+(?= = pytest\.mark\.skipif)/gm;
const STRING = /(["'`])(?:\\.|(?!\1)[^\\\n]){0,300}\1/g;
const LINE_LENGTH = 500;
const CONDITION = /\b(?:if|unless|else|except|catch|case)\b/;
/** Decorators, and what they may stand on, reach as far as the block that follows. */
const DECORATOR = /^\s*(?:@|#\[)/;
const DECORATOR_LINES = 200;
const OPENS_BLOCK = /^\s*\(?(?:[xf]?(?:describe|suite|context)|test\.describe|class|abstract contract)\b/;

export interface Mark {
  line: number;
  text: string;
  /** The same for two marks that have the same effect. */
  kind: string;
  /** Whether it holds even on a new test: it is a skip, and no condition stands before it. */
  isOutright: boolean;
  /** The tests that it applies to; null if it stands apart from them, and so may reach any. */
  tests: Test[] | null;
}

export function marksOf({ path, code, tests }: TestFile): Mark[] {
  const language = LANGUAGES.find(({ ending }) => ending.test(path));
  if (!language) return [];
  const lines = code.split("\n").map((line) => line.slice(0, LINE_LENGTH));
  const text = lines.map((line) => line.replace(STRING, '""')).join("\n");
  const names = text.match(NAMED_CONDITION);
  const named = names ? [new RegExp(`@(?:${names.join("|")})$`)] : [];
  return [...language.skips, ...language.limits, ...named].flatMap((pattern) => {
    let [index, offset] = [0, 0];
    return [...text.matchAll(new RegExp(pattern, "gm"))].map((match): Mark => {
      index += text.slice(offset, match.index).split("\n").length - 1;
      offset = match.index;
      const isConditional = CONDITION.test(
        text
          .slice(Math.max(0, offset - 2 * LINE_LENGTH), offset)
          .split("\n")
          .slice(-2)
          .join("\n"),
      );
      const isOutright = language.skips.includes(pattern) && (!isConditional || /only|exit/i.test(match[0]));
      const reached = reach(lines, index, tests);
      const own = lines[index]?.trim() ?? "";
      const kind = `${isOutright} ${reached ? match[0].trim() : own}`;
      return { line: index + 1, text: own, kind, isOutright, tests: reached };
    });
  });
}

function reach(lines: string[], index: number, tests: Test[]): Test[] | null {
  const own = tests.findLast(({ line, end }) => line <= index + 1 && index + 1 <= end);
  if (own) return [own];
  const first = lines[index] ?? "";
  if (!DECORATOR.test(first) && !OPENS_BLOCK.test(first)) return null;
  const indent = first.search(/\S/);
  const isShallow = (line: string): boolean => /^\s*[^\s\]){]/.test(line) && line.search(/\S/) <= indent;
  const isOpening = (line: string): boolean => isShallow(line) && !DECORATOR.test(line);
  const opening = OPENS_BLOCK.test(first) ? 0 : lines.slice(index, index + DECORATOR_LINES).findIndex(isOpening);
  let end = index + Math.max(0, opening) + 1;
  while (end < lines.length && !isShallow(lines[end] ?? "")) end++;
  return tests.filter((test) => test.end > index && test.line <= end);
}
