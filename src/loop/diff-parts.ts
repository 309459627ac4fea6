import type { FileChange } from "../../schemas/change.js";
import type { Review } from "../../schemas/review.js";
import { isGenerated } from "./left-out.js";
import { splitPatch } from "./split-patch.js";

export interface DiffPart {
  files: string[];
  diff: string;
}

export type SplitDiff =
  | { kind: "parts"; parts: DiffPart[]; leftOut: Review["leftOut"] }
  /** `cause` is plain text. */
  | { kind: "too_large"; cause: string };

export interface DiffLimits {
  ignored: Set<FileChange>;
  maxChars: number;
  maxParts: number;
}

/** Every changed line is in exactly one part, or its file is in `leftOut`. No parts means nothing to review. */
export function splitDiff(changes: FileChange[], { ignored, maxChars, maxParts }: DiffLimits): SplitDiff {
  const wanted = changes.filter((change) => !ignored.has(change));
  const generated = generatedToLeaveOut(wanted, maxChars);
  const reviewed = wanted.filter((change) => !generated.has(change));

  const parts: DiffPart[] = [];
  for (const change of reviewed) {
    const { path, patch } = change;
    // A binary's header is shown, but nobody has read the file for that.
    const files = isUnreadable(change) ? [] : [path];
    for (const piece of splitPatch(patch, maxChars)) {
      if (piece.length > maxChars) {
        return tooLarge(`${path} has a line too long for one review, which holds ${maxChars} characters.`);
      }
      const last = parts.at(-1);
      if (last && last.diff.length + piece.length <= maxChars) {
        last.diff += piece;
        if (last.files.at(-1) !== path) last.files.push(...files);
      } else if (parts.push({ files, diff: piece }) > maxParts) {
        return tooLarge(
          `The diff has ${sizeOf(reviewed)} characters and does not fit in ${maxParts} reviews of ${maxChars} each.`,
        );
      }
    }
  }
  const leftOut = changes.flatMap((change): Review["leftOut"] => {
    if (ignored.has(change)) return [{ path: change.path, why: "ignored" }];
    if (generated.has(change)) return [{ path: change.path, why: "generated" }];
    return isUnreadable(change) ? [{ path: change.path, why: "binary" }] : [];
  });
  return { kind: "parts", parts, leftOut };
}

/** Whether the change brings content that its patch does not show. */
function isUnreadable({ blob, patch }: FileChange): boolean {
  return blob !== null && /\nBinary files [^\n]+\n$/.test(patch);
}

/** The largest go first, until the rest fits in one part. */
function generatedToLeaveOut(changes: FileChange[], maxChars: number): Set<FileChange> {
  const leftOut = new Set<FileChange>();
  let size = sizeOf(changes);
  for (const change of changes.filter(isGenerated).sort((a, b) => b.patch.length - a.patch.length)) {
    if (size <= maxChars) break;
    leftOut.add(change);
    size -= change.patch.length;
  }
  // A change to a lockfile alone must still be read by someone.
  return leftOut.size === changes.length ? new Set() : leftOut;
}

function sizeOf(changes: FileChange[]): number {
  return changes.reduce((sum, change) => sum + change.patch.length, 0);
}

function tooLarge(cause: string): SplitDiff {
  return { kind: "too_large", cause: `${cause} Split the change, or list generated files under reviewer.ignore.` };
}
