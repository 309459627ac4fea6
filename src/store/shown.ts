// What has been published. None of it is ever read back from GitHub, where people can edit it.

import { DAY_MS } from "../basics/time.js";
import { keys } from "./keys.js";
import type { Store } from "./store.js";

/** For what belongs to a pull request or a commit, and so outlives any one run. */
export const SHARED_MS = 365 * DAY_MS;
const PREFIX = "shown/";

export interface Records {
  get<T>(name: string): Promise<T | null>;
  set(name: string, value: unknown): Promise<void>;
}

/** A run's own records, kept for as long as its journal. */
export function runRecords({ files }: Store, run: string): Records {
  return {
    get: async (name) => JSON.parse((await files.get(run, PREFIX + name))?.toString() ?? "null"),
    set: (name, value) => files.put(run, PREFIX + name, JSON.stringify(value)),
  };
}

export async function runRecordNames({ files }: Store, run: string, prefix: string): Promise<string[]> {
  return (await files.names(run, PREFIX + prefix)).map((name) => name.slice(PREFIX.length));
}

/** Records that belong to no run. */
export function sharedRecords({ notes }: Store, scope: string): Records {
  return {
    get: async (name) => JSON.parse((await notes.get(`${PREFIX}${scope}/${name}`)) ?? "null"),
    set: (name, value) => notes.set(`${PREFIX}${scope}/${name}`, JSON.stringify(value), SHARED_MS),
  };
}

/**
 * Says that a run of this rank reports under the check's name. Returns whether it is the newest of its pull request that
 * does, and whether another pull request does too. A claim that names no pull request counts for all.
 */
export async function claimCheck(
  { redis }: Store,
  check: string,
  rank: number,
  pull: number | null,
): Promise<{ isNewest: boolean; isShared: boolean }> {
  const key = claimsKey(check);
  const [, , newer, all] = await Promise.all([
    redis.zadd(key, rank, pull === null ? rank : `${rank}#${pull}`),
    redis.pexpire(key, SHARED_MS),
    redis.zrangebyscore(key, `(${rank}`, "+inf"),
    redis.zrangebyscore(key, "-inf", "+inf"),
  ]);
  const isForeign = (claim: string): boolean => pull !== null && claim.includes("#") && !claim.endsWith(`#${pull}`);
  return { isNewest: newer.every(isForeign), isShared: all.some(isForeign) };
}

/** Whether anyone has reported under the check's name. */
export async function isClaimed({ redis }: Store, check: string): Promise<boolean> {
  return (await redis.exists(claimsKey(check))) === 1;
}

function claimsKey(check: string): string {
  return keys.note(`${PREFIX}claims/${check}`);
}
