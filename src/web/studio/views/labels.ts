// What things are called in Studio, and in which colour they are shown.
import type { Reason, StepName } from "../../../../schemas/events.js";
import type { RunKind } from "../../../../schemas/request.js";
import type { TaskState } from "../../../loop/run.js";

export type Tone = "good" | "bad" | "warn" | "busy" | "calm";
export type Worker = "claude" | "codex" | "checks" | "camus";

export const STATUSES: Record<TaskState["status"], [string, Tone]> = {
  queued: ["Queued", "calm"],
  running: ["Working", "busy"],
  needs_answer: ["Needs an answer", "warn"],
  needs_decision: ["Needs a decision", "warn"],
  paused: ["Paused", "warn"],
  done: ["Done", "good"],
  no_changes: ["No changes", "calm"],
  failed: ["Failed", "bad"],
  cancelled: ["Cancelled", "calm"],
  pending: ["To do", "calm"],
  merged: ["Merged", "good"],
  skipped: ["Finished earlier", "good"],
};

export const KINDS: Record<RunKind, string> = {
  task: "Task",
  gate: "Gate",
  pr_loop: "PR loop",
  feature: "Feature",
  plan: "Plan",
  plan_file: "Plan file",
  plan_loop: "Plan loop",
  feature_task: "Feature task",
};

export const REASONS: Record<Reason, string> = {
  deferred: "Left to a person",
  verification_changed: "Checks weakened",
  oscillating: "A finding came back",
  stuck: "Models disagree",
  no_progress: "No progress",
  base_red: "Base is red",
  verify_failed: "Checks fail",
  round_cap: "Findings still open",
  verify_inconclusive: "Checks could not run",
  no_verifier: "No checks to run",
  infra_error: "Outage",
  budget: "Budget used up",
  conflict: "Conflict",
  push_refused: "Push refused",
};

export const WORKERS: Record<Worker, string> = { claude: "Claude", codex: "Codex", checks: "Checks", camus: "Camus" };

export const STEPS: Record<StepName, [string, Worker]> = {
  prepare: ["Prepare", "camus"],
  preflight: ["Preflight", "checks"],
  baseline: ["Verify the base", "checks"],
  plan: ["Plan", "claude"],
  implement: ["Implement", "claude"],
  review: ["Review", "codex"],
  guard: ["Tamper guard", "camus"],
  verify: ["Verify", "checks"],
  recheck: ["Verify again", "checks"],
  fix: ["Fix", "claude"],
  push: ["Push", "camus"],
  replay: ["Replay", "camus"],
  sync: ["Merge the base", "camus"],
  proof: ["Proof", "checks"],
  carry: ["Carry results", "camus"],
  draft_plan: ["Draft the plan", "claude"],
  criticise: ["Criticise", "codex"],
  launch: ["Launch tasks", "camus"],
  merge: ["Merge a task", "camus"],
};
