const HUNK_HEADER = /^@@ -(\d+)(,\d+)? \+(\d+)(,\d+)? @@/;
/** The longest header that `splitHunk` writes. */
const HEADER_ROOM = "@@ -999999999,999999999 +999999999,999999999 @@\n".length;

/** One file's patch as patches that each stand alone. Only one with a line too long to fit exceeds `maxChars`. */
export function splitPatch(patch: string, maxChars: number): string[] {
  if (patch.length <= maxChars) return [patch];
  // A file that became a symlink has two sections.
  return patch.split(/(?<=\n)(?=diff --git )/).flatMap((section) => {
    const [header = "", ...hunks] = section.split(/(?<=\n)(?=@@ )/);
    if (hunks.length === 0) return [header];
    const room = maxChars - header.length;
    const fitting = hunks.flatMap((hunk) => (hunk.length <= room ? [hunk] : splitHunk(hunk, room)));
    return batches(fitting, room).map((batch) => header + batch.join(""));
  });
}

/** A new file is a single hunk however long it is, so hunks are divided too, each with its true line numbers. */
function splitHunk(hunk: string, room: number): string[] {
  const [header = "", ...lines] = hunk.split(/(?<=\n)(?!\\)/);
  const [, oldStart, oldCount, newStart, newCount] = HUNK_HEADER.exec(header) ?? [];
  const oldSide = numbering(Number(oldStart), oldCount === ",0");
  const newSide = numbering(Number(newStart), newCount === ",0");
  return batches(lines, room - HEADER_ROOM).map((batch) => {
    const without = (sign: string): number => batch.filter((line) => !line.startsWith(sign)).length;
    return `@@ -${oldSide(without("+"))} +${newSide(without("-"))} @@\n${batch.join("")}`;
  });
}

/** Hands out consecutive ranges. Git names an empty range by the line before it. */
function numbering(start: number, isEmpty: boolean): (count: number) => string {
  let before = isEmpty ? start : start - 1;
  return (count) => {
    const range = `${count === 0 ? before : before + 1},${count}`;
    before += count;
    return range;
  };
}

function batches(texts: string[], room: number): string[][] {
  const result: string[][] = [];
  let used = Number.POSITIVE_INFINITY;
  for (const text of texts) {
    if (used + text.length > room) {
      result.push([]);
      used = 0;
    }
    result.at(-1)?.push(text);
    used += text.length;
  }
  return result;
}
