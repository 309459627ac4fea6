// What a run has to say about a commit on GitHub.
import type { Round, Run } from "./run.js";
import { isJudged, publishedHead, remoteOf, reviewPasses, verifyPasses, verifyState } from "./standing.js";

/** Whether the run's review of that commit, as code, passed; null if it has no such review. */
export function passedAt(run: Run, head: string): boolean | null {
  const round = judgedRoundAt(run, head);
  return round ? reviewPasses(run, round) : null;
}

/** The same for its verify; null if it has no result. */
export function verifiedAt(run: Run, head: string): boolean | null {
  const round = roundsOnThisBase(run).findLast(({ commit }) => remoteOf(run, commit.sha) === head);
  return round && !["off", "unknown"].includes(verifyState(run, round)) ? verifyPasses(run, round) : null;
}

/** Whether that commit has a verdict against the run's base, from this run or from the one before. */
export function hasVerdict(run: Run, head: string): boolean {
  return passedAt(run, head) !== null || (run.headJudged === true && head === run.head && run.retargets === 0);
}

/** The newest commit that the run knows its branch on GitHub to be at, whoever pushed it. */
export function branchHead(run: Run): string | null {
  return run.movedHead?.head ?? publishedHead(run) ?? run.head;
}

export function roundsOnThisBase(run: Run): Round[] {
  return run.rounds.filter(({ retargets }) => retargets === run.retargets);
}

export function lastReviewed(run: Run): string | null {
  const round = run.rounds.findLast(({ review, commit }) => review && remoteOf(run, commit.sha));
  return round ? remoteOf(run, round.commit.sha) : run.lastReviewed;
}

function judgedRoundAt(run: Run, head: string): Round | undefined {
  if (run.kind === "plan_loop") return undefined;
  return roundsOnThisBase(run).findLast((round) => remoteOf(run, round.commit.sha) === head && isJudged(run, round));
}
