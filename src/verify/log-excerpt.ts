import { stripVTControlCharacters } from "node:util";

export const EXCERPT_LENGTH = 6000;
const TAIL_LENGTH = 1500;
const LINE_LENGTH = 400;
const LINES_BEFORE = 2;
const LINES_AFTER = 14;

/** How test runners and compilers announce a failure; then words that a passing test may print as well. */
const SIGNS = [
  /^\s*(?:not ok\b|FAIL(?:ED)?\b|--- FAIL|\[FAIL|[✖✗✘×●] |\d+\) \S|E {3}|_{3,} \S|panic:|error(?:\[\w+\])?:|Traceback )|AssertionError|panicked at|error TS\d|:\d+: (?:fatal )?error|\d:\d+ +error /,
  /error|fail|exception|ERR[!_]|fatal/i,
];
/** What pnpm and Turborepo put before each line of a workspace member's output. */
const MEMBER_PREFIX = /^[\w@/.-]+[ :](?:test|lint|build|type)[\w:-]*: /;
const PASSING = /^\s*(?:[✓✔√] |ok \d|PASS\b|# Subtest)|\.\.\. ok$|::.* PASSED/;
const NOISE = /^\s*(?:at |[\w.<> ]{0,60}\()?.{0,80}\(?node:(?:internal|async_hooks)|^\s*at .*\/node_modules\//;

/** The part of a command's output that explains its failure: the first failures in context, and the closing summary. */
export function logExcerpt(output: string): string {
  const shown = output
    .split("\n")
    .map(asShown)
    .filter((line, index, all) => !NOISE.test(line) && (line !== "" || all[index - 1] !== ""));
  const whole = shown.join("\n").trim();
  if (whole.length <= EXCERPT_LENGTH) return whole;

  // Passing tests around a failure would crowd out its details, which many runners print last.
  const lines = shown.filter((line) => !PASSING.test(line.replace(MEMBER_PREFIX, "")));
  if (lines.join("").trim() === "") return whole.slice(-TAIL_LENGTH).replace(/^\p{Cs}/u, "");
  const kept = new Set<number>();
  let length = 0;
  /** False once the line would pass the limit. */
  const keep = (index: number, limit: number): boolean => {
    const line = lines[index];
    if (line === undefined || kept.has(index)) return true;
    // Each line is charged for the mark of a gap that may precede it.
    if (length + line.length + 3 > limit) return false;
    kept.add(index);
    length += line.length + 3;
    return true;
  };
  const keepTail = (limit: number): void => {
    for (let index = lines.length - 1; index >= 0; index--) if (!keep(index, limit)) return;
  };

  keepTail(TAIL_LENGTH);
  for (const sign of SIGNS) {
    for (const [index, line] of lines.entries()) {
      if (length > EXCERPT_LENGTH - LINE_LENGTH) break;
      if (!sign.test(line.replace(MEMBER_PREFIX, ""))) continue;
      for (let near = index - LINES_BEFORE; near <= index + LINES_AFTER; near++) if (!keep(near, EXCERPT_LENGTH)) break;
    }
  }
  keepTail(EXCERPT_LENGTH);
  return [...kept]
    .sort((a, b) => a - b)
    .map((index) => (index === 0 || kept.has(index - 1) ? lines[index] : `…\n${lines[index]}`))
    .join("\n")
    .trim();
}

/** What a terminal would leave on the line, cut to length. */
function asShown(line: string): string {
  const trimmed = line.trimEnd();
  const last = trimmed.slice(trimmed.lastIndexOf("\r") + 1).slice(0, 4 * LINE_LENGTH);
  const plain = stripVTControlCharacters(last).replace(/[^\P{Cc}\t]/gu, "");
  return plain.length > LINE_LENGTH ? `${plain.slice(0, LINE_LENGTH).replace(/\p{Cs}$/u, "")}…` : plain;
}
