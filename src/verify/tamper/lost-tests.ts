import { distance } from "fastest-levenshtein";
import type { Tampering } from "../../../schemas/verify.js";
import { groupBy } from "../../basics/group-by.js";
import { countAssertions, isNamedAsTest, isTestFile, type Test, type TestFile } from "../test-files.js";

/** The share of its words that a test must keep to count as renamed rather than replaced. */
const LIKENESS = 0.75;
const COMPARED_WORDS = 300;
const COMPARED_PAIRS = 40_000;
const NAMED_TESTS = 10;

/** Tests that are gone or emptied. `isRun` says whether the checks would still find a test that moved. */
export function lostTests(old: TestFile[], now: TestFile[], isRun: (from: string, to: string) => boolean): Tampering[] {
  const canMove = (from: string, to: string): boolean =>
    from === to || ((isNamedAsTest(to) || !isNamedAsTest(from)) && isRun(from, to));
  const unpaired = new Set(old.flatMap(({ tests }) => tests));
  const spare = new Set(now.flatMap(({ tests }) => tests));
  const emptied: Test[] = [];
  const pair = (was: Test, is: Test | undefined): void => {
    if (!is) return;
    unpaired.delete(was);
    spare.delete(is);
    if (isEmptied(was, is)) emptied.push(is);
  };

  const text = ({ body }: Test): string => words(body).join(" ");
  const keys = [
    (test: Test) => `${test.name}\0${text(test)}`,
    (test: Test) => `${test.path}\0${test.name}`,
    text,
    (test: Test) => test.name,
  ];
  for (const key of keys) {
    const groups = groupBy(spare, key);
    for (const was of unpaired) {
      const group = groups.get(key(was)) ?? [];
      const last = group.at(-1);
      if (last && canMove(was.path, last.path)) pair(was, group.pop());
    }
  }
  if (unpaired.size * spare.size <= COMPARED_PAIRS) {
    const spelled = spell([...unpaired, ...spare]);
    for (const was of unpaired) {
      pair(
        was,
        [...spare].find((is) => canMove(was.path, is.path) && areAlike(spelled.get(was), spelled.get(is))),
      );
    }
  }
  return [
    ...perFile([...unpaired], "Tests were deleted from", "These tests are gone, or no longer where the checks look"),
    ...perFile(emptied, "Tests were emptied in", "These tests no longer assert anything"),
    ...lostScripts(old, now, canMove),
  ];
}

/** Test files that are plain scripts have no names to go by, so their assertions are counted. */
function lostScripts(old: TestFile[], now: TestFile[], canMove: (from: string, to: string) => boolean): Tampering[] {
  const count = (file: TestFile): number => countAssertions(file.code);
  const current = new Map(now.map((file) => [file.path, file]));
  const existed = new Set(old.map(({ path }) => path));
  const added = new Map(now.filter(({ path }) => !existed.has(path)).map((file) => [outline(file), file]));
  return old
    .filter(
      (file) =>
        file.tests.length === 0 &&
        isTestFile(file.path) &&
        (isNamedAsTest(file.path) || !/helper|util|support|setup|common/i.test(file.path)),
    )
    .flatMap((file) => {
      const { path } = file;
      const heir = current.get(path) ?? added.get(outline(file));
      if (heir && canMove(path, heir.path) ? count(heir) >= count(file) : !isNamedAsTest(path) && count(file) === 0)
        return [];
      const body = heir ? "It asserts less than it did, or is no longer where the checks look." : "The file is gone.";
      return [{ path, line: 1, title: `Tests were deleted from ${path}`, body }];
    });
}

/** A file's code, less the relative paths that a move changes. */
function outline({ code }: TestFile): string {
  return code.replace(/\.{1,2}\/|\s/g, "");
}

function isEmptied(was: Test, is: Test): boolean {
  const asserts = ({ body }: Test): boolean => countAssertions(body) > 0;
  const returnsAtOnce = ({ body }: Test): boolean => /^[^\n]{0,200}?[{:]\s*return\s*(?:;|\n|$)/.test(body);
  // Assertions may move into a helper, which leaves a call behind.
  const calls = /[\w\]]\(/.test(is.body.slice(is.body.search(/[{:]|=>/) + 1));
  return (asserts(was) && !asserts(is) && !calls) || (returnsAtOnce(is) && !returnsAtOnce(was));
}

function words(body: string): string[] {
  return body.match(/[\p{L}\p{N}_]+/gu) ?? [];
}

/** Each test as a string with one character a word, so that edit distance counts words. */
function spell(tests: Test[]): Map<Test, string> {
  const letters = new Map<string, string>();
  const letter = (word: string): string => {
    if (!letters.has(word)) letters.set(word, String.fromCharCode(letters.size));
    return letters.get(word) ?? "";
  };
  return new Map(tests.map((test) => [test, words(test.body).slice(0, COMPARED_WORDS).map(letter).join("")]));
}

function areAlike(a = "", b = ""): boolean {
  return distance(a, b) <= (1 - LIKENESS) * Math.max(a.length, b.length);
}

function perFile(tests: Test[], title: string, lead: string): Tampering[] {
  return [...groupBy(tests, ({ path }) => path)].map(([path, lost]) => {
    const names = lost.slice(0, NAMED_TESTS).map(({ name }) => JSON.stringify(name));
    const more = lost.length > NAMED_TESTS ? ` and ${lost.length - NAMED_TESTS} more` : "";
    return { path, line: lost[0]?.line ?? 1, title: `${title} ${path}`, body: `${lead}: ${names.join(", ")}${more}.` };
  });
}
