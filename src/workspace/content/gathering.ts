import type { Trouble } from "../../../schemas/verify.js";
import { GITLINK } from "../changes.js";
import { type Git, OutputTooLarge, type RawName, readable } from "../git.js";
import { readGitmodules, resolveUrl } from "./gitmodules.js";
import { fetchObjects } from "./lfs.js";
import { findPointers } from "./lfs-pointers.js";
import { type Entry, type Listed, listTree } from "./listing.js";
import { MAX_DEPTH, MAX_GIB, MAX_SUBMODULES, missing, PAST_LIMIT, type Reason } from "./missing.js";
import type { Depot, Source } from "./source.js";
import { fetchPinned } from "./submodule.js";

/** The least that a file takes on disk, so that the limit on size bounds their number too. */
const BLOCK_BYTES = 4096;

/** An LFS file's blobs. Where it could not be fetched, the pointer is its content. */
export interface LargeFile {
  path: RawName;
  pointer: string;
  content: string;
}

interface Place {
  source: Source;
  /** The folders of the submodules that lead here, outermost first. */
  within: RawName[];
}

/** One walk through a commit and its submodules. It takes them in order, so the same ones always fit the limits. */
export class Gathering {
  readonly missing: Trouble[] = [];
  /** Those of the outermost repository. */
  readonly largeFiles: LargeFile[] = [];
  private bytesLeft = MAX_GIB * 1024 ** 3;
  private submodulesLeft = MAX_SUBMODULES;

  constructor(
    private readonly depot: Depot,
    /** The repositories that may be read with the App's token, by URL. */
    private readonly trusted: Map<string, Source>,
  ) {}

  /** The files of a tree, with what its pointers stand for. What cannot be had is left out, or stays an LFS pointer. */
  async expand(tree: string, entries: Listed[], place: Place): Promise<Entry[]> {
    const links = entries.filter(({ mode }) => mode === GITLINK);
    const urls = links.length > 0 ? await readGitmodules(this.depot.mirror, tree) : null;
    const files = entries.filter(({ mode }) => mode !== GITLINK);
    const parts: Entry[][] = [files];
    for (const link of links) {
      const inner = await this.submodule(link, urls?.get(link.path), place);
      parts.push(inner.map((entry) => ({ ...entry, path: `${link.path}/${entry.path}` })));
    }
    return [...parts.flat(), ...(await this.lfsFiles(files, place))];
  }

  private async lfsFiles(files: Listed[], { source, within }: Place): Promise<Entry[]> {
    const pointers = await findPointers(this.depot, files);
    if (pointers.length === 0) return [];
    const fits = this.take(pointers.map(({ size }) => size));
    const outcomeOf = fits ? await fetchObjects(this.depot, source, pointers) : null;
    return pointers.map((pointer) => {
      const { mode, path } = pointer;
      const fetched = outcomeOf?.(pointer) ?? { kind: "too_large" };
      const id = fetched.kind === "blob" ? fetched.id : pointer.id;
      if (fetched.kind !== "blob") this.lack("LFS file", [...within, path], fetched.kind);
      if (within.length === 0) this.largeFiles.push({ path, pointer: pointer.id, content: id });
      return { mode, id, path };
    });
  }

  private async submodule(link: Entry, given: string | undefined, parent: Place): Promise<Entry[]> {
    const within = [...parent.within, link.path];
    const lack = (reason: Reason | "too_large"): [] => this.lack("submodule", within, reason);
    if (--this.submodulesLeft < 0 || this.bytesLeft < 0) return lack("too_large");
    if (within.length > MAX_DEPTH) return lack("too_deep");
    if (!given) return lack("no_url");
    const url = resolveUrl(given, parent.source.url);
    if (!url) return lack("other_host");

    const source: Source = this.trusted.get(url) ?? { url, reach: (operation) => operation({ url, token: null }) };
    let entries: Listed[] = [];
    const fits = async (git: Git, tree: string): Promise<boolean> => {
      entries = await listTree(git, tree);
      return this.take(entries.map(({ bytes }) => bytes));
    };
    const pinned = await fetchPinned(this.depot, source, link.id, fits).catch((error: unknown) => {
      if (error instanceof OutputTooLarge) return { kind: "too_large" } as const;
      throw error;
    });
    if (pinned.kind === "tree") return this.expand(pinned.tree, entries, { source, within });
    return lack(pinned.kind === "no_access" && !this.trusted.has(url) ? "undeclared" : pinned.kind);
  }

  private lack(kind: string, path: RawName[], reason: Reason | "too_large"): [] {
    this.missing.push(reason === "too_large" ? PAST_LIMIT : missing(`The ${kind} ${readable(path.join("/"))}`, reason));
    return [];
  }

  /** Whether there is room for files of these sizes. Once there is not, nothing more is fetched. */
  private take(sizes: number[]): boolean {
    for (const bytes of sizes) this.bytesLeft -= Math.max(bytes, BLOCK_BYTES);
    return this.bytesLeft >= 0;
  }
}
