import type { Reason, Stop } from "../../schemas/events.js";
import type { Finding } from "../../schemas/finding.js";
import type { Trouble } from "../../schemas/verify.js";
import { MODES, roundCap } from "./modes.js";
import { type Round, type Run, unusedGuidance } from "./run.js";
import { blockers, failsAsOnBase, reviewPasses, verifyState } from "./standing.js";

export type Judgement = { kind: "pass" } | { kind: "fix" } | { kind: "stop"; stop: Stop };

/** What follows a round whose review and verify are both in. The first stop rule that matches wins. */
export function judge(run: Run, round: Round): Judgement {
  const blocking = blockers(run, round);
  const verify = verifyState(run, round);
  if (blocking.length === 0 && reviewPasses(run, round) && (verify === "green" || verify === "off")) {
    // A note that came in after the maker's last step is still owed to it.
    return unusedGuidance(run).length > 0 ? { kind: "fix" } : { kind: "pass" };
  }

  const atCap = round.number >= roundCap(run);
  const lastFixed = run.rounds.findLast((r) => r.number >= run.refinedAt && r.responses);
  const previous = run.rounds.findLast((r) => r.number > run.refinedAt && r.number < round.number && r.responses);
  const answered = new Set(previous?.responses?.map((response) => response.finding));
  const survivors = blocking.filter((finding) => answered.has(finding.id));
  const deferred = new Set(lastFixed?.responses?.filter((r) => r.status === "needs_human").map((r) => r.finding));
  const returned = new Set(round.returned.filter(({ closedIn }) => closedIn > run.refinedAt).map(({ id }) => id));

  const rules: [Reason, Finding[]][] = [
    ["deferred", blocking.filter((finding) => deferred.has(finding.id))],
    ["verification_changed", (atCap ? blocking : survivors).filter((finding) => finding.source === "guard")],
    ["oscillating", blocking.filter((finding) => returned.has(finding.id))],
    ["stuck", survivors],
    [
      "no_progress",
      MODES[run.kind].mustProgress && previous && !improved(blockers(run, previous), blocking) ? blocking : [],
    ],
  ];
  const fired = rules.find(([, findings]) => findings.length > 0);
  if (fired) return stop(...fired);
  if (atCap && verify === "red") return stop(failsAsOnBase(run, round) ? "base_red" : "verify_failed", []);
  if (atCap && (blocking.length > 0 || !reviewPasses(run, round))) return stop("round_cap", blocking);
  // What a maintainer asks for with `refine` may be what lets the checks run.
  const owesRefinement = round.number === run.refinedAt && blocking.length + unusedGuidance(run).length > 0;
  if (verify === "inconclusive" && round.verify?.kind === "inconclusive" && !owesRefinement) {
    return { kind: "stop", stop: stopFor("verify_inconclusive", round.verify) };
  }
  return { kind: "fix" };
}

/** A stop that comes from outside the loop's rules. */
export function stopFor(reason: Reason, { cause, remedy, gist }: Trouble, retryAt: number | null = null): Stop {
  return { reason, findings: [], trouble: { cause, remedy, gist }, retryAt };
}

/** Which way the reviewer's confidence in a surviving finding has gone. It is advice, and decides nothing. */
export function leaning({ confidence }: Finding): "accept" | "refine" {
  const change = (confidence.at(-1) ?? 0) - (confidence[0] ?? 0);
  return Math.round(change * 100) < -3 ? "accept" : "refine";
}

function stop(reason: Reason, findings: Finding[]): Judgement {
  return { kind: "stop", stop: { reason, findings: findings.map(({ id }) => id), trouble: null, retryAt: null } };
}

function improved(before: Finding[], after: Finding[]): boolean {
  if (before.length === 0 || after.length < before.length) return true;
  // Milder: the first difference, gravest findings first, is in favour of the later round.
  const ranks = (findings: Finding[]): number[] => findings.map(({ priority }) => priority).sort();
  const [was, is] = [ranks(before), ranks(after)];
  const index = was.findIndex((priority, i) => priority !== is[i]);
  return index !== -1 && (is[index] ?? 0) > (was[index] ?? 0);
}
