import type { StepName } from "../../schemas/events.js";
import { isFinished } from "../feature/fold.js";
import { agenda } from "../loop/agenda.js";
import { waitsOnPlan, waitsOnTasks } from "../loop/controls.js";
import { MODES, roundCap } from "../loop/modes.js";
import { currentRound, isActive, isWaiting, type Run } from "../loop/run.js";
import { reasonWords } from "./advice.js";

/** Where the run stands, as one line of plain text. It changes only with the phase, since each change costs an edit. */
export function headline(run: Run): string {
  if (isActive(run.status)) return run.pauseAsked ? "Pausing after this step" : phase(run);
  if (run.status === "paused") return "Paused";
  if (waitsOnPlan(run)) return "The plan is ready for your decision";
  if (isWaiting(run.status) && waitsOnTasks(run)) return `Waiting for you: ${taskCount(run)}`;
  if (run.stop) return `${run.status === "failed" ? "Failed" : "Stopped"}: ${reasonWords(run, run.stop)}`;
  if (run.status === "needs_answer") return "A question before any code is written";
  if (run.status === "no_changes") return "Nothing was changed";
  return run.status === "cancelled" ? "Cancelled" : "Done";
}

function phase(run: Run): string {
  const next = agenda(run);
  const does = (step: StepName): boolean => next.kind === "work" && next.steps.includes(step);
  const round = currentRound(run);
  if (does("replay")) return "Catching up with the branch";
  if (does("sync")) return "Merging the base";
  if (does("draft_plan")) return "Claude is drafting the plan";
  if (does("criticise")) return "Codex is criticising the plan";
  if (!run.built && run.tasks && run.clearance) return `Working: ${taskCount(run)}`;
  if (does("implement")) return "Claude is implementing";
  if (!MODES[run.kind].fixes) return run.kind === "gate" ? "Codex is reviewing" : "Getting started";
  if (!round) return "Getting started";
  return `Round ${round.number} of ${roundCap(run)}: ${does("fix") ? "Claude is fixing" : "under review"}`;
}

function taskCount({ tasks }: Run): string {
  return `${tasks?.filter(isFinished).length} of ${tasks?.length} tasks finished`;
}
