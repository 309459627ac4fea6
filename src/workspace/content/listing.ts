// Trees as flat lists of files, and back.
import { join } from "node:path";
import { type Git, joinRecords, type RawName, revision } from "../git.js";
import type { Depot } from "./source.js";

const MAX_LISTING_BYTES = 128 * 1024 ** 2;

export interface Entry {
  /** "000000" deletes the path. */
  mode: string;
  id: string;
  path: RawName;
}

export interface Listed extends Entry {
  bytes: number;
}

/** Throws `OutputTooLarge` for a tree that repeats its folders without end. */
export async function listTree(git: Git, tree: string): Promise<Listed[]> {
  const records = await git.records(["ls-tree", "-r", "-l", "-z", revision(tree)], { maxBytes: MAX_LISTING_BYTES });
  return records.map((record) => {
    const tab = record.indexOf("\t");
    const [mode = "", , id = "", size] = record.slice(0, tab).split(/ +/);
    return { mode, id, path: record.slice(tab + 1), bytes: Number(size) || 0 };
  });
}

/** Makes an index in `folder`, and returns the variable that names it. Git leaves out paths such as `..` and `.git`. */
export async function writeIndex(git: Git, folder: string, entries: Entry[]): Promise<Record<string, string>> {
  const env = { GIT_INDEX_FILE: join(folder, "index") };
  const input = joinRecords(entries.map(({ mode, id, path }) => `${mode} ${id}\t${path}`));
  await git.run(["update-index", "-z", "--index-info"], { env, input });
  return env;
}

/** Of two entries for a path, the later one wins. */
export function writeTree({ mirror: { git }, scratch }: Depot, entries: Entry[]): Promise<string> {
  return scratch.lend(async (folder) => git.line(["write-tree"], { env: await writeIndex(git, folder, entries) }));
}
