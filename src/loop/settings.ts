// What follows when a run's configuration or options change under it.
import type { EventOf, RunEvent, StepName } from "../../schemas/events.js";
import { withRound } from "./rounds.js";
import type { Change, Run } from "./run.js";

type Settings = Pick<Run, "config" | "options">;

const CHECKING = new Set<StepName>(["preflight", "baseline", "guard", "verify", "recheck"]);

export function haveSameChecks(a: Settings, b: Settings): boolean {
  const checksOf = ({ config: { setup, verify, services, env }, options }: Settings): string =>
    JSON.stringify([setup, verify, services, env, options.verify, options.path]);
  return checksOf(a) === checksOf(b);
}

export function unverified(run: Run): Change {
  return withRound(run, { verify: null, rechecked: false, guarded: false });
}

export function reconfigured(run: Run, event: EventOf<"reconfigured">): Change {
  const settings = { config: event.config, options: { ...run.options, ...event.options } };
  return haveSameChecks(run, settings)
    ? settings
    : { ...settings, ...unverified(run), clearance: null, baseline: null };
}

/** A step's events, less what it found with checks that have been replaced since it `began`. */
export function stillValid(events: RunEvent[], began: Run, latest: Run): RunEvent[] {
  const isOfChecks = events.some((event) => event.type === "stepped" && CHECKING.has(event.step));
  return isOfChecks && !haveSameChecks(began, latest) ? events.filter(({ type }) => type === "stepped") : events;
}
