// The check runs that a run's state calls for.

import type { Finding } from "../../schemas/finding.js";
import { agenda } from "../loop/agenda.js";
import { branchHead, hasVerdict, roundsOnThisBase } from "../loop/branch-head.js";
import { applicableControls } from "../loop/controls.js";
import { MODES, verifies } from "../loop/modes.js";
import { currentRound, isActive, isWaiting, type Round, type Run } from "../loop/run.js";
import { isJudged, overrideOf, remoteOf, reviewPasses, verifyPasses, verifyState } from "../loop/standing.js";
import {
  annotationsOf,
  type CheckOutput,
  receiptText,
  reviewSummary,
  stateSummary,
  verifySummary,
} from "./check-output.js";
import { guardBlockers, isUnderWay, reviewerBlockers, reviewWords, verifyWords } from "./evidence.js";
import { headline } from "./headline.js";

export const REVIEW_CHECK = "Camus review";
const PLAN_CHECK = "Camus plan review";
export const VERIFY_CHECK = "Camus verify";

/** There is no `neutral` and no `skipped`: a required check lets both through. */
export type CheckState = "queued" | "in_progress" | "success" | "failure" | "action_required" | "cancelled";

export interface Check {
  name: string;
  /** The commit's id on GitHub. */
  commit: string;
  state: CheckState;
  actions: { label: string; description: string; identifier: string }[];
  /** Not worth a check run of its own, but it must take the place of any that has been shown on the commit. */
  onlyToReplace: boolean;
  /** All that must be up to date. The rest, such as the token count, is as of the time of writing. */
  facts: unknown;
  output: () => CheckOutput;
}

const BUTTONS = [
  { identifier: "accept", label: "Accept", description: "Take this commit with its findings" },
  { identifier: "refine", label: "Refine", description: "Run two more rounds" },
  { identifier: "retry", label: "Retry", description: "Go on from the step that failed" },
] as const;

interface Axis {
  name: string;
  /** Null while there is no result. */
  result: CheckState | null;
  title: string;
  findings: Finding[];
  facts: unknown;
  summary: () => string;
}

export function isPending(state: CheckState): state is "queued" | "in_progress" {
  return state === "queued" || state === "in_progress";
}

export function checksOf(run: Run): Check[] {
  if (run.kind === "plan" || run.kind === "feature_task") return [];
  const names = [reviewName(run), ...(showsVerify(run) ? [VERIFY_CHECK] : [])];
  // Of the rounds that share a commit, the last one speaks for it.
  const byCommit = new Map(roundsOnThisBase(run).map((round) => [remoteOf(run, round.commit.sha), round]));
  const judged = [...byCommit].flatMap(([commit, round]) => {
    if (commit === null) return [];
    const axes = names.map((name) => (name === VERIFY_CHECK ? verifyAxis : reviewAxis)(run, round));
    return axes.map((axis) => check(run, round, commit, axis));
  });

  const head = branchHead(run);
  if (head === null) return judged;
  const owed = owedAtHead(run, head, names).filter((name) => !includes(judged, head, name));
  return [...judged, ...owed.map((name) => blank(run, head, name))];
}

/** A loop stands in for the gate. So it lets no other diff's result stand, and does not stop without saying why. */
export function withStandIn(run: Run, checks: Check[]): Check[] {
  const head = branchHead(run);
  if (run.pull === null || head === null || run.kind === "plan" || run.kind === "feature_task") return checks;
  if (hasVerdict(run, head) || includes(checks, head, REVIEW_CHECK)) return checks;
  return [...checks, { ...blank(run, head, REVIEW_CHECK), onlyToReplace: !isWaiting(run.status) }];
}

function includes(checks: Check[], commit: string, name: string): boolean {
  return checks.some((one) => one.commit === commit && one.name === name);
}

function blank(run: Run, commit: string, name: string): Check {
  const axis = { name, result: null, title: "Starting", findings: [], facts: null, summary: () => stateSummary(run) };
  return check(run, null, commit, axis);
}

