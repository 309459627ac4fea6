import { expect, it } from "vitest";
import type { RunEvent, StepName } from "../../schemas/events.js";
import { fold } from "../../src/loop/fold.js";
import { request } from "../support/journal.js";

it.each<[StepName, boolean, number]>([
  ["plan", false, 4_000],
  ["plan", true, 0],
  ["push", true, 4_000],
])("charges a %s that meets an outage (everyone's: %s) %i ms", (step, excused, ms) => {
  const outage = { cause: "Overloaded.", remedy: "Wait.", waitMs: 4_000, excused };
  const events: RunEvent[] = [
    { type: "started", request: request() },
    { type: "claimed" },
    { type: "stepped", step, ms: 4_000, outage },
  ];
  expect(fold(events.map((event, index) => ({ at: index * 4_000, event })))?.used.ms).toBe(ms);
});
