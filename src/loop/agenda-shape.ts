import type { Status, StepName, Stop } from "../../schemas/events.js";

/** What a run needs now: steps that may run side by side, or to come to rest. */
export type Agenda = { kind: "work"; steps: StepName[] } | { kind: "rest"; status: Status; stop: Stop | null };

/** With no steps, the run waits for something else, and holds no runner. */
export function working(...steps: StepName[]): Agenda {
  return { kind: "work", steps };
}

export function resting(status: Status): Agenda {
  return { kind: "rest", status, stop: null };
}

export function stopping(stop: Stop): Agenda {
  const failed = stop.reason === "infra_error" || stop.reason === "push_refused";
  return { kind: "rest", status: failed ? "failed" : "needs_decision", stop };
}
