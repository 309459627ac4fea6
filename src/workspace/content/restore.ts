// Carrying changes from a filled commit back to the real one, where pointers stand in for the content.
import { ABSENT, type RawChange, rawChanges } from "../changes.js";
import { readable } from "../git.js";
import type { LargeFile } from "./gathering.js";
import { isRegular, trackedByLfs } from "./lfs-pointers.js";
import { type Entry, writeTree } from "./listing.js";
import type { Depot } from "./source.js";

const EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";

export interface Original {
  /** The real commit's files. */
  entries: Entry[];
  largeFiles: LargeFile[];
  isInSubmodule(path: string): boolean;
}

export interface Restored {
  tree: string;
  /** The paths whose changes a commit cannot hold, and which the tree lacks. */
  refused: string[];
}

/** An LFS file may be moved, copied or deleted. Camus uploads nothing, so its content cannot change. */
export async function restore(depot: Depot, original: Original, filled: string, changed: string): Promise<Restored> {
  const { entries, largeFiles, isInSubmodule } = original;
  const changes = await rawChanges(depot.mirror.git, filled, changed, "--no-renames");
  const own = changes.filter(({ path }) => !isInSubmodule(readable(path))).map(entryOf);
  const tracked = await trackedByLfs(depot, [...entries, ...own], own.filter(isRegular));
  const pointerOf = new Map(largeFiles.map(({ content, pointer }) => [content, pointer]));
  const largePaths = new Set(largeFiles.map(({ path }) => path));

  const carry = (change: RawChange): Entry | null => {
    const entry = entryOf(change);
    if (isInSubmodule(readable(entry.path))) return null;
    if (entry.mode === ABSENT || entry.id === EMPTY_BLOB) return entry;
    const pointer = pointerOf.get(entry.id);
    if (!tracked.has(entry.path)) return pointer ? null : entry;
    if (pointer) return { ...entry, id: pointer };
    // A file that was committed whole in spite of the attributes, or holds a conflict, stays an ordinary one.
    return change.letter === "A" || largePaths.has(entry.path) ? null : entry;
  };
  const carried = changes.map(carry);
  const all = [...entries, ...carried.filter((entry) => entry !== null)];
  return {
    tree: await writeTree(depot, all),
    refused: changes.filter((_change, index) => !carried[index]).map(({ path }) => readable(path)),
  };
}

function entryOf({ mode, blob, path }: RawChange): Entry {
  return { mode, id: blob, path };
}
