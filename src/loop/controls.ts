// Which controls apply to a run as it stands, and why the others do not.
import type { Control } from "../../schemas/command.js";
import type { RunEvent } from "../../schemas/events.js";
import { hasLaunched } from "../feature/fold.js";
import { figure } from "../report/markup.js";
import { MODES, policyOf } from "./modes.js";
import { currentRound, isActive, isOver, pendingNotes, type Run } from "./run.js";
import { blockers, isHeld, isJudged, remoteOf, reviewPasses, verifyState } from "./standing.js";

/** Every review is given all of a run's notes, beside the brief and the diff. */
const MAX_NOTES_CHARS = 150_000;

export type ControlName = Control["name"];

/** Each rule gives the reason, in plain text, why its control does not apply; null when it does. */
const RULES: Record<ControlName, (run: Run) => string | null> = {
  answer: (run) =>
    run.status === "needs_answer" && !waitsOnTasks(run) ? null : "No question is waiting for an answer.",
  accept: (run) => (waitsOnPlan(run) ? null : (notAtDecision(run) ?? whyNotAcceptable(run))),
  refine: (run) => {
    if (waitsOnPlan(run)) return null;
    if (!MODES[run.kind].fixes) return "This run only reviews; it makes no fixes.";
    return notAtDecision(run) ?? (currentRound(run)?.review ? null : "Nothing has been reviewed yet.");
  },
  dismiss: (run) => (run.ledger.some(({ status }) => status === "open") ? null : "No finding is open."),
  retry: (run) => (run.stop && !waitsOnTasks(run) ? null : `There is nothing to retry: ${stateOf(run)}.`),
  push: (run) => {
    if (run.kind === "feature_task") return "A task is published only by being merged into its feature.";
    return isHeld(run) && !isActive(run.status) && !isOver(run.status) ? null : "No commit is being held back.";
  },
  steer: (run) => (run.kind === "gate" ? "The gate takes no guidance." : whenOver(run)),
  steer_clear: (run) => (pendingNotes(run).length > 0 ? null : "No note is pending."),
  pause: (run) => (isActive(run.status) && !run.pauseAsked ? null : `There is nothing to pause: ${stateOf(run)}.`),
  resume: (run) => (run.pauseAsked && !isOver(run.status) ? null : `There is nothing to resume: ${stateOf(run)}.`),
  cancel: whenOver,
  override: (run) => {
    const round = currentRound(run);
    if (round && reviewPasses(run, round)) return "The review of this commit already passes.";
    if (run.kind === "gate") return whenOver(run);
    if (isActive(run.status)) return "A loop is still working on this pull request.";
    return whenOver(run) ?? (round && remoteOf(run, round.commit.sha) ? null : "The commit is not on GitHub.");
  },
};

/** Why the control changes nothing, in plain text; null if it applies. */
export function refusal(run: Run, control: Control): string | null {
  if (control.name === "refine" && waitsOnPlan(run) && control.text === "")
    return "Say what should change in the plan.";
  if (control.name !== "dismiss") return RULES[control.name](run) ?? tooManyWords(run.guidance, control);
  const problems = control.findings.flatMap((id) => {
    const finding = run.ledger.find((entry) => entry.id === id);
    if (!finding) return [`There is no finding ${id}.`];
    return finding.status === "open" ? [] : [`${id} is already ${finding.status}.`];
  });
  return problems.length > 0 ? problems.join(" ") : null;
}

/** Why a note does not fit beside the earlier ones. An answer always does, or the run could not go on. */
export function tooManyWords(earlier: { text: string }[], control: Control): string | null {
  if ((control.name !== "steer" && control.name !== "refine") || control.text === "") return null;
  const total = earlier.reduce((sum, { text }) => sum + text.length, control.text.length);
  if (total <= MAX_NOTES_CHARS) return null;
  return `A run's notes may come to ${figure(MAX_NOTES_CHARS)} characters. Shorten this one, or clear those that are pending.`;
}

export function applicableControls(run: Run): ControlName[] {
  return (Object.keys(RULES) as ControlName[]).filter((name) => RULES[name](run) === null);
}

/** Camus's own decision to end a run. `why` is a plain sentence. */
export function cancellation(why: string): RunEvent {
  return { type: "controlled", control: { name: "cancel" }, by: null, via: "event", source: "camus", why };
}

/** A feature that planned itself, and waits for a maintainer to accept the plan. */
export function waitsOnPlan(run: Run): boolean {
  const planned = run.kind === "feature" && run.tasks === null && run.blueprint !== null;
  return planned && run.status === "needs_decision" && run.stop === null && policyOf(run) !== "autonomous";
}

/** A feature that rests only because its tasks do. Their controls are the way on. */
export function waitsOnTasks(run: Run): boolean {
  return run.kind === "feature" && !run.built && !run.halt && hasLaunched(run);
}

function whyNotAcceptable(run: Run): string | null {
  const round = currentRound(run);
  if (!round || !isJudged(run, round) || round.commit.sha !== run.tip?.sha) return "This work has not been reviewed.";
  if (run.movedHead) return "The branch has moved since this commit was reviewed.";
  const verify = verifyState(run, round);
  if (verify === "red") return "The checks are red, and nobody overrides that.";
  if (verify !== "green" && verify !== "off") return "The checks have not passed on this commit.";
  return blockers(run, round).length > 0 ? null : "No finding is left to accept.";
}

function notAtDecision(run: Run): string | null {
  return run.status === "needs_decision" && !waitsOnTasks(run) ? null : `No decision is waiting: ${stateOf(run)}.`;
}

function whenOver(run: Run): string | null {
  return isOver(run.status) ? `It is too late for that: ${stateOf(run)}.` : null;
}

function stateOf(run: Run): string {
  if (run.pauseAsked && isActive(run.status)) return "the run is about to pause";
  if (waitsOnTasks(run) && !isActive(run.status) && !isOver(run.status)) return "the feature waits for its tasks";
  return {
    queued: "the run is queued",
    running: "the run is working",
    needs_answer: "the run waits for an answer",
    needs_decision: "the run waits for a decision",
    paused: "the run is paused",
    done: "the run is done",
    no_changes: "the run ended with no changes",
    failed: "the run has failed",
    cancelled: "the run was cancelled",
  }[run.status];
}
