// What every sweep of the data folder needs: listing it, and telling how long a path has been unused.
import { readdirSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";

/** The paths inside a folder, or none if it does not exist. */
export function children(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => join(folder, name));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
    return [];
  }
}

export function touch(path: string): void {
  const now = new Date();
  utimesSync(path, now, now);
}

/** Milliseconds since the path was last changed or touched. */
export function idleMs(path: string): number {
  return Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);
}
