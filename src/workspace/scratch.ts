import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { assertDiskSpace } from "../sandbox/disk.js";
import { children, touch } from "../sandbox/folders.js";
import { ownerLives, ownerName } from "../sandbox/owner.js";

// Overlays and Go's module cache leave folders that their owner may not enter or empty.
const DELETE = 'for path; do rm -rf -- "$path" || { chmod -R u+rwX -- "$path"; rm -rf -- "$path"; }; done';
/** A folder is discarded just as the next step begins, which should not wait for a process to start. */
const DELETE_AFTER_MS = 1_000;

/** Working folders, filed under the process that made them so that a crash leaves nothing for good. */
export class Scratch {
  private readonly own: string;
  private readonly trash: string;
  private readonly doomed: string[] = [];

  constructor(private readonly root: string) {
    this.own = join(root, "scratch", ownerName());
    this.trash = join(root, "trash");
    // Made now, because a full disk would have no room for it when it is needed most.
    mkdirSync(this.trash, { recursive: true, mode: 0o700 });
    const leftovers = this.collectLeftovers();
    if (leftovers.length > 0) remove(leftovers).unref();
  }

  create(): string {
    assertDiskSpace(this.root);
    const folder = join(this.own, randomUUID());
    // Private, because a sandbox can leave a set-uid program behind.
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return folder;
  }

  /** Lends a folder for as long as `use` takes. */
  async lend<T>(use: (folder: string) => Promise<T>): Promise<T> {
    const folder = this.create();
    try {
      return await use(folder);
    } finally {
      this.discard(folder);
    }
  }

  /** The path is gone at once; its space comes back in the background. */
  discard(path: string): void {
    const doomed = this.moveToTrash(path);
    if (!doomed) return;
    this.doomed.push(doomed);
    // The first of a batch sets the timer for all of it.
    if (this.doomed.length > 1) return;
    setTimeout(() => remove(this.doomed.splice(0)).unref(), DELETE_AFTER_MS).unref();
  }

  /** The working folders of every process. */
  all(): string[] {
    return children(join(this.root, "scratch")).flatMap(children);
  }

  /** Deletes what dead processes left, and waits for the trash to be empty. */
  async sweep(): Promise<void> {
    if (existsSync(this.own)) touch(this.own);
    await once(remove(this.collectLeftovers()), "exit");
  }

  /** Moves the folders of dead processes to the trash, and lists the trash. */
  private collectLeftovers(): string[] {
    for (const folder of children(join(this.root, "scratch"))) {
      if (!ownerLives(folder)) this.moveToTrash(folder);
    }
    return children(this.trash);
  }

  private moveToTrash(path: string): string | null {
    const doomed = join(this.trash, randomUUID());
    try {
      renameSync(path, doomed);
      return doomed;
    } catch (error) {
      if (existsSync(path)) throw error;
      return null;
    }
  }
}

function remove(paths: string[]): ReturnType<typeof spawn> {
  const env = { PATH: "/usr/bin:/bin" };
  // Whatever this fails to delete stays in the trash for the next sweep.
  return spawn("nice", ["sh", "-c", DELETE, "sh", ...paths], { cwd: "/", env, stdio: "ignore" }).on("error", () => {});
}
