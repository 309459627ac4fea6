import { existsSync, mkdirSync, renameSync, symlinkSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { execa } from "execa";
import { DAY_MS, HOUR_MS } from "../basics/time.js";
import { children, idleMs, touch } from "../sandbox/folders.js";
import type { Scratch } from "./scratch.js";

const RETENTION_MS = 14 * DAY_MS;
// Longer than the gap between a run's steps, in which it holds a layer but no checkout.
const GRACE_MS = HOUR_MS;

/** Folders that are built once, published by a rename and never changed. Processes may share them. */
export class Cache {
  private readonly building = new Map<string, Promise<string | null>>();

  constructor(
    private readonly dir: string,
    private readonly scratch: Scratch,
  ) {}

  /** The entry's folder, if it exists. Counts as a use. */
  find(name: string): string | null {
    const entry = join(this.dir, name);
    if (!existsSync(entry)) return null;
    touch(entry);
    return entry;
  }

  /** The names that start with `prefix`, most recently used first. */
  names(prefix: string): string[] {
    return children(this.dir)
      .map((entry) => basename(entry))
      .filter((name) => name.startsWith(prefix))
      .map((name) => ({ name, idle: idleMs(join(this.dir, name)) }))
      .sort((a, b) => a.idle - b.idle)
      .map(({ name }) => name);
  }

  /** Finds an entry, or has `fill` make it. Null, and nothing kept, if `fill` returns false. */
  async obtain(name: string, fill: (folder: string) => Promise<boolean>): Promise<string | null> {
    const found = this.find(name);
    if (found) return found;
    const underway = this.building.get(name);
    // Another caller's error, its cancellation for one, is not this caller's.
    if (underway) return underway.catch(() => this.obtain(name, fill));
    const build = this.build(name, fill).finally(() => this.building.delete(name));
    this.building.set(name, build);
    return build;
  }

  /** Protects an entry from eviction for as long as the scratch folder `holder` exists. */
  hold(entry: string, holder: string): void {
    mkdirSync(join(holder, "holds"), { recursive: true });
    symlinkSync(entry, join(holder, "holds", basename(entry)));
  }

  drop(name: string): void {
    this.scratch.discard(join(this.dir, name));
  }

  /** Drops entries past their retention, then the least recently used until the rest fit. Never one in use. */
  async evict(ceilingBytes: number): Promise<void> {
    const holds = this.scratch.all().flatMap((folder) => children(join(folder, "holds")));
    const held = new Set(holds.map((link) => basename(link)));
    let total = 0;
    for (const name of this.names("")) {
      const entry = join(this.dir, name);
      total += await sizeOf(entry);
      const limit = total > ceilingBytes ? GRACE_MS : RETENTION_MS;
      if (!held.has(name) && idleMs(entry) > limit) this.drop(name);
    }
  }

  private async build(name: string, fill: (folder: string) => Promise<boolean>): Promise<string | null> {
    const folder = this.scratch.create();
    try {
      await writeFile(join(folder, "size"), "");
      if (!(await fill(folder))) return null;
      mkdirSync(this.dir, { recursive: true, mode: 0o700 });
      renameSync(folder, join(this.dir, name));
    } catch (error) {
      // Another process may have published the same entry first.
      if (!this.find(name)) throw error;
    } finally {
      this.scratch.discard(folder);
    }
    return this.find(name);
  }
}

/** Measured at the first sweep, when nobody is waiting for it. */
async function sizeOf(entry: string): Promise<number> {
  const note = join(entry, "size");
  const known = await readFile(note, "utf8").catch(() => "0");
  if (known) return Number(known);
  const bytes = await diskUse(entry);
  // The entry may have been dropped meanwhile.
  await writeFile(note, String(bytes)).catch(() => {});
  return bytes;
}

export async function diskUse(folder: string): Promise<number> {
  const options = { env: { PATH: "/usr/bin:/bin" }, extendEnv: false, timeout: HOUR_MS, reject: false };
  return 1024 * (Number.parseInt((await execa("du", ["-sk", folder], options)).stdout, 10) || 0);
}
