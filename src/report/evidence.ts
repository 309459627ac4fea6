// What the rounds showed, on both axes, and what they cost.
import type { Finding } from "../../schemas/finding.js";
import type { Summary } from "../../schemas/summary.js";
import { totalTokens } from "../../schemas/usage.js";
import { type CheckResult, hasPassed } from "../../schemas/verify.js";
import { MODES, verifies } from "../loop/modes.js";
import { currentRound, isActive, type Round, type Run } from "../loop/run.js";
import {
  blockers,
  failsAsOnBase,
  isJudged,
  overrideOf,
  remoteOf,
  reviewPasses,
  verifyPasses,
  verifyState,
} from "../loop/standing.js";
import { findingsOf } from "./findings.js";
import {
  atMost,
  blocks,
  bullets,
  commitLink,
  compact,
  count,
  folded,
  listed,
  person,
  shortSha,
  table,
} from "./markup.js";
import { clip, code, fenced, inline } from "./safe-text.js";

const SHORT_LOG_LINES = 30;

const OUTCOMES: Record<CheckResult["outcome"], string> = {
  passed: "passed",
  flaky: "flaky: failed, then passed on a rerun",
  failed: "failed",
  modified_files: "changed tracked files",
  missing_tool: "needs a tool that is missing",
  timed_out: "timed out",
  no_tests: "found no tests",
};

export function reviewerBlockers(run: Run, round: Round): Finding[] {
  return blockers(run, round).filter(({ source }) => source === "reviewer");
}

export function guardBlockers(run: Run, round: Round): Finding[] {
  return blockers(run, round).filter(({ source }) => source === "guard");
}

/** The review axis in a few words, as plain text. */
export function reviewWords(run: Run, round: Round): string {
  if (!isJudged(run, round)) return isUnderWay(run, round) ? "Reviewing" : "Not reviewed";
  const passes = reviewPasses(run, round);
  if (run.mergeGroup) return passes ? "Every pull request in the group passed" : "Not every pull request passed";
  if (!passes) return count(reviewerBlockers(run, round).length, "blocking finding");
  if (overrideOf(run, round)) return "Overridden by a maintainer";
  const waived = findingsOf(run, round).filter(({ waiver, source }) => waiver && source === "reviewer").length;
  return waived > 0 ? `Passed, with ${count(waived, "finding")} waived` : "Nothing blocks";
}

/** The verify axis in a few words, as plain text. */
export function verifyWords(run: Run, round: Round): string {
  const state = verifyState(run, round);
  if (state === "off") return "Unverified";
  if (state === "unknown") return isUnderWay(run, round) ? "Running the checks" : "Not verified";
  if (state === "inconclusive") return "The checks could not run";
  if (state === "red") return failsAsOnBase(run, round) ? "Checks fail, as on the base" : "Checks fail";
  if (!verifyPasses(run, round)) return "Checks pass, but were weakened";
  return round.verify?.checks.some(({ outcome }) => outcome === "flaky") ? "Checks pass, on a rerun" : "Checks pass";
}

/** Both axes, a line each. */
export function axes(run: Run, round: Round): string {
  const override = overrideOf(run, round);
  const ruling = override ? ` (${person(override.by)}: ${inline(override.reason, 300)})` : "";
  const commands = round.verify?.checks.filter((check) => verifyPasses(run, round) || !hasPassed(check)) ?? [];
  const names = atMost(3, commands.map(commandOf));
  const detail = verifies(run) ? (names.length > 0 ? ` (${names.join(", ")})` : "") : " (no checks were run)";
  const verify = `**Verify:** ${verifyCell(run, round)}${detail}`;
  const review = `**Review:** ${reviewCell(run, round)}${ruling}`;
  return bullets(MODES[run.kind].subject === "plan" ? [review] : [review, verify]);
}

