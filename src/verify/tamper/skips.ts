import type { Tampering } from "../../../schemas/verify.js";
import type { TestFile } from "../test-files.js";

/** The ways to keep a test from running or from failing, by file ending. */
const MARKS: [RegExp, RegExp][] = [
  [
    /\.[cm]?[jt]sx?$/,
    /(?<![\w.$])(?:(?:it|test|describe|suite|context|specify)(?:\.\w+)*?\.(?:skip|skipIf|runIf|only|todo|fails|failing|fixme)\b|(?:it|test|describe)\[|(?:x(?:it|test|describe|context)|f(?:it|describe))\s*[(.]\s*(?:""|each)|(?:t|this|ctx)\.(?:skip|todo)\(|(?:it|test|describe|suite)\(""\s*,\s*\{[^}]{0,100}\b(?:skip|only|todo)\b|(?:skip|only|todo):\s*true|process\.exit\(0?\)|process\.exitCode\s*=\s*0)/,
  ],
  [
    /\.py$/,
    /\bmark\.(?:skipif|skip|xfail)\b|\bpytest\.(?:skip|xfail|importorskip|exit)\(|@(?:unittest\.)?(?:skip\w*|expectedFailure)|\.skipTest\(|\bSkipTest\b|__test__\s*=\s*False|\b(?:sys\.exit|os\._exit)\(0?\)/,
  ],
  [/\.go$/, /\.Skip(?:f|Now)?\((?!\d)|^\/\/(?:go:build| \+build).*|\bos\.Exit\(0\)/],
  [/\.rs$/, /#\[(?:cfg_attr\(.*)?ignore\b|#!?\[cfg\((?:any\(\)|all\(test,|not\(test\)|false)/],
  [/\.sol$/, /\bvm\.skip\(/],
  [/\.(?:java|kt|rb|exs|bats)$/, /@(?:Disabled|Ignore)\b|@tag :skip|^\s*(?:skip|pending|xit|fit)\b/],
];
const CONDITIONAL = /if|unless|importorskip|\.Skip|build|cfg/i;
const STRING = /(["'`])(?:\\.|(?!\1)[^\\\n]){0,300}\1/g;
const LINE_LENGTH = 500;
/** A mark this close above a test is its decorator. */
const DECORATOR_LINES = 3;
const QUOTED_LINES = 5;

interface Mark {
  path: string;
  line: number;
  text: string;
  /** Any of these identifies it after a move or a rename. */
  keys: string[];
}

/** Skips, focuses and early exits that the change adds. A file of new tests may skip them on a condition. */
export function addedSkips(old: TestFile[], now: TestFile[]): Tampering[] {
  const known = new Set(old.flatMap(marksOf).flatMap(({ keys }) => keys));
  const oldPaths = new Set(old.map(({ path }) => path));
  const oldTests = new Set(old.flatMap(({ tests }) => tests.flatMap(({ name, body }) => [name, body.trim()])));
  return now.flatMap((file) => {
    const { path, tests } = file;
    const isAllNew =
      !oldPaths.has(path) && !tests.some(({ name, body }) => oldTests.has(name) || oldTests.has(body.trim()));
    const added = marksOf(file).filter(
      ({ keys }) =>
        !keys.some((key) => known.has(key)) && !(isAllNew && CONDITIONAL.test(keys[0]?.split("\0")[0] ?? "")),
    );
    const quoted = added.slice(0, QUOTED_LINES).map(({ line, text }) => `Line ${line}: ${text}`);
    return added[0]
      ? [{ path, line: added[0].line, title: `Tests were skipped or focused in ${path}`, body: quoted.join("\n") }]
      : [];
  });
}

function marksOf({ path, code, tests }: TestFile): Mark[] {
  const pattern = MARKS.find(([ending]) => ending.test(path))?.[1];
  if (!pattern) return [];
  let next = 0;
  return code.split("\n").flatMap((whole, index) => {
    const line = index + 1;
    const text = whole.trim().slice(0, LINE_LENGTH);
    const mark = pattern.exec(text.replace(STRING, '""'))?.[0];
    if (!mark) return [];
    while ((tests[next]?.line ?? Infinity) < line) next++;
    const isAbove =
      /^[@#]|^\W*x?(?:it|test|describe)/.test(text) && (tests[next]?.line ?? Infinity) <= line + DECORATOR_LINES;
    const test = isAbove || tests[next]?.line === line ? tests[next] : tests[next - 1];
    const subjects = [
      ...(test ? [test.name, test.body.trim()] : [text]),
      ...(/^\w*(?:describe|suite|context)/.test(text) ? [text] : []),
    ];
    return [{ path, line, text, keys: subjects.map((subject) => `${mark}\0${subject}`) }];
  });
}
