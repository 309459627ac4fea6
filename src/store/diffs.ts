// A bounded copy of each reviewed diff, for processes that have no mirror and for commits that GitHub never got.
import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";
import type { FileChange } from "../../schemas/change.js";
import type { Files } from "./files.js";

const MAX_FILES = 300;
const MAX_FILE_LINES = 2_000;
const MAX_LINES = 8_000;
const MAX_CHARS = 500_000;

export interface KeptFile extends Omit<FileChange, "patch" | "blob" | "oldBlob"> {
  /** Null where there was no room for it. */
  patch: string | null;
}

export interface KeptDiff {
  files: KeptFile[];
  /** Of the whole diff, however much was kept. */
  total: { files: number; added: number; removed: number };
}

export async function keepDiff(files: Files, run: string, commit: string, changes: FileChange[]): Promise<void> {
  await files.put(run, `diff:${commit}`, await promisify(gzip)(JSON.stringify(bounded(changes))));
}

export async function loadDiff(files: Files, run: string, commit: string): Promise<KeptDiff | null> {
  const stored = await files.get(run, `diff:${commit}`);
  return stored && JSON.parse((await promisify(gunzip)(stored)).toString());
}

function bounded(changes: FileChange[]): KeptDiff {
  const room = { lines: MAX_LINES, chars: MAX_CHARS };
  const files = changes.slice(0, MAX_FILES).map(({ patch, blob: _blob, oldBlob: _oldBlob, ...file }) => {
    const lines = patch.length > room.chars ? Infinity : patch.split("\n").length;
    if (lines > Math.min(MAX_FILE_LINES, room.lines)) return { ...file, patch: null };
    room.lines -= lines;
    room.chars -= patch.length;
    return { ...file, patch };
  });
  const sum = (side: "added" | "removed"): number => changes.reduce((total, change) => total + change[side], 0);
  return { files, total: { files: changes.length, added: sum("added"), removed: sum("removed") } };
}
