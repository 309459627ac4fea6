// Which pull requests or merge group have had a commit as their head, and how their reviews of it went.

import { DAY_MS } from "../basics/time.js";
import { passedAt } from "../loop/branch-head.js";
import { isActive } from "../loop/run.js";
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

/** What the latest review of that head, against that base, came to. One that never took place has not passed. */
export async function reviewOf(
  { journal }: Store,
  repoId: number,
  { number, head, branch, baseBranch }: PullHead,
): Promise<"passed" | "under_way" | "not_passed"> {
  for (const thread of new Set([threadOfPull(number, branch), number])) {
    for (const id of (await journal.thread(repoId, thread)).reverse()) {
      const run = await journal.load(id);
      if (run?.pull !== number || run.baseBranch !== baseBranch) continue;
      const passed = passedAt(run, head);
      if (passed !== null) return passed ? "passed" : "not_passed";
      if (isActive(run.status) && run.head === head) return "under_way";
    }
  }
  return "not_passed";
}

function keyOf(repoId: number, commit: string): string {
  return keys.note(`pulls-at:${repoId}:${commit}`);
}
