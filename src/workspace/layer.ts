import { chmodSync, lstatSync, mkdirSync, renameSync } from "node:fs";
import { join, posix } from "node:path";
import { execa } from "execa";
import { trackedFolders } from "./pristine.js";
import { hostPath, survey } from "./survey.js";
import type { WorkingTree } from "./working-tree.js";

const COPY_DEADLINE_MS = 30 * 60_000;

/** What an install left behind: untracked files in the tree, and the home folder. It never changes. */
export interface Layer {
  readonly dir: string;
  readonly files: string;
  readonly home: string;
}

export function layerAt(dir: string): Layer {
  return { dir, files: join(dir, "files"), home: join(dir, "home") };
}

/** Moves what an install wrote into `layer`, leaving behind whatever it did to tracked files. */
export async function extractLayer(installed: WorkingTree, layer: Layer): Promise<void> {
  const { mirror, pristine } = installed.parts;
  const folders = trackedFolders(pristine);
  const tracked = new Set(await mirror.git.records(["ls-tree", "-r", "-z", "--name-only", pristine.tree]));
  mkdirSync(layer.files);
  const { leaves, entered } = survey(installed.files, folders);
  for (const path of ["", ...entered, ...leaves]) unlock(hostPath(installed.files, path));
  for (const path of leaves) {
    if (tracked.has(path) || folders.has(path) || posix.basename(path) === ".git") continue;
    mkdirSync(hostPath(layer.files, posix.dirname(path)), { recursive: true });
    renameSync(hostPath(installed.files, path), hostPath(layer.files, path));
  }
  unlock(installed.home);
  renameSync(installed.home, layer.home);
}

/** Only root can move a read-only folder, or move anything out of one. */
function unlock(path: string | Buffer): void {
  if (lstatSync(path).isDirectory()) chmodSync(path, 0o755);
}

/** For hosts without overlays. Links are copied as links. */
export async function copyLayer(layer: Layer, folder: string): Promise<void> {
  await execa("cp", ["-a", "--reflink=auto", "--", layer.files, layer.home, folder], {
    env: { PATH: "/usr/bin:/bin" },
    extendEnv: false,
    timeout: COPY_DEADLINE_MS,
  });
}
