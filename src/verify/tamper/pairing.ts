import { distance } from "fastest-levenshtein";
import { groupBy } from "../../basics/group-by.js";
import type { Test, TestFile } from "../test-files.js";

/** The share of its words that a test must keep to count as renamed rather than replaced. */
const LIKENESS = 0.75;
const COMPARED_WORDS = 300;
const COMPARED_PAIRS = 40_000;

/** The changed test files on both sides of a change. */
export interface Suite {
  old: TestFile[];
  now: TestFile[];
  /** Whether the checks would still find a test that moved. */
  canMove(from: string, to: string): boolean;
}

/** What each test was before the change, through moves, renames and edits. A new test has no entry. */
export type Forebears = Map<Test, Test>;

export function pairTests({ old, now, canMove }: Suite): Forebears {
  const unpaired = new Set(old.flatMap(({ tests }) => tests));
  const spare = new Set(now.flatMap(({ tests }) => tests));
  const forebears: Forebears = new Map();
  const pair = (was: Test, is: Test | undefined): void => {
    if (!is) return;
    unpaired.delete(was);
    spare.delete(is);
    forebears.set(is, was);
  };

  const text = ({ body }: Test): string => words(body).join(" ");
  const keys = [
    (test: Test) => `${test.name}\0${text(test)}`,
    (test: Test) => `${test.path}\0${test.name}`,
    text,
    (test: Test) => test.name,
  ];
  for (const key of keys) {
    // Reversed, so that tests that are alike pair up in the order written.
    const groups = groupBy([...spare].reverse(), key);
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
  return forebears;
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
