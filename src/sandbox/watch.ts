// The kernel bounds neither the memory of a group of processes without a cgroup, nor the number of root's. So Camus looks.
import { readdir, readFile, statfs } from "node:fs/promises";
import { totalmem } from "node:os";
import { TMPFS_BYTES, TMPFS_FOLDERS } from "./mounts.js";

export const MAX_PROCESSES = 4096;
/** Half of what the machine, or Camus's container, has. */
export const MAX_MEMORY_BYTES = Math.min(totalmem(), process.constrainedMemory() || Infinity) / 2;
const TMPFS_TYPE = 0x01021994;

/** The bound that the sandbox whose first process is `pid` has passed, if any. */
export async function excessOf(pid: number, maxMemoryBytes: number): Promise<string | null> {
  const proc = `/proc/${pid}/root/proc`;
  const pids = (await readdir(proc).catch(() => [])).filter((name) => /^\d+$/.test(name));
  if (pids.length > MAX_PROCESSES) return `it started more than ${MAX_PROCESSES} processes`;

  const inFiles = await temporaryBytes(pid);
  const isOver = async (file: string, prefix: string): Promise<boolean> => {
    const used = { Anon: 0, Shmem: 0 };
    for (const one of pids) {
      const text = await readFile(`${proc}/${one}/${file}`, "latin1").catch(() => "");
      for (const kind of ["Anon", "Shmem"] as const) {
        used[kind] += Number(new RegExp(`^${prefix}${kind}:\\s*(\\d+)`, "m").exec(text)?.[1] ?? 0) * 1024;
      }
    }
    // A temporary file that is mapped is in both figures.
    return used.Anon + Math.max(used.Shmem, inFiles) > maxMemoryBytes;
  };
  // The first figure is cheap, but counts shared pages in every process that has them.
  const tooMuch = (await isOver("status", "Rss")) && (await isOver("smaps_rollup", "Pss_"));
  return tooMuch ? `it used more than ${Math.round(maxMemoryBytes / 1024 ** 2)} MiB of memory` : null;
}

/** Temporary folders are held in memory, except where a folder on disk is mounted in the place of one. */
async function temporaryBytes(pid: number): Promise<number> {
  const found = await Promise.all(
    TMPFS_FOLDERS.map((folder) => statfs(`/proc/${pid}/root${folder}`).catch(() => null)),
  );
  return found
    .map((fs) =>
      fs?.type === TMPFS_TYPE && fs.blocks * fs.bsize === TMPFS_BYTES ? TMPFS_BYTES - fs.bfree * fs.bsize : 0,
    )
    .reduce((sum, bytes) => sum + bytes);
}
