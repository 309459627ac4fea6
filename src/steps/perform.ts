import type { Outage, RunEvent, StepName } from "../../schemas/events.js";
import { msLeft, outOfTime } from "../loop/budget.js";
import { isOver, isPrepared, type Run } from "../loop/run.js";
import { LeaseLost } from "../store/journal.js";
import { criticise, draftPlan } from "./blueprint.js";
import { carry } from "./carry.js";
import { baseline, proof, verify } from "./checks.js";
import { guard } from "./guard.js";
import { fix, implement, plan } from "./make.js";
import { preflight } from "./preflight.js";
import { prepare, prepareTask } from "./prepare.js";
import { push } from "./push.js";
import { replay } from "./replay.js";
import { review } from "./review.js";
import { Setback, type Step, type StepContext } from "./step.js";
import { sync } from "./sync.js";
import { launch, merge } from "./tasks.js";
import { endingOf } from "./unexpected.js";

const STEPS: Record<Exclude<StepName, "prepare">, Step> = {
  preflight,
  baseline,
  plan,
  implement,
  review,
  guard,
  verify,
  recheck: verify,
  fix,
  push,
  replay,
  sync,
  proof,
  carry,
  draft_plan: draftPlan,
  criticise,
  launch,
  merge,
};

/** Runs one step within the run's time, and returns the events that say how it went. None if it was aborted. */
export async function perform(context: StepContext<Run>): Promise<RunEvent[]> {
  const { run, step, log } = context;
  const startedAt = Date.now();
  const stepped = (outage: Outage | null): RunEvent => ({ type: "stepped", step, ms: Date.now() - startedAt, outage });

  const overtime = new AbortController();
  // Publishing what is paid for, and the proof, go on when the time is up.
  const isTimed = step !== "push" && !isOver(run.status);
  const deadline = isTimed ? setTimeout(() => overtime.abort(), msLeft(run, startedAt)) : undefined;
  const signal = AbortSignal.any([context.signal, overtime.signal]);
  try {
    return [...(await dispatch({ ...context, signal })), stepped(null)];
  } catch (error) {
    if (error instanceof LeaseLost) throw error;
    if (context.signal.aborted) return [];
    if (overtime.signal.aborted) return [{ type: "halted", stop: outOfTime(run) }, stepped(null)];
    const ending = error instanceof Setback ? error.ending : endingOf(run, step, error);
    if ("stop" in ending) return [{ type: "halted", stop: ending.stop }, stepped(null)];
    log.warn({ err: error }, "Step failed");
    return [stepped(ending.outage)];
  } finally {
    clearTimeout(deadline);
  }
}

function dispatch(context: StepContext<Run>): Promise<RunEvent[]> {
  const { run, step } = context;
  if (step === "prepare") {
    return run.assignment.kind === "task" ? prepareTask(context, run.assignment.feature) : prepare(context);
  }
  if (!isPrepared(run)) throw new Error(`Step ${step} needs a prepared run`);
  return STEPS[step]({ ...context, run });
}
