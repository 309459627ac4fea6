// Content is put in by a scaffold commit that holds it as plain files. Checkouts, layers and stored results then treat
// it like any other commit, and what the maker changes on top of it is carried back to the real one.

import type { Trouble } from "../../../schemas/verify.js";
import { GITLINK } from "../changes.js";
import { readable } from "../git.js";
import { SCAFFOLDER } from "../mirror.js";
import { Gathering } from "./gathering.js";
import { readGitmodules, resolveUrl } from "./gitmodules.js";
import { listTree, writeTree } from "./listing.js";
import { type Restored, restore } from "./restore.js";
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
  /** For a tree made from `commit`: the same changes, made to the real commit. */
  restore(tree: string): Promise<Restored>;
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
    const tree = await writeTree(this.depot, await gathering.expand(real, entries, { source, within: [] }));
    const message = "Check out submodules and LFS files";
    const commit = await mirror.commit({ tree, parents: [real], message, author: SCAFFOLDER });

    const folders = entries.filter(({ mode }) => mode === GITLINK).map(({ path }) => `${readable(path)}/`);
    const isInSubmodule = (path: string): boolean => folders.some((folder) => `${path}/`.startsWith(folder));
    const original = { entries, largeFiles: gathering.largeFiles, isInSubmodule };
    return {
      commit,
      missing: gathering.missing,
      isInSubmodule,
      restore: (changed) => restore(this.depot, original, commit, changed),
    };
  }

  /** The token reads every repository of the installation, so only the default branch may say where it is used. */
  private async trusted(): Promise<Map<string, Source>> {
    const declared = await readGitmodules(this.depot.mirror, this.origin.trunk);
    const urls = [...declared.values()].flatMap((url) => resolveUrl(url, this.origin.url) ?? []);
    return new Map(urls.map((url) => [url, this.withToken(url)]));
  }

  private withToken(url: string): Source {
    return { url, reach: (operation) => this.origin.withToken((token) => operation({ url, token })) };
  }
}
