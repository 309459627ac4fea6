import type { Outage, RunEvent, StepName } from "../../schemas/events.js";
import { messageOf } from "../basics/message-of.js";
import { statusOf, waitAskedFor } from "../github/errors.js";
import { msLeft, outOfTime } from "../loop/budget.js";
import { stopFor } from "../loop/judge.js";
import { FEW_ATTEMPTS, gateRetryAt, graceMs } from "../loop/patience.js";
import { isOver, isPrepared, type Run } from "../loop/run.js";
import { redact } from "../report/redact.js";
import { DiskFull, isDiskFull } from "../sandbox/disk.js";
import { LeaseLost } from "../store/journal.js";
import { FetchFailed } from "../workspace/transport.js";
import { criticise, draftPlan } from "./blueprint.js";
import { carry } from "./carry.js";
import { baseline, guard, proof, verify } from "./checks.js";
import { fix, implement, plan } from "./make.js";
import { preflight } from "./preflight.js";
import { prepare, prepareTask } from "./prepare.js";
import { push } from "./push.js";
import { replay } from "./replay.js";
import { review } from "./review.js";
import { Setback, type Step, type StepContext } from "./step.js";
import { sync } from "./sync.js";
import { launch, merge } from "./tasks.js";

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

  const bounded = new AbortController();
  const abort = (): void => bounded.abort();
  context.signal.addEventListener("abort", abort);
  // Publishing what is paid for, and the proof, go on when the time is up.
  const deadline = step === "push" || isOver(run.status) ? undefined : setTimeout(abort, msLeft(run, startedAt));
  try {
    return [...(await dispatch({ ...context, signal: bounded.signal })), stepped(null)];
  } catch (error) {
    if (error instanceof LeaseLost) throw error;
    if (context.signal.aborted) return [];
    if (bounded.signal.aborted) return [{ type: "halted", stop: outOfTime(run) }, stepped(null)];
    const ending = error instanceof Setback ? error.ending : unexpected(context, error);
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

function unexpected({ run, step }: StepContext<Run>, error: unknown): Setback["ending"] {
  if (isDiskFull(error)) {
    const trouble = { cause: new DiskFull().message, remedy: "Free some space on the runner, then retry." };
    // What filled it may be a sandbox that is about to end. If not, a longer wait would not help.
    const isLast = (run.outages[step]?.attempts ?? 0) + 1 >= FEW_ATTEMPTS;
    return isLast
      ? { stop: stopFor("infra_error", trouble, gateRetryAt(run, Date.now())) }
      : { outage: { ...trouble, waitMs: null, excused: false } };
  }
  const isGitHubDown = error instanceof FetchFailed || (statusOf(error) ?? 0) >= 500;
  const waitMs = waitAskedFor(error) ?? (isGitHubDown ? graceMs(run, step) : null);
  const cause = redact(messageOf(error)).slice(0, 1_000);
  const remedy = "Retry. If it fails again, the runner's log and `camus doctor` say more.";
  return { outage: { cause, remedy, waitMs, excused: waitMs !== null } };
}
