// One loop serves every kind of run. This is all that differs between them.
import type { Policy, Scope } from "../../schemas/config.js";
import type { PlanReply } from "../../schemas/replies.js";
import type { RunKind } from "../../schemas/request.js";
import type { Effort } from "../../schemas/usage.js";
import { currentRound, type Run } from "./run.js";

interface Mode {
  rounds: number;
  /** Whether a read-only planner goes first. */
  plans: boolean;
  /** Whether the maker answers findings. */
  fixes: boolean;
  verifies: boolean;
  /** What the reviewer is told it is reading. */
  subject: "code" | "plan";
  /** Whether the `no_progress` rule applies. */
  mustProgress: boolean;
}

const CODE = { plans: false, fixes: true, verifies: true, subject: "code", mustProgress: false } as const;

export const MODES: Record<RunKind, Mode> = {
  task: { ...CODE, rounds: 3, plans: true },
  feature_task: { ...CODE, rounds: 3, plans: true },
  feature: { ...CODE, rounds: 3 },
  plan_file: { ...CODE, rounds: 6 },
  pr_loop: { ...CODE, rounds: 5, mustProgress: true },
  plan_loop: { ...CODE, rounds: 5, mustProgress: true, verifies: false, subject: "plan" },
  gate: { ...CODE, rounds: 1, fixes: false },
  plan: { ...CODE, rounds: 0, fixes: false, verifies: false, subject: "plan" },
};

const TOP_MODEL = "opus";
const QUICK_MODEL = "sonnet";

export function roundCap(run: Run): number {
  if (!MODES[run.kind].fixes) return MODES[run.kind].rounds;
  return Math.max(run.granted, run.options.rounds ?? run.config.rounds ?? MODES[run.kind].rounds);
}

/** Whether the mode calls for checks. The repository may still have switched them off. */
export function wantsVerify(run: Run): boolean {
  return run.kind === "gate" ? run.config.gate.verify : MODES[run.kind].verifies;
}

export function verifies(run: Run): boolean {
  return run.clearance ? run.clearance.checks !== null : wantsVerify(run);
}

export function policyOf(run: Pick<Run, "options" | "config">): Policy {
  return run.options.policy ?? run.config.policy;
}

export function scopeOf(run: Run): Scope {
  return run.options.scope ?? run.config.reviewer.scope;
}

/** A run asks once at most, and before any code is written. */
export function mustAsk(run: Run, clarity: PlanReply["clarity"]): boolean {
  if (run.guidance.some((note) => note.kind === "answer" && !note.from)) return false;
  const asksOn = { autonomous: [], ask_on_ambiguity: ["ambiguous"], ask_on_major: ["ambiguous", "design_decision"] };
  return asksOn[policyOf(run)].some((level) => level === clarity);
}

export function makerModel(run: Run): string {
  const pinned = run.options.model ?? run.config.maker.model;
  if (pinned) return pinned;
  const escalated = run.rounds.length > 1 || run.rounds.some((round) => hasP0(round.open));
  return run.plan?.tier === "trivial" && !escalated ? QUICK_MODEL : TOP_MODEL;
}

export function reviewerModel(run: Run): string | null {
  return run.options.reviewerModel ?? run.config.reviewer.model;
}

export function reviewEffort(run: Run): Effort {
  const pinned = run.options.effort ?? run.config.reviewer.effort;
  if (pinned) return pinned;
  if (hasP0(run.rounds.at(-2)?.open ?? [])) return "xhigh";
  return run.plan?.tier === "complex" || (currentRound(run)?.number ?? 1) > 1 ? "high" : "medium";
}

export function hasP0(findings: { priority: number }[]): boolean {
  return findings.some((finding) => finding.priority === 0);
}
