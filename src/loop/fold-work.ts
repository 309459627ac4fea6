// What each finished step changes.
import type { Commit, EventOf, Point } from "../../schemas/events.js";
import type { Finding } from "../../schemas/finding.js";
import type { FixResponse } from "../../schemas/replies.js";
import { stopFor } from "./judge.js";
import { applyGuard, applyReview } from "./ledger.js";
import { hasP0, roundCap } from "./modes.js";
import { EXTRA_ROUNDS } from "./patience.js";
import { afterMakerTurn, openRound, withRound } from "./rounds.js";
import { type Change, currentRound, isPrepared, type Round, type Run, reviewedRounds } from "./run.js";
import { agentsWork, blockers, isJudged, lineSince, remoteOf } from "./standing.js";

type WorkEvent = EventOf<
  | "prepared"
  | "cleared"
  | "baselined"
  | "planned"
  | "interrupted"
  | "implemented"
  | "reviewed"
  | "guarded"
  | "verified"
  | "fixed"
  | "pushed"
  | "push_declined"
  | "replayed"
  | "synced"
  | "proved"
  | "carried"
>;

export function workChange(run: Run, event: WorkEvent): Change {
  const round = currentRound(run);
  // A result counts only for the commit that it was made for.
  const current = "commit" in event && round?.commit.sha === event.commit ? round : null;
  switch (event.type) {
    case "prepared":
      return prepared(run, event);
    case "cleared":
      return { clearance: event };
    case "baselined":
      return event.commit === run.base?.sha ? { baseline: event } : {};
    case "planned":
      return { ...afterMakerTurn(run, event), plan: event.plan };
    case "interrupted":
      return { draft: event.draft };
    case "implemented":
      return implemented(run, event);
    case "reviewed":
      return current && current.base === event.base && !current.review ? reviewed(run, current, event) : {};
    case "guarded":
      return current ? withLedger(run, applyGuard(run.ledger, event.tampering, current.number), { guarded: true }) : {};
    case "verified":
      return current ? withRound(run, { verify: event.result, rechecked: event.recheck }) : {};
    case "fixed":
      return round ? fixed(run, round, event) : {};
    case "pushed":
      return {
        published: event.commit,
        remotes: { ...run.remotes, ...event.remotes },
        pull: event.pull,
        declined: null,
      };
    case "push_declined":
      // Where the refusal was announced beforehand, the loop has already run its course.
      return {
        declined: event,
        halt: run.halt ?? (run.clearance?.blocked ? null : stopFor("push_refused", event.trouble)),
      };
    case "replayed":
      return replayed(run, event);
    case "synced":
      return synced(run, event);
    case "proved":
      return { proof: event.proof };
    case "carried":
      return { carried: event.pulls };
  }
}

/** A reviewed tip may go to GitHub unless a P0 stands against it. */
export function withTipCleared(run: Run): Run {
  const round = currentRound(run);
  if (!round || round.commit.sha === run.clear || round.commit.sha !== run.tip?.sha) return run;
  return isJudged(run, round) && !hasP0(blockers(run, round)) ? { ...run, clear: round.commit.sha } : run;
}

function prepared(run: Run, { trunk, base, head, branch }: EventOf<"prepared">): Change {
  const onGitHub = run.pull !== null || run.mergeGroup;
  const start = { trunk, base, branch, tip: head, origin: head.sha, clear: head.sha };
  const known = onGitHub ? { published: head.sha, remotes: { [head.sha]: head.sha } } : {};
  return {
    ...start,
    ...known,
    ...(run.assignment.kind === "none" && run.kind !== "plan" ? openRound({ ...run, ...start }, head, null) : {}),
  };
}

function implemented(run: Run, event: EventOf<"implemented">): Change {
  const work = afterWork(run, event);
  const tasks = run.tasks?.map((state) =>
    state.task.id === event.task
      ? { ...state, status: event.commit ? ("merged" as const) : ("no_changes" as const), account: event }
      : state,
  );
  const built = !tasks?.some((state) => state.status === "pending");
  const next = { ...run, ...work };
  const round = built && next.tip && next.tip.sha !== run.origin ? openRound(next, next.tip, event.provenance) : {};
  // Each task of a plan file has a budget of its own, and so has the loop that follows them.
  const budget = event.task === null ? {} : { used: { tokens: 0, ms: 0 }, clockAt: run.clockAt && run.updatedAt };
  return { ...work, ...round, ...budget, built, tasks: tasks ?? null, threadAnswers: event.responses };
}

function reviewed(run: Run, round: Round, { review, session }: EventOf<"reviewed">): Change {
  const ledger = applyReview(run.ledger, review.reply, round.number, round.commit.sha);
  // One that this review raises again is its own.
  const setAside = run.setAside.filter((id) => ledger.some((one) => one.id === id && run.ledger.includes(one)));
  return { ...withLedger(run, ledger, { review }), setAside, reviewerSession: session, inSync: false };
}

