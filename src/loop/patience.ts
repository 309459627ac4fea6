// How often, and how far apart, Camus tries again.
import type { StepName } from "../../schemas/events.js";
import type { Run } from "./run.js";

/** These wait only on GitHub, cost nothing to repeat, and so outlast an outage of several minutes. */
const FREE_STEPS = new Set<StepName>(["prepare", "push", "replay", "carry"]);
const GATE_RETRIES = 50;
const LONGEST_GATE_WAIT_MS = 30 * 60_000;

/** Crashes in a row, with no step finished between them, before the run itself is suspected. */
export const MAX_RESTARTS = 10;
export const FEW_ATTEMPTS = 3;
export const MAX_REPLAYS = 2;
export const MAX_SYNCS = 2;
/** The rounds that `refine` grants, and that a merged base or a resolved conflict gets. */
export const EXTRA_ROUNDS = 2;

export function attemptsAllowed(step: StepName): number {
  return FREE_STEPS.has(step) ? 10 : FEW_ATTEMPTS;
}

export function backoffMs(step: StepName, attempts: number): number {
  return FREE_STEPS.has(step) ? 500 * 2 ** attempts : 2_000 * Math.max(1, attempts);
}

/** How long to wait when GitHub fails a step with few attempts, which keeps them. Null once that has gone on too long. */
export function graceMs({ timeline }: Run, step: StepName): number | null {
  const tries = timeline.filter((entry) => entry.step === step);
  const failures = tries.length - tries.findLastIndex(({ outage }) => !outage?.excused);
  return FREE_STEPS.has(step) || failures >= attemptsAllowed("prepare") ? null : backoffMs("prepare", failures);
}

/** When a gate that an outage stopped tries again by itself: for about a day, ever less often. */
export function gateRetryAt(run: Run, now: number): number | null {
  const retries = run.controls.filter(({ by, control }) => by === null && control.name === "retry").length;
  if (run.kind !== "gate" || retries >= GATE_RETRIES) return null;
  return now + Math.min(10_000 * 3 ** retries, LONGEST_GATE_WAIT_MS);
}
