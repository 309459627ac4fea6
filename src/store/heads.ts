// Which pull requests or merge group have had a commit as their head, and how their reviews of it went.

import { DAY_MS } from "../basics/time.js";
import { passedAt, verifiedAt } from "../loop/branch-head.js";
import { isActive, type Run } from "../loop/run.js";
import { threadOfPull } from "../loop/threads.js";
import { keys } from "./keys.js";
import type { Store } from "./store.js";

const KEEP_MS = 90 * DAY_MS;

export interface PullHead {
  number: number;
  head: string;
  branch: string;
  baseBranch: string;
}

export interface MergeGroup {
  head: string;
  ref: string;
  baseBranch: string;
}

export function noteGroup({ notes }: Store, repoId: number, { head, ref, baseBranch }: MergeGroup): Promise<void> {
  return notes.set(`group-at:${repoId}:${head}`, JSON.stringify({ head, ref, baseBranch }), KEEP_MS);
}

export async function groupAt({ notes }: Store, repoId: number, commit: string): Promise<MergeGroup | null> {
  return JSON.parse((await notes.get(`group-at:${repoId}:${commit}`)) ?? "null");
}

export async function noteHead({ redis }: Store, repoId: number, commit: string, pull: number): Promise<void> {
  await redis.multi().sadd(keyOf(repoId, commit), pull).pexpire(keyOf(repoId, commit), KEEP_MS).exec();
}

/** Oldest first. */
export async function pullsAt({ redis }: Store, repoId: number, commit: string): Promise<number[]> {
  return (await redis.smembers(keyOf(repoId, commit))).map(Number).sort((a, b) => a - b);
}

/** Of those, the ones that GitHub says are still open at that commit. */
export async function openPullsAt<Pull extends PullHead & { open: boolean }>(
  store: Store,
  repoId: number,
  commit: string,
  read: (number: number) => Promise<Pull>,
  except: number | null,
): Promise<Pull[]> {
  const numbers = (await pullsAt(store, repoId, commit)).filter((number) => number !== except);
  return (await Promise.all(numbers.map(read))).filter(({ open, head }) => open && head === commit);
}

export type Standing = "passed" | "failed" | "under_way" | "absent";

/** What the latest review of that head, against that base, came to. */
export async function reviewOf(store: Store, repoId: number, pull: PullHead): Promise<Standing> {
  for await (const run of runsOn(store, repoId, pull)) {
    const passed = passedAt(run, pull.head);
    if (passed !== null) return passed ? "passed" : "failed";
    // A run that makes a change first leaves the head's verdict standing.
    const reviewsHead = run.assignment.kind === "none" || !run.headJudged;
    if (isActive(run.status) && run.head === pull.head && reviewsHead) return "under_way";
  }
  return "absent";
}

/** The same for its checks and the tamper guard. */
export async function verifyOf(store: Store, repoId: number, pull: PullHead): Promise<Standing> {
  for await (const run of runsOn(store, repoId, pull)) {
    const passed = verifiedAt(run, pull.head);
    if (passed !== null) return passed ? "passed" : "failed";
  }
  return "absent";
}

/** Newest first. */
async function* runsOn(
  { journal }: Store,
  repoId: number,
  { number, branch, baseBranch }: PullHead,
): AsyncGenerator<Run> {
  for (const thread of new Set([number, threadOfPull(number, branch)])) {
    for (const id of (await journal.thread(repoId, thread)).reverse()) {
      const run = await journal.load(id);
      if (run?.pull === number && run.baseBranch === baseBranch) yield run;
    }
  }
}

function keyOf(repoId: number, commit: string): string {
  return keys.note(`pulls-at:${repoId}:${commit}`);
}
