import type { Tampering } from "../../../schemas/verify.js";
import { isNamedAsTest, isTestFile, type Test, type TestFile } from "../test-files.js";
import { type Mark, marksOf } from "./marks.js";
import type { Forebears, Suite } from "./pairing.js";

const QUOTED_LINES = 5;

/** Skips, focuses and early exits that the change adds. A new test may be skipped on a condition. */
export function addedSkips({ old, now }: Suite, forebears: Forebears): Tampering[] {
  const oldPaths = new Set(old.map(({ path }) => path));
  const keyOf = (kind: string, test?: Test): string => `${kind}\0${test?.name}\0${test?.body.trim()}`;
  const known = new Set(
    old
      .flatMap(marksOf)
      .flatMap(({ kind, tests }) => (tests?.length ? tests.map((test) => keyOf(kind, test)) : keyOf(kind))),
  );

  const isAdded = (file: TestFile, { kind, isOutright, tests }: Mark): boolean => {
    const had = (test?: Test): boolean => known.has(keyOf(kind, test));
    const earlier = (tests ?? file.tests).flatMap((test) => forebears.get(test) ?? []);
    if (tests?.length) return earlier.length > 0 ? !earlier.every(had) : isOutright && !tests.some(had);
    if (had()) return false;
    if (tests) return isOutright;
    if (file.tests.length > 0) return isOutright || earlier.length > 0;
    // A new helper, such as a program that a test starts, may well exit.
    return oldPaths.has(file.path) ? isTestFile(file.path) : isOutright && isNamedAsTest(file.path);
  };
  return now.flatMap((file) => {
    const { path } = file;
    const marks = marksOf(file).filter((mark) => isAdded(file, mark));
    const added = [...new Map(marks.map(({ line, text }) => [line, text]))].sort(([a], [b]) => a - b);
    const body = added.slice(0, QUOTED_LINES).map(([line, text]) => `Line ${line}: ${text}`);
    return added[0]
      ? [{ path, line: added[0][0], title: `Tests were skipped or focused in ${path}`, body: body.join("\n") }]
      : [];
  });
}
