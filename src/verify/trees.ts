import { LRUCache } from "lru-cache";
import { readBlobs } from "../workspace/blobs.js";
import { ABSENT, GITLINK, rawChanges } from "../workspace/changes.js";
import { readable, revision } from "../workspace/git.js";
import type { Mirror } from "../workspace/mirror.js";
import { Tree } from "./tree.js";

const KEPT_PATHS = 200_000;
const KEPT_MS = 10 * 60_000;

/** Reads commits from mirrors, and remembers the last few. */
export class Trees {
  private readonly recent = new LRUCache<string, Tree, { mirror: Mirror; commit: string }>({
    max: 32,
    maxSize: KEPT_PATHS,
    sizeCalculation: (tree) => Math.min(KEPT_PATHS, tree.blobs.size + 1),
    ttl: KEPT_MS,
    ttlAutopurge: true,
    ignoreFetchAbort: true,
    fetchMethod: (_key, _stale, { context }) => this.read(context.mirror, context.commit),
  });

  of(mirror: Mirror, commit: string): Promise<Tree> {
    return this.recent.forceFetch(`${mirror.git.dir} ${commit}`, { context: { mirror, commit } });
  }

  private async read(mirror: Mirror, commit: string): Promise<Tree> {
    const known = this.recent.find((_tree, key) => key.startsWith(`${mirror.git.dir} `));
    return (known && (await readChanges(mirror, known, commit))) ?? readTree(mirror, commit);
  }
}

/** Costs by the size of the change, not of the repository. Null where only a whole listing will do. */
async function readChanges(mirror: Mirror, known: Tree, commit: string): Promise<Tree | null> {
  const [id, changes] = await Promise.all([
    mirror.treeOf(commit),
    // The mirror may have pruned the known tree.
    rawChanges(mirror.git, known.id, commit, "--no-renames").catch(() => null),
  ]);
  if (!changes) return null;
  const blobs = changes.map(
    ({ path, mode, blob }) => [readable(path), mode === ABSENT || mode === GITLINK ? null : blob] as const,
  );
  // Names that are not UTF-8 may read alike, so one's change says nothing of the other.
  return blobs.some(([path]) => path.includes("\uFFFD")) ? null : known.changed(id, new Map(blobs));
}

async function readTree(mirror: Mirror, commit: string): Promise<Tree> {
  const [id, { stdout }] = await Promise.all([
    mirror.treeOf(commit),
    mirror.git.run(["ls-tree", "-r", "-z", revision(commit)]),
  ]);
  const blobs = new Map<string, string>();
  // Each record is "MODE blob ID\tPATH", in fixed columns.
  for (const record of stdout.toString().split("\0")) {
    if (record.startsWith("blob", 7)) blobs.set(record.slice(53), record.slice(12, 52));
  }
  return new Tree(id, blobs, blobReader(mirror));
}

/** Blobs that are asked for together come from one git process. */
function blobReader(mirror: Mirror): (blob: string) => Promise<string> {
  const known = new LRUCache<string, string>({ maxSize: 2 ** 20, sizeCalculation: (text) => text.length + 100 });
  let next: { wanted: Set<string>; texts: Promise<Map<string, string>> } | undefined;
  const gather = async (wanted: Set<string>): Promise<Map<string, string>> => {
    await new Promise(setImmediate);
    next = undefined;
    return readBlobs(mirror.git, [...wanted]);
  };
  return async (blob) => {
    const found = known.get(blob);
    if (found !== undefined) return found;
    const wanted = (next?.wanted ?? new Set<string>()).add(blob);
    next ??= { wanted, texts: gather(wanted) };
    const text = (await next.texts).get(blob) ?? "";
    known.set(blob, text);
    return text;
  };
}