function fixed(run: Run, round: Round, event: EventOf<"fixed">): Change {
  const answers = new Map(event.responses.map(({ finding, ...answer }) => [finding, answer]));
  const ledger = run.ledger.map((finding) => ({ ...finding, answer: answers.get(finding.id) ?? finding.answer }));
  const work = { ...afterWork(run, event), ...withRound(run, { responses: event.responses }), ledger };
  const next = { ...run, ...work };
  if (event.commit) return { ...work, ...openRound(next, event.commit, event.provenance) };
  if (event.responses.some(needsHuman)) return work;

  // The commit is the same, so its checks stand. So does its review, unless there is an answer to rule on.
  const { guarded, verify, rechecked, open } = round;
  const review = event.responses.length === 0 ? round.review : null;
  const again = { ...next, ...openRound(next, round.commit, round.maker) };
  return { ...work, ...withRound(again, { guarded, verify, rechecked, review, open }) };
}

function replayed(run: Run, { onto, base, commits, baseBranch = run.baseBranch }: EventOf<"replayed">): Change {
  const tip = commits.at(-1) ?? onto;
  const moved = {
    base,
    tip: pointOf(tip),
    origin: onto.sha,
    unvetted: agentsWork(run),
    clear: onto.sha,
    published: onto.sha,
    remotes: { ...run.remotes, [onto.sha]: onto.sha },
    commits: [...run.commits.filter(({ sha }) => remoteOf(run, sha)), ...commits],
    baseline: base.sha === run.base?.sha ? run.baseline : null,
    // Another push, or another base, may have come in while this one was replayed.
    movedHead: run.movedHead?.head === onto.sha && baseBranch === run.baseBranch ? null : run.movedHead,
    replays: run.replays + 1,
    draft: null,
    declined: null,
  };
  // A feature goes on publishing its tasks as they finish.
  if (!run.built) return run.kind === "feature" && run.clear === run.tip?.sha ? { ...moved, clear: tip.sha } : moved;
  // Checking again is not the maker's failure, so it costs no round.
  const granted = roundCap(run) + (currentRound(run)?.review ? 1 : 0);
  return { ...moved, granted, ...openRound({ ...run, ...moved }, tip, commits.length > 0 ? run.maker : null) };
}

function synced(run: Run, { base, commit }: EventOf<"synced">): Change {
  const done = { inSync: true, conflictsWith: null, draft: null };
  const granted = run.rounds.length > 0 ? Math.max(roundCap(run), reviewedRounds(run) + EXTRA_ROUNDS) : run.granted;
  const maker = run.commits.some(({ sha }) => sha === run.tip?.sha) ? run.maker : null;
  if (!commit) {
    const unreviewed = run.tip !== null && currentRound(run)?.commit.sha !== run.tip.sha ? run.tip : null;
    return unreviewed ? { ...done, granted, ...openRound(run, unreviewed, maker) } : done;
  }
  // A task that is made again on a rewritten branch leaves its earlier commits behind.
  const line =
    commit.parents[0] === base.sha ? { commits: [commit], clear: base.sha } : { commits: [...run.commits, commit] };
  const moved = { base, origin: base.sha, unvetted: [], tip: pointOf(commit), ...line, baseline: null };
  const syncs = run.syncs + (run.rounds.length > 0 ? 1 : 0);
  return { ...done, ...moved, granted, syncs, ...openRound({ ...run, ...moved }, commit, maker) };
}

function afterWork(run: Run, event: EventOf<"implemented" | "fixed">): Change {
  const { summary, decisions, commit } = event;
  const account = { ...afterMakerTurn(run, event), summary, decisions, draft: null };
  if (!commit) return account;
  return { ...account, ...adding(run, commit), tip: pointOf(commit) };
}

/** A commit that does not build on the tip takes the place of those that were held when work on it began. */
function adding(run: Run, commit: Commit): Change {
  const [parent = null] = commit.parents;
  if (!isPrepared(run) || parent === run.tip.sha) return { commits: [...run.commits, commit] };
  const held = new Set(lineSince(run, parent));
  return { clear: parent, commits: [...run.commits.filter((earlier) => !held.has(earlier)), commit] };
}

function withLedger(run: Run, ledger: Finding[], change: Partial<Round>): Change {
  const cameBack = run.ledger.flatMap(({ id, closedIn }, index) =>
    closedIn !== null && ledger[index]?.status === "open" ? [{ id, closedIn }] : [],
  );
  const returned = [...(currentRound(run)?.returned ?? []), ...cameBack];
  const open = ledger.filter(({ status }) => status === "open");
  return { ledger, ...withRound(run, { ...change, open, returned }) };
}

function needsHuman({ status }: FixResponse): boolean {
  return status === "needs_human";
}

function pointOf({ sha, tree }: Point): Point {
  return { sha, tree };
}
