// Folders named for the process that made them, so that what a crash left can be told from what is in use.
import { readFileSync, readlinkSync } from "node:fs";
import { basename } from "node:path";
import { DAY_MS } from "../basics/time.js";
import { idleMs } from "./folders.js";

/** How this process's folders' names begin. */
export function ownerName(): string {
  return `${pidNamespace()}-${process.pid}-${startTime(process.pid)}`;
}

export function ownerLives(folder: string): boolean {
  const [, namespace, pid, started] = /^(\d+)-(\d+)-(\d+)/.exec(basename(folder)) ?? [];
  if (namespace === pidNamespace()) return startTime(Number(pid)) === started;
  // A process in another container cannot be looked up, but it keeps no folder untouched for so long.
  return idleMs(folder) < DAY_MS;
}

function pidNamespace(): string {
  return readlinkSync("/proc/self/ns/pid").replace(/\D/g, "");
}

/** Tells a process from a later one with the same id. */
function startTime(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    // The 22nd field. They are counted from the end of the second, a name that may hold spaces.
    return stat.slice(stat.lastIndexOf(")")).split(" ")[20];
  } catch {
    return undefined;
  }
}
