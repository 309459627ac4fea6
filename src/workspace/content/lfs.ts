import { join } from "node:path";
import pLimit from "p-limit";
import { digest } from "../../basics/digest.js";
import { assertDiskSpace } from "../../sandbox/disk.js";
import { download, locate } from "./lfs-client.js";
import type { LfsObject } from "./lfs-pointers.js";
import { type Depot, readNote, type Source, writeNote } from "./source.js";

const BATCH_SIZE = 100;
const DOWNLOADS_AT_ONCE = 8;
const BATCH_MINUTES = 30;
/** Most LFS files are compressed already. */
const UNCOMPRESSED = { GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "core.compression", GIT_CONFIG_VALUE_0: "0" };

export type Fetched = { kind: "blob"; id: string } | { kind: "lfs_refused" | "no_object" };

/** Brings LFS objects into the mirror as blobs, and returns what became of each. Throws on an outage. */
export async function fetchObjects(
  depot: Depot,
  source: Source,
  objects: LfsObject[],
): Promise<(object: LfsObject) => Fetched> {
  const noteOf = ({ oid, size }: LfsObject): string => `lfs/${digest([source.url, oid, size])}`;
  const distinct = new Map(objects.map((object) => [noteOf(object), object]));
  const results = await recall(depot, [...distinct.keys()]);
  const wanted = [...distinct].filter(([note]) => !results.has(note)).map(([, object]) => object);
  while (wanted.length > 0) {
    await depot.scratch.lend(async (folder) => {
      for (const [object, fetched] of await fetchBatch(depot, source, wanted.splice(0, BATCH_SIZE), folder)) {
        results.set(noteOf(object), fetched);
        if (fetched.kind === "blob") writeNote(depot, folder, noteOf(object), fetched.id);
      }
    });
  }
  return (object) => results.get(noteOf(object)) ?? { kind: "no_object" };
}

/** No ref holds these blobs, since every fetch would read them all. So git may have pruned some. */
async function recall(depot: Depot, notes: string[]): Promise<Map<string, Fetched>> {
  const noted = notes.map((note) => ({ note, id: readNote(depot, note) ?? "" })).filter(({ id }) => id);
  const input = noted.map(({ id }) => `${id}\n`).join("");
  const lines = input && (await depot.mirror.git.line(["cat-file", "--batch-check=%(objectname)"], { input }));
  const present = new Set(lines.split("\n"));
  return new Map(noted.filter(({ id }) => present.has(id)).map(({ note, id }) => [note, { kind: "blob", id }]));
}

async function fetchBatch(
  depot: Depot,
  source: Source,
  batch: LfsObject[],
  folder: string,
): Promise<[LfsObject, Fetched][]> {
  const ending = new AbortController();
  const overtime = new Error(`LFS files did not arrive within ${BATCH_MINUTES} minutes`);
  const timer = setTimeout(() => ending.abort(overtime), BATCH_MINUTES * 60_000);
  const signal = AbortSignal.any([ending.signal, ...(depot.signal ? [depot.signal] : [])]);
  const fileOf = ({ oid, size }: LfsObject): string => join(folder, `${oid}-${size}`);
  try {
    const links = await source.reach((remote) => locate(remote, batch, signal));
    if (!links) return batch.map((object) => [object, { kind: "lfs_refused" }]);
    const limit = pLimit(DOWNLOADS_AT_ONCE);
    const arrives = async (object: LfsObject): Promise<boolean> => {
      assertDiskSpace(folder);
      const link = links.get(object.oid);
      return link ? download(object, link, fileOf(object), signal) : false;
    };
    const outcomes = await Promise.all(batch.map((object) => limit(arrives, object)));
    const arrived = batch.filter((_object, index) => outcomes[index]);
    const args = ["hash-object", "-w", "--no-filters", "--", ...arrived.map(fileOf)];
    const ids = (await depot.mirror.git.line(args, { env: UNCOMPRESSED })).split("\n");
    return arrived.map((object, index) => [object, { kind: "blob", id: ids[index] ?? "" }]);
  } finally {
    clearTimeout(timer);
    // After one failure, the other downloads end too.
    ending.abort();
  }
}
