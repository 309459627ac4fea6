import { lstatSync, readdirSync } from "node:fs";
import type { RawName } from "./git.js";

export interface Survey {
  /** Files, links, deletion marks and untracked folders. Nothing beneath them was looked at. */
  leaves: RawName[];
  /** The tracked folders that were entered. */
  entered: RawName[];
}

/**
 * Lists a folder that sandboxes wrote to, entering only real folders that git tracks. It reads names alone and follows
 * no link. Where going a level deeper would list more than `limit` paths, folders are left as leaves.
 */
export function survey(root: string, tracked: Set<RawName>, limit = Number.POSITIVE_INFINITY): Survey {
  const found: Survey = { leaves: [], entered: [] };
  const queue: RawName[] = [""];
  for (const folder of queue) {
    const entries = list(root, folder);
    if (!entries || found.leaves.length + queue.length + entries.length > limit) {
      found.leaves.push(folder || ".");
      continue;
    }
    if (folder) found.entered.push(folder);
    for (const { name, isFolder } of entries) {
      const path = folder ? `${folder}/${name}` : name;
      (isFolder && tracked.has(path) ? queue : found.leaves).push(path);
    }
  }
  return found;
}

/** Whether the path is anything but folders all the way down. */
export function holdsFiles(root: string, path: RawName): boolean {
  const entries = lstatSync(hostPath(root, path)).isDirectory() ? list(root, path) : null;
  return entries?.some(({ name, isFolder }) => !isFolder || holdsFiles(root, `${path}/${name}`)) ?? true;
}

export function hostPath(root: string, path: RawName): Buffer {
  return Buffer.concat([Buffer.from(`${root}/`), Buffer.from(path, "latin1")]);
}

/** A gitignore pattern for exactly this path. */
export function ignorePattern(path: RawName): RawName {
  return `/${path.replace(/[\\*?[ ]/g, "\\$&").replace(/[\r\n]/g, "?")}`;
}

/** Null for a folder that a command made unreadable. */
function list(root: string, folder: RawName): { name: RawName; isFolder: boolean }[] | null {
  try {
    const entries = readdirSync(hostPath(root, folder), { withFileTypes: true, encoding: "latin1" });
    return entries.map((entry) => ({ name: entry.name, isFolder: entry.isDirectory() }));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EACCES") throw error;
    return null;
  }
}