/** The checks of a head that the run has yet to begin a round on. */
function owedAtHead(run: Run, head: string, names: string[]): string[] {
  if (run.rounds.length === 0 && run.assignment.kind === "none") return names;
  const isNews = run.movedHead !== null || run.retargets > 0 || (head !== run.head && isWaiting(run.status));
  return run.pull !== null && isNews ? [...new Set([REVIEW_CHECK, ...names])] : [];
}

/** A passing check that has to wait for, or is stopped by, another pull request at the same commit. */
export function withheld(passing: Check, other: number, isUnderReview: boolean): Check {
  const cause = `This passed here, but #${other} has the same commit, and GitHub shows one check for both.`;
  const remedy = isUnderReview ? "" : ` Once #${other} has passed or is closed, re-run this check.`;
  return {
    ...passing,
    state: isUnderReview ? "in_progress" : "action_required",
    facts: other,
    output: () => ({ title: `Waiting for #${other} to pass`, summary: cause + remedy }),
  };
}

function check(run: Run, round: Round | null, commit: string, axis: Axis): Check {
  const isCurrent = round === null || (round === currentRound(run) && commit === branchHead(run));
  const state = axis.result ?? withoutResult(run, isCurrent);
  const decides = isCurrent && isWaiting(run.status) && state !== "success";
  const controls = decides ? applicableControls(run) : [];
  const actions = BUTTONS.filter(({ identifier }) => controls.includes(identifier));
  const title = axis.result || isPending(state) ? axis.title : isCurrent ? headline(run) : "The work moved on";
  // Nobody waits for a draft of Camus's own to say that it is busy.
  const isOwnDraft = run.ownPull && run.commits.some(({ sha }) => sha === round?.commit.sha);
  return {
    name: axis.name,
    commit,
    state,
    actions,
    onlyToReplace: state === "cancelled" || (isPending(state) && isOwnDraft),
    facts: isPending(state)
      ? null
      : [title, axis.facts, axis.findings.map(({ id }) => id), decides && run.stop?.trouble],
    output: () => ({
      title,
      summary: axis.summary(),
      ...(round && !isPending(state)
        ? { text: receiptText(run, round), annotations: annotationsOf(axis.findings) }
        : {}),
    }),
  };
}

function withoutResult(run: Run, isCurrent: boolean): CheckState {
  if (isCurrent && isActive(run.status)) return run.status === "queued" ? "queued" : "in_progress";
  return isCurrent && isWaiting(run.status) ? "action_required" : "cancelled";
}

function reviewAxis(run: Run, round: Round): Axis {
  const judged = isJudged(run, round);
  return {
    name: reviewName(run),
    result: reviewPasses(run, round) ? "success" : judged ? "failure" : null,
    title: reviewWords(run, round),
    findings: judged ? reviewerBlockers(run, round) : [],
    facts: overrideOf(run, round),
    summary: () => reviewSummary(run, round),
  };
}

function verifyAxis(run: Run, round: Round): Axis {
  const next = isUnderWay(run, round) ? agenda(run) : null;
  // A rerun, or the base's own result, may yet change the answer.
  const inDoubt = next?.kind === "work" && next.steps.some((step) => step === "recheck" || step === "baseline");
  const blocks = {
    green: "failure",
    red: "failure",
    inconclusive: "action_required",
    unknown: null,
    off: null,
  } as const;
  const result = verifyPasses(run, round) ? "success" : inDoubt ? null : blocks[verifyState(run, round)];
  return {
    name: VERIFY_CHECK,
    result,
    title: result === null ? "Running the checks" : verifyWords(run, round),
    findings: round.guarded ? guardBlockers(run, round) : [],
    facts: round.verify?.checks.map(({ command, outcome }) => [command, outcome]),
    summary: () => verifySummary(run, round),
  };
}

function reviewName(run: Run): string {
  return MODES[run.kind].subject === "plan" ? PLAN_CHECK : REVIEW_CHECK;
}

/** Until the preflight has spoken, only the settings tell that verification is off. */
function showsVerify(run: Run): boolean {
  const isOff = /^none$/i.test(String(run.options.verify ?? run.config.verify));
  return verifies(run) && (run.clearance !== null || !isOff);
}
