import type { FileChange } from "../../schemas/change.js";
import { digest } from "../basics/digest.js";

// Anchored on a line feed, since a multiline pattern would also match after a carriage return in a file's content.
const MOVES_IN_A_REBASE = /(?<=\n)(?:(?:similarity )?index [^\n]*|@@ -[\d,]+ \+[\d,]+ )/g;

/**
 * Names a change by its bytes, wherever in their files its hunks now lie. Context lines and the function
 * that git names after `@@` count, so the same edit made in another place is another change.
 */
export function changeId(changes: FileChange[]): string {
  return digest(changes.map(fileId).sort().join());
}

function fileId(change: FileChange): string {
  const hidesBytes = change.binary || change.patch.includes("\uFFFD");
  const blobs = hidesBytes ? [change.oldBlob, change.blob] : [];
  const patch = change.patch.replace(MOVES_IN_A_REBASE, "");
  return digest([change.oldPath, change.path, change.oldMode, change.mode, blobs, patch]);
}
