import type { Trouble } from "../../../schemas/verify.js";
import { type Git, OutputTooLarge, type RawName, readable } from "../git.js";
import { readGitmodules, resolveUrl } from "./gitmodules.js";
import { type Entry, GITLINK, type Listed, listTree } from "./listing.js";
import { MAX_DEPTH, MAX_GIB, MAX_SUBMODULES, missing, PAST_LIMIT, type Reason } from "./missing.js";
import type { Depot, Source } from "./source.js";
import { fetchPinned } from "./submodule.js";

/** The least that a file takes on disk, so that the limit on size bounds their number too. */
const BLOCK_BYTES = 4096;

interface Place {
  source: Source;
  /** The folders of the submodules that lead here, outermost first. */
  within: RawName[];
}

/** One walk through a commit and its submodules. It takes them in order, so the same ones always fit the limits. */
export class Gathering {
  readonly missing: Trouble[] = [];
  private bytesLeft = MAX_GIB * 1024 ** 3;
  private submodulesLeft = MAX_SUBMODULES;

  constructor(
    private readonly depot: Depot,
    /** The repositories that may be read with the App's token, by URL. */
    private readonly trusted: Map<string, Source>,
  ) {}

  /** The files of a tree, with what its pointers stand for. A submodule that cannot be had is left out. */
  async expand(tree: string, entries: Listed[], place: Place): Promise<Entry[]> {
    const links = entries.filter(({ mode }) => mode === GITLINK);
    const urls = links.length > 0 ? await readGitmodules(this.depot.mirror.git, tree) : null;
    const parts: Entry[][] = [entries.filter(({ mode }) => mode !== GITLINK)];
    for (const link of links) {
      const inner = await this.submodule(link, urls?.get(link.path), place);
      parts.push(inner.map((entry) => ({ ...entry, path: `${link.path}/${entry.path}` })));
    }
    return parts.flat();
  }

  private async submodule(link: Entry, given: string | undefined, parent: Place): Promise<Entry[]> {
    const within = [...parent.within, link.path];
    const lack = (reason: Reason | "too_large"): Entry[] => {
      const subject = `The submodule ${readable(within.join("/"))}`;
      this.missing.push(reason === "too_large" ? PAST_LIMIT : missing(subject, reason));
      return [];
    };
    if (--this.submodulesLeft < 0 || this.bytesLeft < 0) return lack("too_large");
    if (within.length > MAX_DEPTH) return lack("too_deep");
    if (!given) return lack("no_url");
    const url = resolveUrl(given, parent.source.url);
    if (!url) return lack("other_host");

    const source: Source = this.trusted.get(url) ?? { url, reach: (operation) => operation({ url, token: null }) };
    let entries: Listed[] = [];
    const fits = async (git: Git, tree: string): Promise<boolean> => {
      entries = await listTree(git, tree);
      return this.take(entries);
    };
    const pinned = await fetchPinned(this.depot, source, link.id, fits).catch((error: unknown) => {
      if (error instanceof OutputTooLarge) return { kind: "too_large" } as const;
      throw error;
    });
    if (pinned.kind === "tree") return this.expand(pinned.tree, entries, { source, within });
    return lack(pinned.kind === "no_access" && !this.trusted.has(url) ? "undeclared" : pinned.kind);
  }

  /** Whether there is room for these files. Once there is not, nothing more is fetched. */
  private take(files: { bytes: number }[]): boolean {
    for (const { bytes } of files) this.bytesLeft -= Math.max(bytes, BLOCK_BYTES);
    return this.bytesLeft >= 0;
  }
}
