import { lstatSync } from "node:fs";
import { join, relative } from "node:path";
import { uniqueBy } from "../basics/unique-by.js";
import type { Placement } from "./host-view.js";
import { HOME, type Mount } from "./spec.js";
import { isWithin } from "./toolchains.js";

export const TMPFS_BYTES = 4 * 1024 ** 3;
export const TMPFS_FOLDERS = ["/tmp", "/var/tmp", "/dev/shm", HOME];

/** The bubblewrap flags that build a sandbox's file system. */
export function mountFlags(host: Placement[], mounts: Mount[]): string[] {
  const scratch = TMPFS_FOLDERS.map((to) => ({
    to,
    flags: ["--size", String(TMPFS_BYTES), "--tmpfs", to],
  }));
  const all = [...scratch, ...host, ...mounts.map((mount) => ({ to: mount.to, flags: flagsOf(mount) }))];
  const placements = uniqueBy(all, ({ to }) => to);
  const outermostFirst = placements.toSorted((a, b) => a.to.split("/").length - b.to.split("/").length);
  return [
    ...["--proc", "/proc", "--dev", "/dev"],
    ...outermostFirst.flatMap((placement) => placement.flags),
    // Under a root runner the kernel's settings would otherwise be writable.
    ...["--ro-bind", "/proc/sys", "/proc/sys"],
    ...["--remount-ro", "/dev", "--remount-ro", "/"],
  ];
}

/** A mount point that an earlier command turned into a symlink. Bubblewrap before 0.12 follows one onto the host. */
export function redirectedMountPoint(host: Placement[], mounts: Mount[]): string | undefined {
  const points = [...host, ...mounts].map(({ to }) => to);
  return points.find((point) =>
    mounts.some(
      (outer) =>
        outer.to !== point &&
        isWithin(point, outer.to) &&
        sourcesOf(outer).some((source) => crossesSymlink(source, relative(outer.to, point))),
    ),
  );
}

function flagsOf(mount: Mount): string[] {
  if (mount.kind !== "overlay") return [mount.kind === "read" ? "--ro-bind" : "--bind", mount.from, mount.to];
  const sources = mount.lower.flatMap((folder) => ["--overlay-src", folder]);
  if (mount.writes === "refused") return [...sources, "--ro-overlay", mount.to];
  if (mount.writes === "discarded") return [...sources, "--tmp-overlay", mount.to];
  return [...sources, "--overlay", mount.writes.upper, mount.writes.work, mount.to];
}

function sourcesOf(mount: Mount): string[] {
  if (mount.kind !== "overlay") return [mount.from];
  return typeof mount.writes === "string" ? mount.lower : [...mount.lower, mount.writes.upper];
}

function crossesSymlink(root: string, path: string): boolean {
  let reached = root;
  for (const name of path.split("/")) {
    reached = join(reached, name);
    const entry = lstatSync(reached, { throwIfNoEntry: false });
    if (!entry?.isDirectory()) return entry?.isSymbolicLink() ?? false;
  }
  return false;
}
