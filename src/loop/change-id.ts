import { createHash } from "node:crypto";
import type { FileChange } from "../../schemas/change.js";

// Anchored on a line feed, since a multiline pattern would also match after a carriage return in a file's content.
const MOVES_IN_A_REBASE = /(?<=\n)(?:(?:similarity )?index [^\n]*|@@ -[\d,]+ \+[\d,]+ )/g;

/**
 * Names a change by its bytes, wherever in their files its hunks now lie. Context lines and the function
 * that git names after `@@` count, so the same edit made in another place is another change.
 */
export function changeId(changes: FileChange[]): string {
  return sha256(changes.map(fileId).sort().join());
}

function fileId(change: FileChange): string {
  const hidesBytes = change.binary || change.patch.includes("\uFFFD");
  const blobs = hidesBytes ? [change.oldBlob, change.blob] : [];
  const patch = change.patch.replace(MOVES_IN_A_REBASE, "");
  return sha256(JSON.stringify([change.oldPath, change.path, change.oldMode, change.mode, blobs, patch]));
}

function sha256(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}
