import { statfsSync } from "node:fs";

/** Kept free, so that a Redis on the same disk can still record why a run stopped. */
const RESERVE = { share: 1 / 10, least: 16 * 1024 ** 2, most: 1024 ** 3 };
const MIN_FREE_FILES = 64;

export class DiskFull extends Error {
  override readonly name = "DiskFull";

  constructor() {
    super("The disk that holds Camus's data folder is full.");
  }
}

export function isDiskFull(error: unknown): boolean {
  return error instanceof DiskFull || (error instanceof Error && "code" in error && error.code === "ENOSPC");
}

/** Programs report a full disk in their own words or not at all, so the disk itself is asked. */
export function hasDiskSpace(folder: string): boolean {
  const { bavail, blocks, bsize, files, ffree } = statfsSync(folder);
  const reserve = Math.min(Math.max(blocks * bsize * RESERVE.share, RESERVE.least), RESERVE.most);
  // A file system with no fixed number of files reports zero of them.
  return bavail * bsize >= reserve && (files === 0 || ffree >= MIN_FREE_FILES);
}

export function assertDiskSpace(folder: string): void {
  if (!hasDiskSpace(folder)) throw new DiskFull();
}
