// The runner's bookkeeping: time, tokens, outages and coming to rest.
import type { EventOf } from "../../schemas/events.js";
import { addUsage, weigh } from "../../schemas/usage.js";
import { stopFor } from "./judge.js";
import { attemptsAllowed, backoffMs, gateRetryAt } from "./patience.js";
import { type Change, isActive, type Run } from "./run.js";

type RunnerEvent = EventOf<"claimed" | "released" | "stepped" | "spent" | "halted" | "settled">;

export function runnerChange(run: Run, event: RunnerEvent, at: number): Change {
  const used = { ...run.used, ms: run.used.ms + at - (run.clockAt ?? at) };
  switch (event.type) {
    case "claimed":
      // The clock stands still between a crash and the next claim.
      return {
        status: isActive(run.status) ? "running" : run.status,
        clockAt: at,
        restarts: run.clockAt === null ? run.restarts : run.restarts + 1,
      };
    case "released":
      return { used, clockAt: null };
    case "stepped": {
      // Waiting out a vendor's outage is not the run's work. A push waits beside steps that are.
      const waited = event.outage?.excused && event.step !== "push";
      return { used: waited ? run.used : used, clockAt: at, restarts: 0, ...afterStep(run, event, at) };
    }
    case "spent":
      return {
        usage: { ...run.usage, [event.vendor]: addUsage(run.usage[event.vendor], event.usage) },
        costUsd: run.costUsd + (event.costUsd ?? 0),
        used: { ...run.used, tokens: run.used.tokens + weigh(event.usage) },
      };
    case "halted":
      return { halt: run.halt ?? event.stop };
    case "settled":
      return {
        used,
        clockAt: null,
        status: event.status,
        stop: event.stop,
        settledVersion: run.version + 1,
        settledAt: at,
      };
  }
}

function afterStep(run: Run, { step, ms, outage }: EventOf<"stepped">, at: number): Change {
  const timeline = [...run.timeline, { step, endedAt: at, ms, outage }];
  const { [step]: earlier, ...others } = run.outages;
  if (!outage) return { timeline, outages: others };

  const attempts = (earlier?.attempts ?? 0) + (outage.excused ? 0 : 1);
  const { cause, remedy } = outage;
  const retryAt = at + (outage.waitMs ?? backoffMs(step, attempts));
  const exhausted = attempts >= attemptsAllowed(step);
  return {
    timeline,
    outages: { ...others, [step]: { attempts, retryAt, cause, remedy } },
    halt: run.halt ?? (exhausted ? stopFor("infra_error", outage, gateRetryAt(run, at)) : null),
  };
}
