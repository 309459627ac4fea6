import { statfsSync } from "node:fs";

// A write that failed for lack of space can leave a little behind.
const MIN_FREE_BYTES = 16 * 1024 ** 2;
const MIN_FREE_FILES = 64;

export class DiskFull extends Error {
  override readonly name = "DiskFull";
}

/** Programs report a full disk in their own words or not at all, so the disk itself is asked. */
export function assertDiskSpace(folder: string): void {
  const { bavail, bsize, files, ffree } = statfsSync(folder);
  // A file system with no fixed number of files reports zero of them.
  if (bavail * bsize >= MIN_FREE_BYTES && (files === 0 || ffree >= MIN_FREE_FILES)) return;
  throw new DiskFull("The disk that holds Camus's data folder is full. Free some space there, then retry.");
}
