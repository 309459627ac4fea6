import { join, resolve } from "node:path";
import { digest } from "../basics/digest.js";
import { touch } from "../sandbox/folders.js";
import type { Sandbox } from "../sandbox/sandbox.js";
import { Cache } from "./cache.js";
import { Content, type Origin } from "./content/content.js";
import { Inspector } from "./inspection.js";
import { copyLayer, extractLayer, type Layer, layerAt } from "./layer.js";
import type { Mirror } from "./mirror.js";
import { MirrorStore } from "./mirror-store.js";
import { PristineTrees } from "./pristine.js";
import { Scratch } from "./scratch.js";
import { type Checkout, WorkingTree } from "./working-tree.js";

export type { Layer } from "./layer.js";
export type { Checkout } from "./working-tree.js";

/** For the mirrors, and as much again for layers and cached trees. */
const CACHE_CEILING_BYTES = 20 * 1024 ** 3;

/** Mirrors, checkouts and dependency layers, all under the data folder. */
export class Workspaces {
  private readonly scratch: Scratch;
  private readonly cache: Cache;
  private readonly mirrors: MirrorStore;
  private readonly trees: PristineTrees;
  private readonly inspector: Inspector;

  /** Clears what a crash left. Of `hostEnv`, git gets the proxy and CA settings and nothing else. */
  constructor(
    dataDir: string,
    private readonly sandbox: Sandbox,
    private readonly hostEnv: NodeJS.ProcessEnv = {},
  ) {
    const root = resolve(dataDir, "workspaces");
    this.scratch = new Scratch(root);
    this.cache = new Cache(join(root, "cache"), this.scratch);
    this.mirrors = new MirrorStore(join(root, "mirrors"), this.scratch, hostEnv);
    this.trees = new PristineTrees(this.cache, sandbox);
    this.inspector = new Inspector(sandbox, this.scratch);
  }

  async mirror(repoId: number): Promise<Mirror> {
    return this.mirrors.open(repoId);
  }

  content(mirror: Mirror, origin: Origin, signal?: AbortSignal): Content {
    return new Content({ mirror, scratch: this.scratch, hostEnv: this.hostEnv, signal }, origin);
  }

  checkout(mirror: Mirror, commit: string, { layer }: { layer?: Layer | null } = {}): Promise<Checkout> {
    return this.open(mirror, commit, { layer: layer ?? undefined, keepsHome: Boolean(layer) });
  }

  /** Begins to write the files of a tree that is about to be checked out. That checkout will report any trouble. */
  anticipate(mirror: Mirror, tree: string): void {
    if (this.sandbox.overlays) this.scratch.lend((holder) => this.trees.cached(mirror, tree, holder)).catch(() => {});
  }

  /** Lends a checkout for as long as `use` takes. */
  async inCheckout<T>(
    mirror: Mirror,
    commit: string,
    layer: Layer | undefined,
    use: (checkout: Checkout) => Promise<T>,
  ): Promise<T> {
    const checkout = await this.checkout(mirror, commit, { layer });
    try {
      return await use(checkout);
    } finally {
      await checkout.dispose();
    }
  }

  /**
   * The layer for `key`, built by `install` unless it exists or is being built. Null if `install` returns false.
   * An `owner` keeps it to one run; without one, every run of the repository shares it. An install can write
   * anything, so only a commit of the default branch may go without.
   */
  async layer(
    mirror: Mirror,
    commit: string,
    { key, owner }: { key: string; owner: string | null },
    install: (checkout: Checkout) => Promise<boolean>,
  ): Promise<Layer | null> {
    const id = `${mirror.repoId}-${digest(key, 32)}`;
    const dir =
      this.cache.find(layerPrefix(null) + id) ??
      (await this.cache.obtain(layerPrefix(owner) + id, async (folder) => {
        const checkout = await this.open(mirror, commit, { keepsHome: true });
        try {
          if (!(await install(checkout))) return false;
          await extractLayer(checkout, layerAt(folder));
          return true;
        } finally {
          await checkout.dispose();
        }
      }));
    return dir ? layerAt(dir) : null;
  }

  /** Deletes the layers of a run that has ended. */
  async release(owner: string): Promise<void> {
    for (const name of this.cache.names(layerPrefix(owner))) this.cache.drop(name);
  }

  /** Deletes what dead processes left, and what has been unused for longest once the caches pass their ceiling. */
  async sweep(ceilingBytes = CACHE_CEILING_BYTES): Promise<void> {
    await this.scratch.sweep();
    await this.cache.evict(ceilingBytes);
    await this.mirrors.sweep(ceilingBytes);
  }

  private async open(
    mirror: Mirror,
    commit: string,
    options: { layer?: Layer; keepsHome: boolean },
  ): Promise<WorkingTree> {
    const tree = await mirror.treeOf(commit);
    const folder = this.scratch.create();
    try {
      if (options.layer) {
        touch(options.layer.dir);
        this.cache.hold(options.layer.dir, folder);
        if (!this.sandbox.overlays) await copyLayer(options.layer, folder);
      }
      const pristine = this.sandbox.overlays
        ? await this.trees.cached(mirror, tree, folder)
        : await this.trees.writeInto(folder, mirror, tree);
      return new WorkingTree({ folder, mirror, commit, pristine, ...options }, this.inspector, this.scratch);
    } catch (error) {
      this.scratch.discard(folder);
      throw error;
    }
  }
}

function layerPrefix(owner: string | null): string {
  return `layer-${owner === null ? "shared" : digest(owner, 32)}-`;
}
