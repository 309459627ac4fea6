import type { FileChange } from "../../schemas/change.js";
import type { Review } from "../../schemas/review.js";

export interface Anchor {
  line: number;
  startLine: number | null;
  /** Whether the whole range was kept, so that a suggestion replaces the lines it was written for. */
  exact: boolean;
}

const NEW_SIDE = /\n@@ -[\d,]+ \+(\d+)(?:,(\d+))? @@/g;

/** For each file, the lines of its new version that GitHub takes a comment on: one range a hunk. */
export function commentableRanges(changes: FileChange[]): Review["commentable"] {
  return changes
    .filter(({ binary }) => !binary)
    .map(({ path, patch }): Review["commentable"][number] => [path, hunkRanges(patch)])
    .filter(([, ranges]) => ranges.length > 0);
}

/** The most of a location that lies in one hunk, or null if the diff shows none of it. */
export function anchor(
  ranges: Review["commentable"],
  { path, start, end }: { path: string; start: number; end: number },
): Anchor | null {
  const hunks = ranges.find(([candidate]) => candidate === path)?.[1] ?? [];
  const [best] = hunks
    .map(([first, last]) => ({ first: Math.max(first, start), last: Math.min(last, end) }))
    .filter(({ first, last }) => first <= last)
    .sort((a, b) => b.last - b.first - (a.last - a.first));
  if (!best) return null;
  const { first, last } = best;
  return { line: last, startLine: first < last ? first : null, exact: first === start && last === end };
}

function hunkRanges(patch: string): [number, number][] {
  return [...patch.matchAll(NEW_SIDE)]
    .map(([, start, count = "1"]): [number, number] => [Number(start), Number(start) + Number(count) - 1])
    .filter(([first, last]) => first <= last);
}
