import pLimit from "p-limit";
import type { FileChange } from "../../schemas/change.js";
import type { RunEvent } from "../../schemas/events.js";
import { type Review, Verdict } from "../../schemas/review.js";
import { digest } from "../basics/digest.js";
import { DAY_MS } from "../basics/time.js";
import type { Reading } from "../briefing/reviewer.js";
import { changeId } from "../loop/change-id.js";
import { type DiffPart, splitDiff } from "../loop/diff-parts.js";
import { stopFor } from "../loop/judge.js";
import { scopeOf } from "../loop/modes.js";
import { joinReviews } from "../loop/replies.js";
import { mildestBlocking, type Run } from "../loop/run.js";
import { blockers } from "../loop/standing.js";
import { keepsVerdicts, reuse, toVerdict } from "../loop/verdicts.js";
import { commentableRanges } from "../report/anchor.js";
import { keepDiff } from "../store/diffs.js";
import { DiffTooLarge } from "../workspace/changes.js";
import type { Mirror } from "../workspace/mirror.js";
import { openMirror } from "./commits.js";
import { ignoredAmong } from "./ignore.js";
import { inReadingRoom } from "./reading-room.js";
import { type PartReview, reviewPart } from "./reviewer.js";
import { Setback, type StepContext } from "./step.js";

const PART_CHARS = 300_000;
const MAX_PARTS = 40;
const PARTS_AT_ONCE = 4;
const VERDICT_KEEP_MS = 90 * DAY_MS;

export async function review(context: StepContext): Promise<RunEvent[]> {
  const { run, store } = context;
  context.standby.expectFix(context);
  const mirror = await openMirror(context);
  const all = await changesOf(mirror, run.base.sha, run.tip.sha);
  await keepDiff(store.files, run.id, run.tip.sha, all);
  const changes = run.kind === "plan_loop" ? all.filter(({ path }) => path === run.planPath) : all;
  const about = { type: "reviewed", commit: run.tip.sha, base: run.base.sha } as const;

  const key = keepsVerdicts(run) ? verdictKey(run, changes) : null;
  const commentable = commentableRanges(changes);
  const reused = await storedReview(context, key);
  if (reused) return [{ ...about, review: { ...reused, commentable }, session: null }];

  const ignored = ignoredAmong(changes, run.kind === "plan_loop" ? [] : run.config.reviewer.ignore);
  const split = splitDiff(changes, { ignored, maxChars: PART_CHARS, maxParts: MAX_PARTS });
  if (split.kind === "too_large") throw tooLarge(split.cause);
  // Even an empty diff needs a verdict to pass.
  const parts = split.parts.length > 0 ? split.parts : [{ files: [], diff: "" }];
  const [first, ...others] = await reviewParts(context, mirror, parts, split.leftOut);
  if (!first) throw new Error("A review has at least one part");

  const whole: Review = {
    reply: joinReviews([first, ...others].map(({ reply }) => reply)),
    provenance: first.provenance,
    scope: scopeOf(run),
    parts: parts.length,
    files: [...new Set(parts.flatMap(({ files }) => files))],
    leftOut: split.leftOut,
    commentable,
    reusedFrom: null,
  };
  // The same change may have been reviewed elsewhere meanwhile. A second throw of the dice does not win it a pass.
  const rival = await storedReview(context, key);
  if (rival && finds(run, rival) && !finds(run, whole)) {
    return [{ ...about, review: { ...rival, commentable }, session: null }];
  }
  if (key) await store.notes.set(key, JSON.stringify(toVerdict(run, whole, run.tip.sha)), VERDICT_KEEP_MS);
  return [{ ...about, review: whole, session: others.length === 0 ? first.session : null }];
}

async function storedReview({ run, store }: StepContext, key: string | null): Promise<Review | null> {
  const stored = key && (await store.notes.get(key));
  return stored ? reuse(run, Verdict.parse(JSON.parse(stored))) : null;
}

function finds(run: Run, { reply }: Review): boolean {
  const stands = reply.rulings.some(({ status }) => status === "open");
  return stands || reply.findings.some(({ priority }) => priority <= mildestBlocking(run));
}

async function reviewParts(
  context: StepContext,
  mirror: Mirror,
  parts: DiffPart[],
  leftOut: Review["leftOut"],
): Promise<PartReview[]> {
  const open = blockers(context.run).filter(({ source }) => source === "reviewer");
  const inDiff = new Set(parts.flatMap(({ files }) => files));
  const comparing = sinceLastReview(context, mirror);
  const limit = pLimit(PARTS_AT_ONCE);

  return inReadingRoom(context, "reviewer", async (room) => {
    const since = await comparing;
    let failure: { error: unknown } | undefined;
    const reviews = parts.map(({ diff, files }, index) =>
      limit(async () => {
        if (failure) return [];
        // Every part that shows some of a finding's file rules on it, and one that holds it open wins.
        const shown = new Set(files);
        const rulesOn = open.filter(({ path }) => (inDiff.has(path) ? shown.has(path) : index === 0));
        const reading = { diff, rulesOn, leftOut, since, part: { number: index + 1, of: parts.length } };
        // Parts that are under way finish, and are kept for the next attempt.
        return reviewPart(context, room, reading).catch((error: unknown) => {
          failure ??= { error };
          return [];
        });
      }),
    );
    const finished = (await Promise.all(reviews)).flat();
    if (failure) throw failure.error;
    return finished;
  });
}

async function sinceLastReview({ run }: StepContext, mirror: Mirror): Promise<Reading["since"]> {
  const commit = run.rounds.findLast((round) => round.review)?.commit.sha ?? run.lastReviewed;
  if (!commit) return null;
  // It is only a hint, and after a rebase or on another runner it may be huge or gone.
  const changes = await mirror.changes(commit, run.tip.sha).catch(() => null);
  const diff = changes?.map(({ patch }) => patch).join("") ?? "";
  return changes && diff.length <= PART_CHARS ? { commit, files: changes.map(({ path }) => path), diff } : null;
}

async function changesOf(mirror: Mirror, from: string, to: string): Promise<FileChange[]> {
  try {
    return await mirror.changes(from, to);
  } catch (error) {
    throw error instanceof DiffTooLarge ? tooLarge(error.message) : error;
  }
}

function tooLarge(cause: string): Setback {
  const remedy = "Make the change smaller. A maintainer can also pass it with /camus override.";
  const trouble = { cause, remedy, gist: "the change is too large to review" };
  return new Setback({ stop: stopFor("budget", trouble) });
}

function verdictKey({ repo, baseBranch, config }: Run, changes: FileChange[]): string {
  return `verdict:${repo.id}:${digest([baseBranch, config.reviewer.ignore, changeId(changes)])}`;
}
