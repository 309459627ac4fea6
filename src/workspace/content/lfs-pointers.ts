// Which files Git LFS keeps, by `.gitattributes` alone. `.lfsconfig` is never read.
import { join } from "node:path";
import { readBlobs } from "../blobs.js";
import { Git, joinRecords, type RawName } from "../git.js";
import { writeBareRepository } from "../mirror-store.js";
import { type Entry, type Listed, writeIndex } from "./listing.js";
import type { Depot } from "./source.js";

const MAX_POINTER_BYTES = 1024;
const POINTER =
  /^version https:\/\/git-lfs\.github\.com\/spec\/v1\r?\noid sha256:([0-9a-f]{64})\r?\nsize (\d{1,15})\s*$/;

export interface LfsObject {
  oid: string;
  size: number;
}

export type Pointer = Entry & LfsObject;

export async function findPointers(depot: Depot, files: Listed[]): Promise<Pointer[]> {
  const small = files.filter((file) => isRegular(file) && file.bytes < MAX_POINTER_BYTES);
  const tracked = await trackedByLfs(depot, files, small);
  const candidates = small.filter(({ path }) => tracked.has(path));
  if (candidates.length === 0) return [];
  const texts = await readBlobs(
    depot.mirror.git,
    candidates.map(({ id }) => id),
  );
  return candidates.flatMap((file) => {
    const [, oid, size] = POINTER.exec(texts.get(file.id) ?? "") ?? [];
    return oid ? [{ ...file, oid, size: Number(size) }] : [];
  });
}

/** The paths among `asked` that the attributes in `files` give to LFS. */
export async function trackedByLfs({ mirror, scratch }: Depot, files: Entry[], asked: Entry[]): Promise<Set<RawName>> {
  const attributes = files.filter(({ path }) => /(?:^|\/)\.gitattributes$/.test(path));
  if (attributes.length === 0 || asked.length === 0) return new Set();
  // The mirror itself overrules every attribute.
  const records = await scratch.lend(async (folder) => {
    writeBareRepository(folder);
    const git = new Git(folder);
    const env = {
      ...(await writeIndex(git, folder, attributes)),
      GIT_OBJECT_DIRECTORY: join(mirror.git.dir, "objects"),
    };
    const input = joinRecords(asked.map(({ path }) => path));
    return git.records(["check-attr", "--cached", "-z", "--stdin", "filter"], { env, input });
  });
  // Each answer is a path, the attribute and its value.
  return new Set(records.filter((_path, index) => index % 3 === 0 && records[index + 2] === "lfs"));
}

export function isRegular({ mode }: Entry): boolean {
  return mode.startsWith("100");
}
