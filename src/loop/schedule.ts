// Squares what a run needs with the steps that are under way.
import type { EventOf, StepName } from "../../schemas/events.js";
import { agenda } from "./agenda.js";
import { isOver, type Run } from "./run.js";

export interface Schedule {
  start: StepName[];
  abort: StepName[];
  settle: EventOf<"settled"> | null;
  /** When a step that is backing off comes due. */
  wakeAt: number | null;
}

/** These judge the tip, so they are worth nothing once the branch has moved from under it. */
const JUDGING = new Set<StepName>(["review", "guard", "verify", "recheck"]);

export function schedule(run: Run, underWay: StepName[], now: number): Schedule {
  const next = agenda(run);
  const wanted = next.kind === "work" ? next.steps : [];
  const unwanted = underWay.filter((step) => !wanted.includes(step));
  const abort = unwanted.filter((step) => isPointless(run, step, next.kind === "rest"));

  // Paid work is left to finish, and nothing starts on a state that it is about to change.
  const draining = unwanted.some((step) => step !== "baseline" && step !== "push");
  const waiting = draining ? [] : wanted.filter((step) => !underWay.includes(step));
  const dueAt = (step: StepName): number => run.outages[step]?.retryAt ?? now;
  const later = waiting.map(dueAt).filter((at) => at > now);
  const start = waiting.filter((step) => dueAt(step) <= now && !clashes(run, step, underWay));

  const rests = next.kind === "rest" && underWay.length === 0;
  return {
    start,
    abort,
    settle: rests ? { type: "settled", status: next.status, stop: next.stop } : null,
    wakeAt: later.length > 0 ? Math.min(...later) : null,
  };
}

/** Whether a runner owes the run anything, now or later. */
export function needsRunner(run: Run): boolean {
  const next = agenda(run);
  return next.kind === "rest" || next.steps.length > 0 || run.clockAt !== null || run.stop?.retryAt != null;
}

function clashes(run: Run, step: StepName, underWay: StepName[]): boolean {
  if (step === "replay") return underWay.includes("push");
  // A fix that began while the tip was held will take its place, even if the P0 has been dismissed since.
  const wasHeld = run.ledger.some(({ priority, status }) => priority === 0 && status === "dismissed");
  return step === "push" && underWay.includes("fix") && wasHeld;
}

function isPointless(run: Run, step: StepName, resting: boolean): boolean {
  // A push is too quick to be worth the doubt of whether it landed.
  if (step === "push") return false;
  if (isOver(run.status)) return true;
  if (step === "baseline") return resting;
  return JUDGING.has(step) && (run.movedHead !== null || (step === "review" && run.override !== null));
}
