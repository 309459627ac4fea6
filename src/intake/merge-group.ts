// A merge queue's commit is gated like a pull request's head.
import type { NoticeOf } from "../../schemas/notice.js";
import { queuedPulls } from "../github/merge-queue.js";
import { isOver } from "../loop/run.js";
import { type MergeGroup, noteGroup } from "../store/heads.js";
import { cancel } from "./amend.js";
import type { Desk } from "./desk.js";
import { gateConfig } from "./gate.js";
import { readThread, startRun } from "./thread.js";

/** Merge groups have threads of their own, numbered below zero. */
export async function onMergeGroup(
  desk: Desk,
  notice: MergeGroup & Pick<NoticeOf<"merge_group">, "change">,
): Promise<void> {
  const { head, ref, baseBranch } = notice;
  const number = lastPullOf(notice);
  const thread = await readThread(desk, -number);
  const { work } = thread;
  if (notice.change === "destroyed") {
    if (work?.head === head) await cancel(desk.parts, work.id, "The group left the merge queue.");
    return;
  }
  await noteGroup(desk.parts.store, desk.repo.id, notice);
  // The event of a group that is gone may come after that of its successor.
  const rival = work && !isOver(work.status) && work.head !== head ? work.head : null;
  if (rival && (await queuedPulls(desk.client, desk.repo, baseBranch, rival)).length > 0) return;
  const config = await gateConfig(desk, { head });
  if (!config?.gate.enabled) return;
  const brief = { title: `Merge group for #${number}`, body: "", command: "", comments: [], spot: null, images: [] };
  const commission = {
    kind: "gate",
    number,
    by: null,
    config,
    baseBranch,
    branch: ref,
    head,
    mergeGroup: true,
  } as const;
  await startRun(desk, thread, commission, { brief, images: new Map() });
}

export function lastPullOf({ ref }: MergeGroup): number {
  return Number(/\/pr-(\d+)-[^/]*$/.exec(ref)?.[1] ?? 0);
}
