// Where a run stands on its two axes, review and verify. Everything that turns green asks here.
import type { Commit } from "../../schemas/events.js";
import type { Finding } from "../../schemas/finding.js";
import type { Override, Stretch } from "../../schemas/request.js";
import { failsOnlyAsOn } from "../../schemas/verify.js";
import { verifies } from "./modes.js";
import { currentRound, mildestBlocking, type PreparedRun, type Round, type Run } from "./run.js";

export type VerifyState = "off" | "unknown" | "green" | "red" | "inconclusive";

/** Whether an open finding is grave enough to block. The guard's always are, where checks run. */
export function isBlocking(run: Run, finding: Finding): boolean {
  if (finding.status !== "open" || run.setAside.includes(finding.id)) return false;
  return finding.source === "guard" ? verifies(run) : finding.priority <= mildestBlocking(run);
}

/** What blocks a round: for the current one as the ledger reads now, for an earlier one as it read then. */
export function blockers(run: Run, round: Round | null = currentRound(run)): Finding[] {
  const findings = round === null || round === currentRound(run) ? run.ledger : round.open;
  const overridden = round !== null && overrideOf(run, round) !== null;
  return findings.filter((finding) => isBlocking(run, finding) && !(overridden && finding.source === "reviewer"));
}

export function overrideOf(run: Run, round: Round): Override | null {
  return run.override?.commit === round.commit.sha ? run.override : null;
}

/** Whether the review axis has an answer: a verdict, an override, or a merge group's carried results. */
export function isJudged(run: Run, round: Round): boolean {
  return run.mergeGroup ? run.carried !== null : round.review !== null || overrideOf(run, round) !== null;
}

export function reviewPasses(run: Run, round: Round): boolean {
  if (run.mergeGroup) return run.carried !== null && run.carried.length > 0 && run.carried.every((pull) => pull.passed);
  return isJudged(run, round) && blockers(run, round).every((finding) => finding.source === "guard");
}

export function verifyState(run: Run, round: Round): VerifyState {
  if (!verifies(run)) return "off";
  if (!round.verify || !round.guarded) return "unknown";
  // A timeout or a failed install that the base does not have was caused by the change.
  const isSuspect = round.verify.kind === "inconclusive" && !round.verify.blameless;
  if (isSuspect && run.baseline?.result.kind === "green") return "red";
  return round.verify.kind;
}

export function verifyPasses(run: Run, round: Round): boolean {
  return verifyState(run, round) === "green" && blockers(run, round).every((finding) => finding.source !== "guard");
}

/** Whether every check that fails in this round fails on the base too. */
export function failsAsOnBase(run: Run, round: Round): boolean {
  if (run.baseline?.result.kind !== "red" || round.verify?.kind !== "red") return false;
  return failsOnlyAsOn(run.baseline.result, round.verify);
}

/** Whether the tip was reviewed, and is kept off GitHub because of a P0. */
export function isHeld(run: Run): boolean {
  return currentRound(run)?.review != null && run.tip?.sha !== run.clear;
}

/** The commit's id on GitHub; null if it never got there. */
export function remoteOf(run: Run, sha: string): string | null {
  return run.remotes[sha] ?? null;
}

/** Where the branch on GitHub is, as far as the run knows. */
export function publishedHead(run: Run): string | null {
  return run.published === null ? null : remoteOf(run, run.published);
}

/** What agents have put on GitHub that the tamper guard must still look at: this run's, and what it took over. */
export function agentsWork(run: Run): Stretch[] {
  const [earlier, to] = [run.unvetted ?? [], publishedHead(run)];
  if (run.origin === null || to === null || !run.commits.some(({ sha }) => sha === run.published)) return earlier;
  const last = earlier.at(-1);
  return last?.to === run.origin ? earlier.with(-1, { ...last, to }) : [...earlier, { from: run.origin, to }];
}

/** Camus's commits up to `sha` that GitHub does not have yet, oldest first. */
export function unpublished(run: Run, sha: string): Commit[] {
  const upTo = run.commits.slice(0, run.commits.findIndex((commit) => commit.sha === sha) + 1);
  return upTo.filter((commit) => !remoteOf(run, commit.sha));
}

/** The ledger as it holds for the code on GitHub: a fix that was never published has closed nothing there. */
export function publicLedger(run: Run): Finding[] {
  const lastPublic = run.rounds.findLast((round) => remoteOf(run, round.commit.sha))?.number ?? 0;
  return run.ledger.map((finding) => ({
    ...finding,
    status: finding.closedIn !== null && finding.closedIn > lastPublic ? "open" : finding.status,
    closedIn: null,
  }));
}

/** The commits on the branch's own line from just after `from` to the tip, oldest first. */
export function lineSince(run: PreparedRun, from: string | null): Commit[] {
  const bySha = new Map(run.commits.map((commit) => [commit.sha, commit]));
  const line: Commit[] = [];
  for (
    let commit = bySha.get(run.tip.sha);
    commit && commit.sha !== from;
    commit = bySha.get(commit.parents[0] ?? "")
  ) {
    line.push(commit);
  }
  return line.reverse();
}

/** A fix builds on the tip, or takes the place of what is held, keeping whatever that had merged in. */
export function fixParents(run: PreparedRun): string[] {
  return [run.clear, ...lineSince(run, run.clear).flatMap(({ parents }) => parents.slice(1))];
}
