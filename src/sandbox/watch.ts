// The kernel bounds neither the memory of a group of processes without a cgroup, nor the number of root's. So Camus looks.
import { readdir, readFile } from "node:fs/promises";
import { totalmem } from "node:os";

export const MAX_PROCESSES = 4096;
/** Half of what the machine, or Camus's container, has. */
export const MAX_MEMORY_BYTES = Math.min(totalmem(), process.constrainedMemory() || Infinity) / 2;

/** The bound that the sandbox whose first process is `pid` has passed, if any. */
export async function excessOf(pid: number, maxMemoryBytes: number): Promise<string | null> {
  const proc = `/proc/${pid}/root/proc`;
  const pids = (await readdir(proc).catch(() => [])).filter((name) => /^\d+$/.test(name));
  if (pids.length > MAX_PROCESSES) return `it started more than ${MAX_PROCESSES} processes`;

  const isOver = async (file: string, fields: RegExp): Promise<boolean> => {
    let bytes = 0;
    for (const one of pids) {
      const text = await readFile(`${proc}/${one}/${file}`, "latin1").catch(() => "");
      for (const [, kib] of text.matchAll(fields)) bytes += Number(kib) * 1024;
    }
    return bytes > maxMemoryBytes;
  };
  // The first figure is cheap, but counts shared pages in every process that has them.
  const tooMuch =
    (await isOver("status", /^Rss(?:Anon|Shmem):\s*(\d+)/gm)) &&
    (await isOver("smaps_rollup", /^Pss_(?:Anon|Shmem):\s*(\d+)/gm));
  return tooMuch ? `it used more than ${Math.round(maxMemoryBytes / 1024 ** 2)} MiB of memory` : null;
}
