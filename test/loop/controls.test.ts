import { expect, it } from "vitest";
import { refusal } from "../../src/loop/controls.js";
import { begun, controlled, runOf } from "../support/journal.js";

it("refuses the note that takes a run's notes past their limit, until they are cleared", () => {
  const note = { name: "steer", text: "x".repeat(60_000) } as const;
  const steps = [...begun(), controlled(note)];
  expect(refusal(runOf({}, ...steps), note)).toBeNull();
  expect(refusal(runOf({}, ...steps, controlled(note)), note)).toMatch(/150,000 characters/);
  expect(refusal(runOf({}, ...steps, controlled(note), controlled({ name: "steer_clear" })), note)).toBeNull();
});
