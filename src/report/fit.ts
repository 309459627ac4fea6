export interface Part {
  /** Whole Markdown blocks: a part is kept or dropped, never cut. */
  text: string;
  /** The higher, the sooner it is dropped. */
  rank: number;
}

const SEPARATOR = "\n\n";
const NOTICE = "_Some details were left out to fit GitHub's size limit._";

/** Joins the parts in order, without as many of the least important as it takes to stay within `maxBytes`. */
export function fit(parts: Part[], maxBytes: number): string {
  const sized = parts
    .filter((part) => part.text !== "")
    .map((part) => ({ ...part, bytes: Buffer.byteLength(part.text) + SEPARATOR.length }));
  if (totalBytes(sized) - SEPARATOR.length <= maxBytes) return sized.map((part) => part.text).join(SEPARATOR);

  const room = maxBytes - NOTICE.length;
  if (room < 0) return "";
  // A part that could never fit must not push the others out before it goes.
  const kept = new Set(sized.filter((part) => part.bytes <= room));
  let bytes = totalBytes([...kept]);
  for (const part of [...kept].reverse().sort((a, b) => b.rank - a.rank)) {
    if (bytes <= room) break;
    kept.delete(part);
    bytes -= part.bytes;
  }
  return [...[...kept].map((part) => part.text), NOTICE].join(SEPARATOR);
}

function totalBytes(parts: { bytes: number }[]): number {
  return parts.reduce((sum, part) => sum + part.bytes, 0);
}
