import type { RunEvent } from "../../schemas/events.js";
import { readDelivery } from "../github/push-rules.js";
import { stopFor } from "../loop/judge.js";
import { MODES, wantsVerify } from "../loop/modes.js";
import { projectOf } from "./checks.js";
import { Setback, type StepContext } from "./step.js";

/** Finds out, before any code is paid for, whether it could be verified and pushed. */
export async function preflight(context: StepContext): Promise<RunEvent[]> {
  const { run, github } = context;
  const pushes = MODES[run.kind].fixes && run.kind !== "feature_task";
  const [checks, delivery] = await Promise.all([
    wantsVerify(run) ? workingChecks(context) : null,
    pushes ? readDelivery(github.client(run.repo), run) : { signed: false, blocked: null },
  ]);
  // On someone's pull request, fixes can still be offered. New work would have nowhere to go.
  if (delivery.blocked && run.pull === null) throw new Setback({ stop: stopFor("push_refused", delivery.blocked) });
  return [{ type: "cleared", checks, ...delivery }];
}

async function workingChecks(context: StepContext): Promise<string[] | null> {
  const { run, verifier, signal } = context;
  const project = await projectOf(context);
  const plan = await verifier.plan(project);
  if (plan.kind === "off") return null;
  if (plan.kind === "no_verifier") throw new Setback({ stop: stopFor("no_verifier", plan) });

  let readiness = await verifier.preflight(project, run.base.sha, signal);
  // The change may be what repairs the install.
  if (readiness.kind !== "ready" && run.tip.sha !== run.base.sha) {
    readiness = await verifier.preflight(project, run.tip.sha, signal);
  }
  if (readiness.kind !== "ready") throw new Setback({ stop: stopFor("verify_inconclusive", readiness) });
  return plan.commands;
}
