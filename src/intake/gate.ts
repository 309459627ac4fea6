// What a pull request's own events mean: news for a run that is under way, or a gate.
import type { Config } from "../../schemas/config.js";
import type { RunEvent } from "../../schemas/events.js";
import type { NoticeOf } from "../../schemas/notice.js";
import { type Pull, readPull } from "../github/pulls.js";
import { branchHead, passedAt } from "../loop/branch-head.js";
import { isActive, isOver, type Run } from "../loop/run.js";
import { standsForGate } from "../loop/verdicts.js";
import { configReply } from "../report/replies.js";
import { noteHead, openPullsAt, pullsAt, reviewOf } from "../store/heads.js";
import { amend, cancel } from "./amend.js";
import { NO_ASKING } from "./brief.js";
import { type Desk, Overtaken, Refusal } from "./desk.js";
import { pullBrief } from "./pull-trigger.js";
import { onPull, readPullThread, startRun, type Thread } from "./thread.js";

/** A pull request, or a merge group. */
type Blocked = { head: string; number?: number };

const ASK_FIRST = "This comes from a fork, by someone without write access. A maintainer can comment `/camus review`.";
const ON_REQUEST = "This commit has no passing review against this base. A maintainer can comment `/camus review`.";

export async function onPullChanged(desk: Desk, notice: NoticeOf<"pull">): Promise<void> {
  // In this order, the head that is read is at least as new as any that the thread knows.
  const thread = await readPullThread(desk, notice);
  const { work } = thread;
  const isEcho = work?.kind !== "gate" && work && !isOver(work.status) && (await desk.isCamus(notice.sender));
  if (isEcho) return;
  const pull = await readPull(desk.client, desk.repo, notice.number);
  if (!pull.open) return;

  if (work && work.kind !== "gate" && !isOver(work.status)) {
    if (followsPushes(work)) return tellRun(desk, work, pull, notice);
    if (pull.head === branchHead(work) && pull.baseBranch === work.baseBranch) return;
  } else if (work && covers(work, pull)) return;

  if (work && !isOver(work.status)) await cancel(desk.parts, work.id, "A newer push took its place.");
  if (!pull.draft) await gate(desk, pull, thread, false);
}

/** Reviews the head, or blocks it with the reason why not. `asked` says that a maintainer wants it reviewed. */
export async function gate(desk: Desk, pull: Pull, thread: Thread, asked: boolean): Promise<void> {
  const config = await gateConfig(desk, pull);
  const isOff = config !== null && !config.gate.enabled && !asked;
  if (isOff && !(await showsOtherReview(desk, pull, thread))) return;
  await noteHead(desk.parts.store, desk.repo.id, pull.head, pull.number);
  if (!config) return;
  if (isOff) return block(desk, pull, "Not reviewed", ON_REQUEST);
  if (pull.fork && !asked && !wasLoopedOver(thread.work, pull) && !(await desk.canWrite(pull.author))) {
    if (!(await hasPassingTwin(desk, pull))) await block(desk, pull, "Waiting for a maintainer", ASK_FIRST);
    return;
  }
  try {
    const commission = { kind: "gate", number: pull.number, by: null, config, ...onPull(pull, thread) } as const;
    await startRun(desk, thread, commission, await pullBrief(desk, pull, thread, NO_ASKING));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    await block(desk, pull, "Not reviewed", error.reply);
  }
}

/** A waiting decision gives way to a push. Work that is going on, or that only a person may resume, follows it. */
function followsPushes(run: Run): boolean {
  return isActive(run.status) || run.status === "paused" || (run.kind === "feature" && !run.built);
}

async function tellRun(desk: Desk, work: Run, pull: Pull, notice: NoticeOf<"pull">): Promise<void> {
  // Events come out of order, so a maintainer's push vouches for no push before it that has yet to be heard of.
  const isOnlyNews = notice.head === pull.head && notice.before === branchHead(work);
  const trusted = !pull.fork || (isOnlyNews && (await desk.canWrite(notice.sender)));
  // A head that Camus has seen before is old news, unless this very push took the branch back to it.
  const isBack = notice.head === pull.head && pull.head !== branchHead(work) && seenHeads(work).includes(pull.head);
  await amend(desk.parts, work.id, (run): RunEvent[] => {
    if (!followsPushes(run) || isOver(run.status)) throw new Overtaken();
    const known = isBack ? [] : [...seenHeads(run), ...run.commits.map(({ sha }) => sha)];
    return [
      ...(pull.baseBranch === run.baseBranch ? [] : [{ type: "retargeted", baseBranch: pull.baseBranch } as const]),
      ...(known.includes(pull.head) ? [] : [{ type: "head_moved", head: pull.head, trusted } as const]),
    ];
  });
}

function seenHeads(run: Run): (string | null | undefined)[] {
  return [run.head, run.movedHead?.head, ...Object.values(run.remotes)];
}

function covers(run: Run, pull: Pull): boolean {
  if (run.pull !== pull.number || run.baseBranch !== pull.baseBranch || run.status === "cancelled") return false;
  if (!pull.draft && !standsForGate(run)) return false;
  return run.kind === "gate" ? run.head === pull.head : passedAt(run, pull.head) !== null;
}

/** Whether the head may wear the check of a review that was asked for another diff. */
async function showsOtherReview({ parts: { store }, repo }: Desk, pull: Pull, { work }: Thread): Promise<boolean> {
  if (work?.pull === pull.number && work.baseBranch === pull.baseBranch && branchHead(work) === pull.head) return false;
  return (await pullsAt(store, repo.id, pull.head)).length > 0 && (await reviewOf(store, repo.id, pull)) !== "passed";
}

/** A maintainer who asked for a loop has vouched for the commit that it passed. */
function wasLoopedOver(work: Run | null, pull: Pull): boolean {
  return work?.kind === "pr_loop" && work.baseBranch === pull.baseBranch && passedAt(work, pull.head) === true;
}

/** Anyone can open the very same change a second time. That must not take its check away. */
async function hasPassingTwin({ parts: { store }, client, repo }: Desk, pull: Pull): Promise<boolean> {
  for (const other of await openPullsAt(
    store,
    repo.id,
    pull.head,
    (number) => readPull(client, repo, number),
    pull.number,
  )) {
    if (other.baseBranch === pull.baseBranch && (await reviewOf(store, repo.id, other)) === "passed") return true;
  }
  return false;
}

/** Null where the file is broken. The commit is then blocked, with the reason. */
export async function gateConfig(desk: Desk, subject: Blocked): Promise<Config | null> {
  const parsed = await desk.parsedConfig();
  if (parsed.kind === "valid") return parsed.config;
  await block(desk, subject, "The configuration has to be corrected", configReply(parsed.problems));
  return null;
}

function block(
  { parts, repo, source }: Desk,
  { head, number }: Blocked,
  title: string,
  summary: string,
): Promise<void> {
  return parts.queues.block({ repo, commit: head, pull: number, key: source, title, summary });
}
