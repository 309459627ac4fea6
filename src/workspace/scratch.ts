import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, readlinkSync, renameSync, statSync, utimesSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";

const DAY_MS = 24 * 3_600_000;
// Overlays and Go's module cache leave folders that their owner may not enter or empty.
const DELETE = 'for path; do rm -rf -- "$path" || { chmod -R u+rwX -- "$path"; rm -rf -- "$path"; }; done';

/** Working folders, filed under the process that made them so that a crash leaves nothing for good. */
export class Scratch {
  private readonly own: string;
  private readonly trash: string;

  constructor(private readonly root: string) {
    this.own = join(root, "scratch", `${pidNamespace()}-${process.pid}-${startTime(process.pid)}`);
    this.trash = join(root, "trash");
  }

  create(): string {
    const folder = join(this.own, randomUUID());
    // Private, because a sandbox can leave a set-uid program behind.
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return folder;
  }

  /** The path is gone at once; its space comes back in the background. */
  discard(path: string): void {
    const doomed = this.moveToTrash(path);
    if (doomed) remove([doomed]).unref();
  }

  /** The working folders of every process. */
  async all(): Promise<string[]> {
    return (await Promise.all((await children(join(this.root, "scratch"))).map(children))).flat();
  }

  /** Deletes what dead processes left, and waits for the trash to be empty. */
  async sweep(): Promise<void> {
    if (existsSync(this.own)) touch(this.own);
    for (const folder of await children(join(this.root, "scratch"))) {
      if (!isAlive(folder)) this.moveToTrash(folder);
    }
    await once(remove(await children(this.trash)), "exit");
  }

  private moveToTrash(path: string): string | null {
    const doomed = join(this.trash, randomUUID());
    if (!existsSync(path)) return null;
    mkdirSync(this.trash, { recursive: true, mode: 0o700 });
    try {
      renameSync(path, doomed);
      return doomed;
    } catch (error) {
      if (existsSync(path)) throw error;
      return null;
    }
  }
}

/** The paths inside a folder, or none if it does not exist. */
export async function children(folder: string): Promise<string[]> {
  const names = await readdir(folder).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ENOENT") throw error;
    return [];
  });
  return names.map((name) => join(folder, name));
}

export function touch(path: string): void {
  const now = new Date();
  utimesSync(path, now, now);
}

/** Milliseconds since the path was last changed or touched. */
export function idleMs(path: string): number {
  return Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);
}

function remove(paths: string[]): ReturnType<typeof spawn> {
  const env = { PATH: "/usr/bin:/bin" };
  // Whatever this fails to delete stays in the trash for the next sweep.
  return spawn("nice", ["sh", "-c", DELETE, "sh", ...paths], { cwd: "/", env, stdio: "ignore" }).on("error", () => {});
}

function isAlive(folder: string): boolean {
  const [, namespace, pid, started] = /(\d+)-(\d+)-(\d+)$/.exec(folder) ?? [];
  // A process in another container cannot be looked up, but it touches its folder at every sweep.
  return namespace === pidNamespace() ? startTime(Number(pid)) === started : idleMs(folder) < DAY_MS;
}

function pidNamespace(): string {
  return readlinkSync("/proc/self/ns/pid").replace(/\D/g, "");
}

/** Tells a process from a later one with the same id. */
function startTime(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    return stat.slice(stat.lastIndexOf(")")).split(" ")[20];
  } catch {
    return undefined;
  }
}