export function roundsTable(run: Run): string {
  const columns = MODES[run.kind].subject === "plan" || (run.kind === "gate" && !verifies(run)) ? 3 : 4;
  const rows = run.rounds.map((round) => {
    const { sha } = round.commit;
    const where = remoteOf(run, sha) || isUnderWay(run, round) ? "" : " (not pushed)";
    const ids = atMost(
      6,
      reviewerBlockers(run, round).map(({ id }) => id),
    );
    const review = reviewCell(run, round) + (isJudged(run, round) && ids.length > 0 ? ` (${ids.join(", ")})` : "");
    return [String(round.number), commitLink(run, sha) + where, review, verifyCell(run, round)].slice(0, columns);
  });
  return table(["Round", "Commit", "Review", "Verify"].slice(0, columns), rows);
}

export function checksTable({ verify }: Round): string {
  const rows = (verify?.checks ?? []).map((check) => [
    commandOf(check),
    OUTCOMES[check.outcome],
    String(check.exitCode ?? "none"),
    `${(check.ms / 1_000).toFixed(1)} s`,
  ]);
  return table(["Command", "Result", "Exit code", "Time"], rows);
}

/** One folded block for each check that did not pass. The first may start unfolded, if it is short. */
export function failureLogs({ verify }: Pick<Round, "verify">, unfoldFirst = false): string[] {
  const failed = verify?.checks.filter((check) => !hasPassed(check)) ?? [];
  return failed.map((check, index) => {
    const log = check.log && fenced(clip(check.log, 8_000));
    const unfolded = unfoldFirst && index === 0 && log.split("\n").length <= SHORT_LOG_LINES;
    return folded(`A check ${OUTCOMES[check.outcome]}`, blocks(commandOf(check), log), unfolded);
  });
}

/** What the reviewer was given, and where a verdict that cost nothing came from. */
export function coverage({ review }: Round): string {
  if (!review) return "";
  const { files, parts, leftOut, reusedFrom, scope } = review;
  const skipped = leftOut.map(({ path, why }) => `${code(clip(path, 200))} (${why})`);
  const how = `${parts > 1 ? ` in ${parts} parts` : ""}${scope === "light" ? ", with light scope" : ""}`;
  const source = reusedFrom && `${shortSha(reusedFrom.commit)} (#${reusedFrom.thread}, run ${code(reusedFrom.run)})`;
  return [
    `Codex reviewed ${count(files.length, "file")}${how}.`,
    skipped.length > 0 ? `Left out: ${listed(atMost(20, skipped))}.` : "",
    source ? `The verdict is reused from ${source}, which made the same change.` : "",
  ]
    .filter(Boolean)
    .join(" ");
}

export function proofLine({ proof }: Run): string {
  if (proof?.outcome !== "fail_on_base" && proof?.outcome !== "pass_on_base") return "";
  const tests = listed(
    atMost(
      5,
      proof.tests.map((test) => code(clip(test, 200))),
    ),
  );
  return proof.outcome === "fail_on_base"
    ? `**Proof:** the new tests fail without this change (${tests}).`
    : `**Proof:** the checks pass with the new tests and without this change. Either those tests do not need it, or no check runs them (${tests}).`;
}

/** The two meters, added up over some runs. */
export function tokensLine(runs: Pick<Summary, "usage" | "costUsd">[]): string {
  const claude = totalTokens(...runs.map(({ usage }) => usage.claude));
  const codex = totalTokens(...runs.map(({ usage }) => usage.codex));
  const cost = runs.reduce((sum, { costUsd }) => sum + costUsd, 0);
  const estimate = cost > 0 ? ` (an estimated $${cost.toFixed(2)})` : "";
  return [claude && `Claude ${compact(claude)} tokens${estimate}`, codex && `Codex ${compact(codex)} tokens`]
    .filter(Boolean)
    .join(" · ");
}

export function isUnderWay(run: Run, round: Round): boolean {
  return isActive(run.status) && round === currentRound(run);
}

function reviewCell(run: Run, round: Round): string {
  const blocked = isJudged(run, round) ? "❌ " : "";
  return (reviewPasses(run, round) ? "✅ " : blocked) + reviewWords(run, round);
}

function verifyCell(run: Run, round: Round): string {
  const icon = { off: "", unknown: "", inconclusive: "⚠️ ", green: "⚠️ ", red: "❌ " }[verifyState(run, round)];
  return (verifyPasses(run, round) ? "✅ " : icon) + verifyWords(run, round);
}

function commandOf({ command }: CheckResult): string {
  return code(clip(command, 200));
}
