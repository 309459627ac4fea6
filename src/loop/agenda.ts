// The loop, top to bottom: what a run needs next, as a pure function of its state.
import type { StepName } from "../../schemas/events.js";
import { featureAgenda, planAgenda } from "../feature/agenda.js";
import { type Agenda, resting, stopping, working } from "./agenda-shape.js";
import { judge, stopFor } from "./judge.js";
import { MODES, mustAsk, verifies, wantsVerify } from "./modes.js";
import { attemptsAllowed, MAX_REPLAYS, MAX_RESTARTS, MAX_SYNCS } from "./patience.js";
import { currentRound, isActive, isPrepared, type PreparedRun, type Round, type Run, unusedGuidance } from "./run.js";
import { blockers, isJudged, reviewPasses, unpublished } from "./standing.js";

export function agenda(run: Run): Agenda {
  if (!isActive(run.status)) return owesProof(run) ? working("proof") : working();
  const next = ownWork(run);
  if (!owesPush(run, next)) return next;
  // A push goes beside the next step, so that GitHub stalls no model. Only coming to rest waits for it.
  return working(...(next.kind === "work" ? next.steps : []), "push");
}

function ownWork(run: Run): Agenda {
  if (run.halt) return stopping(run.halt);
  if (run.restarts >= MAX_RESTARTS) return stopping(stopFor("infra_error", KEEPS_CRASHING));
  if (run.pauseAsked) return resting("paused");
  if (!isPrepared(run)) return working("prepare");
  if (run.movedHead) return afterMovedHead(run);
  if (run.conflictsWith) return working("sync");
  if (run.kind === "plan") return planAgenda(run);
  if (!run.built) return run.kind === "feature" ? featureAgenda(run) : beforeRounds(run);

  const round = currentRound(run);
  const owesLoop = run.assignment.kind === "tasks" && run.assignment.owesLoop;
  if (run.tip.sha === run.origin && !round && run.commits.length === 0 && !owesLoop) {
    // A note that came in while the maker changed nothing may be what it lacked.
    return run.tasks === null && unusedGuidance(run).length > 0 ? working("implement") : resting("no_changes");
  }
  if (run.tip.tree === run.base.tree && run.pull === null && !run.mergeGroup) return resting("no_changes");
  return round?.commit.sha === run.tip.sha ? inRound(run, round) : working("sync");
}

function afterMovedHead(run: PreparedRun): Agenda {
  if (run.movedHead?.trusted === false) return stopping(stopFor("conflict", STRANGER_PUSHED));
  return run.replays < MAX_REPLAYS ? working("replay") : stopping(stopFor("conflict", KEEPS_MOVING));
}

/** The planner and the preflight work side by side, and nothing is implemented until both are content. */
function beforeRounds(run: PreparedRun): Agenda {
  const plans = MODES[run.kind].plans && !run.options.skipPlan && !run.plan;
  const first = due({ plan: plans, preflight: !run.clearance });
  if (first.length > 0) return working(...first, ...due({ baseline: run.clearance !== null && owesBaseline(run) }));
  if (run.plan && mustAsk(run, run.plan.clarity)) return resting("needs_answer");
  return working("implement", ...due({ baseline: owesBaseline(run) }));
}

function inRound(run: PreparedRun, round: Round): Agenda {
  const { fixes } = MODES[run.kind];
  const judging = due({ [run.mergeGroup ? "carry" : "review"]: !isJudged(run, round) });
  // A loop learns whether it can verify and push before it pays for a review. A gate has no such doubt.
  if (!run.clearance && (fixes || wantsVerify(run))) return working("preflight", ...(fixes ? [] : judging));

  const checking = verifies(run) ? due({ guard: !round.guarded, verify: !round.verify }) : [];
  if (judging.length + checking.length > 0) return working(...judging, ...checking);

  const outcome = verifies(run) ? round.verify?.kind : "green";
  const nothingElseBlocks = blockers(run, round).length === 0 && reviewPasses(run, round);
  if (outcome === "red" && nothingElseBlocks && !round.rechecked) return working("recheck");

  const judgement = judge(run, round);
  const blamesChange = outcome === "inconclusive" || (outcome === "red" && judgement.kind === "stop");
  if (blamesChange && owesBaseline(run)) return working("baseline");
  if (judgement.kind === "fix") return working("fix");
  if (judgement.kind === "stop") return stopping(judgement.stop);
  if (run.kind === "feature" && !run.inSync && run.syncs < MAX_SYNCS) return working("sync");
  return run.declined ? stopping(stopFor("push_refused", run.declined.trouble)) : resting("done");
}

function owesPush(run: Run, next: Agenda): boolean {
  if (run.kind === "feature_task" || run.clear === null || run.movedHead || !run.clearance) return false;
  if (unpublished(run, run.clear).length === 0 || run.declined?.commit === run.clear) return false;
  if ((run.outages.push?.attempts ?? 0) >= attemptsAllowed("push") || run.restarts >= MAX_RESTARTS) return false;
  if (next.kind === "rest" && next.status === "no_changes") return false;
  // Fixes that cannot be pushed are offered once, at the end.
  return run.clearance.blocked === null || next.kind === "rest";
}

function owesBaseline(run: Run): boolean {
  return verifies(run) && run.baseline === null;
}

function owesProof(run: Run): boolean {
  const provable = run.status === "done" && run.kind !== "feature_task" && run.commits.length > 0 && verifies(run);
  return provable && run.config.proof && run.proof === null && run.restarts < MAX_RESTARTS;
}

function due(steps: Partial<Record<StepName, boolean>>): StepName[] {
  return (Object.keys(steps) as StepName[]).filter((step) => steps[step]);
}

const KEEPS_CRASHING = {
  cause: `The runner stopped ${MAX_RESTARTS} times in a row while it worked on this.`,
  remedy: "Look at the runner's log and memory, then retry.",
};
const STRANGER_PUSHED = {
  cause: "Someone without write access has pushed to the branch since the command was given.",
  remedy: "Look at the new commits. If they are fine, retry: Camus then works on the branch as it is now.",
};
const KEEPS_MOVING = {
  cause: `The branch moved more than ${MAX_REPLAYS} times while Camus worked on it.`,
  remedy: "Retry when it is quiet. Camus's commits are kept.",
};
