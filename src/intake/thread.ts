// Finding a thread's runs, and adding one.
import type { Request } from "../../schemas/request.js";
import { digest } from "../basics/digest.js";
import type { Pull } from "../github/pulls.js";
import { hasVerdict, lastReviewed } from "../loop/branch-head.js";
import { isOver, type Run } from "../loop/run.js";
import { remoteOf } from "../loop/standing.js";
import { inheritedLedger, inheritedWork, threadOfPull } from "../loop/threads.js";
import { announce, cancel } from "./amend.js";
import type { Briefing } from "./brief.js";
import { type Desk, Overtaken } from "./desk.js";

export interface Thread {
  number: number;
  /** The ids of its runs, oldest first. */
  ids: string[];
  /** The latest run that was about code. */
  work: Run | null;
  /** The run that a control means: one that has not ended if there is any, else the latest. */
  current: Run | null;
}

export async function readThread(desk: Desk, number: number): Promise<Thread> {
  const { store } = desk.parts;
  const ids = await store.journal.thread(desk.repo.id, number);
  // Another process has handled this very notice meanwhile. Its run is no rival to refuse for, or to supersede.
  if (ids.includes(runIdFor(desk))) throw new Overtaken();
  const runs = await store.catalog.some(ids);
  const load = async (summary: { id: string } | undefined): Promise<Run | null> =>
    summary ? store.journal.load(summary.id) : null;
  const open = runs.filter(({ status }) => !isOver(status));
  const [work, current] = await Promise.all([
    load(runs.findLast(({ kind }) => kind !== "plan")),
    load(open.findLast(({ kind }) => kind !== "gate") ?? open.at(-1) ?? runs.at(-1)),
  ]);
  return { number, ids, work, current };
}

/** A pull request that Camus opened shares its issue's thread, unless the issue has moved on to another. */
export async function readPullThread(desk: Desk, pull: Pick<Pull, "number" | "branch" | "author">): Promise<Thread> {
  const issue = threadOfPull(pull.number, pull.branch);
  const shared = issue !== pull.number && (await desk.isCamus(pull.author)) ? await readThread(desk, issue) : null;
  const belongs = shared?.work?.branch === pull.branch && (shared.work.pull ?? pull.number) === pull.number;
  if (shared && belongs) return shared;
  const own = await readThread(desk, pull.number);
  if (own.work || !shared) return own;
  // Its own thread begins with the findings and the brief that it had in the issue's.
  const { catalog, journal } = desk.parts.store;
  const last = (await catalog.some(shared.ids)).findLast((run) => run.pull === pull.number);
  return { ...own, work: last ? await journal.load(last.id) : null };
}

export type Commission = Pick<Request, "kind" | "number" | "by" | "config" | "baseBranch" | "branch"> &
  Partial<Omit<Request, "id" | "repo" | "thread" | "ledger" | "brief">>;

/** The run that this notice starts. It is the same for every delivery, so it can start only once. */
export function runIdFor({ repo, source }: Desk): string {
  return digest(`${repo.id} ${source}`, 12);
}

/** Starts the thread's next run, in place of its last if that has not ended. */
export async function startRun(
  desk: Desk,
  thread: Thread,
  commission: Commission,
  { brief, images }: Briefing,
): Promise<Run> {
  const { parts, repo } = desk;
  const { work } = thread;
  const supersedes = work !== null && commission.kind !== "plan" && !isOver(work.status);
  const previous = supersedes ? await cancel(parts, work.id, "A newer push or command took its place.") : work;
  const pull = commission.pull ?? null;
  const before = pull !== null && previous?.pull === pull ? previous : null;
  const request: Request = {
    id: runIdFor(desk),
    repo,
    thread: thread.number,
    brief,
    ledger: inheritedLedger(previous, pull),
    lastReviewed: before && lastReviewed(before),
    unvetted: before ? inheritedWork(before) : [],
    headJudged: previous !== null && leavesVerdict(previous, commission),
    assignment: { kind: "none" },
    options: {},
    head: null,
    pull,
    ownPull: false,
    fork: null,
    planPath: null,
    mergeGroup: false,
    // It was given for one commit against one base, and a re-run does not take it back.
    override: previous && keptOverride(previous, commission),
    ...commission,
  };
  await parts.store.files.putAll(request.id, images);
  const run = await parts.store.journal.start(request, thread.ids.at(-1) ?? null);
  if (!run) throw new Overtaken();
  await announce(parts, run);
  return run;
}

function leavesVerdict(previous: Run, { kind, pull, head, baseBranch }: Commission): boolean {
  const sameDiff = previous.pull === pull && previous.baseBranch === baseBranch;
  return kind !== "gate" && sameDiff && head != null && hasVerdict(previous, head);
}

function keptOverride(previous: Run, next: Commission): Request["override"] {
  const { override, baseBranch } = previous;
  if (!override || next.kind !== "gate" || baseBranch !== next.baseBranch) return null;
  // A commit that GitHub signed has another id there.
  const commit = remoteOf(previous, override.commit) ?? override.commit;
  return commit === next.head ? { ...override, commit } : null;
}

/** The fields of a run that works on this pull request as it is now. */
export function onPull(
  pull: Pull,
  thread: Thread,
): Pick<Request, "pull" | "head" | "branch" | "baseBranch" | "fork" | "ownPull"> {
  const { number, head, branch, baseBranch, fork } = pull;
  return { pull: number, head, branch, baseBranch, fork, ownPull: thread.number !== number };
}
