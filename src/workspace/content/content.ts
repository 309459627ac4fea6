// Content is put in by a scaffold commit that holds it as plain files. Checkouts, layers and stored results then treat
// it like any other commit, and what the maker changes on top of it is carried back to the real one.
import type { Trouble } from "../../../schemas/verify.js";
import { rawChanges } from "../changes.js";
import { readable } from "../git.js";
import { SCAFFOLDER } from "../mirror.js";
import { Gathering } from "./gathering.js";
import { readGitmodules, resolveUrl } from "./gitmodules.js";
import { type Entry, GITLINK, listTree, writeTree } from "./listing.js";
import type { Depot, Source } from "./source.js";

/** A repository on GitHub, with the tip of its default branch. */
export interface Origin {
  url: string;
  trunk: string;
  withToken<T>(operation: (token: string) => Promise<T>): Promise<T>;
}

/** A commit with the content that its pointers stand for. */
export interface Filled {
  /** What to check out. It is never published. */
  commit: string;
  missing: Trouble[];
  isInSubmodule(path: string): boolean;
  /** For a tree made from `commit`: the same changes to the real commit, less the paths whose changes it cannot hold. */
  restore(tree: string): Promise<{ tree: string; refused: string[] }>;
}

/** A commit that has no pointers. */
export function asItIs(commit: string): Filled {
  return { commit, missing: [], isInSubmodule: () => false, restore: async (tree) => ({ tree, refused: [] }) };
}

/** Fetches what a repository's pointers stand for. It remembers what was missing, so it serves one step. */
export class Content {
  private readonly filled = new Map<string, Promise<Filled>>();

  constructor(
    private readonly depot: Depot,
    private readonly origin: Origin,
  ) {}

  /** Throws on an outage. */
  fill(commit: string): Promise<Filled> {
    const filled = this.filled.get(commit) ?? this.gather(commit);
    this.filled.set(commit, filled);
    return filled;
  }

  private async gather(real: string): Promise<Filled> {
    const { mirror } = this.depot;
    const [entries, trusted] = await Promise.all([listTree(mirror.git, real), this.trusted()]);
    const gathering = new Gathering(this.depot, trusted);
    const source = this.withToken(this.origin.url);
    const tree = await this.write(await gathering.expand(real, entries, { source, within: [] }));
    if (tree === (await mirror.treeOf(real)) && gathering.missing.length === 0) return asItIs(real);
    const message = "Check out submodules and LFS files";
    const commit = await mirror.commit({ tree, parents: [real], message, author: SCAFFOLDER });

    const folders = entries.filter(({ mode }) => mode === GITLINK).map(({ path }) => `${readable(path)}/`);
    const isInSubmodule = (path: string): boolean => folders.some((folder) => `${path}/`.startsWith(folder));
    const restore: Filled["restore"] = async (changed) => {
      const changes = await rawChanges(mirror.git, commit, changed, "--no-renames");
      const refused = changes.map(({ path }) => readable(path)).filter(isInSubmodule);
      const kept = changes.filter(({ path }) => !isInSubmodule(readable(path)));
      return {
        tree: await this.write([...entries, ...kept.map(({ mode, blob, path }) => ({ mode, id: blob, path }))]),
        refused,
      };
    };
    return { commit, missing: gathering.missing, isInSubmodule, restore };
  }

  /** The token reads every repository of the installation, so only the default branch may say where it is used. */
  private async trusted(): Promise<Map<string, Source>> {
    const declared = await readGitmodules(this.depot.mirror.git, this.origin.trunk);
    const urls = [...declared.values()].flatMap((url) => resolveUrl(url, this.origin.url) ?? []);
    return new Map(urls.map((url) => [url, this.withToken(url)]));
  }

  private withToken(url: string): Source {
    return { url, reach: (operation) => this.origin.withToken((token) => operation({ url, token })) };
  }

  private write(entries: Entry[]): Promise<string> {
    return this.depot.scratch.lend((folder) => writeTree(this.depot.mirror.git, folder, entries));
  }
}
