import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { touch } from "../../sandbox/folders.js";
import type { Mirror } from "../mirror.js";
import type { Scratch } from "../scratch.js";
import type { Remote } from "../transport.js";

/** A repository on GitHub that content comes from, and the way in. */
export interface Source {
  url: string;
  /** The operation is to throw if GitHub rejects the token. */
  reach<T>(operation: (remote: Remote) => Promise<T>): Promise<T>;
}

/** Where fetched content goes: into the mirror of the repository that asked for it, and no other. */
export interface Depot {
  mirror: Mirror;
  scratch: Scratch;
  hostEnv: NodeJS.ProcessEnv;
  signal?: AbortSignal;
}

/** The object id noted in a file of the mirror, if any. Counts as a use. */
export function readNote({ mirror }: Depot, name: string): string | null {
  const file = join(mirror.git.dir, name);
  if (!existsSync(file)) return null;
  touch(file);
  return readFileSync(file, "utf8").trim();
}

/** By way of a scratch folder, so that no other process reads half of it. */
export function writeNote({ mirror }: Depot, folder: string, name: string, id: string): void {
  const file = join(mirror.git.dir, name);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(join(folder, "note"), `${id}\n`);
  renameSync(join(folder, "note"), file);
}
