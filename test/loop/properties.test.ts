import assert from "node:assert/strict";
import fc from "fast-check";
import { expect, it } from "vitest";
import type { Control } from "../../schemas/command.js";
import { Config } from "../../schemas/config.js";
import type { RunEvent, StepName } from "../../schemas/events.js";
import type { Request } from "../../schemas/request.js";
import { refusal, waitsOnPlan } from "../../src/loop/controls.js";
import { apply } from "../../src/loop/fold.js";
import { stopFor } from "../../src/loop/judge.js";
import { isActive, isOver, type PreparedRun, type Run } from "../../src/loop/run.js";
import { schedule } from "../../src/loop/schedule.js";
import { onPull, runOf } from "../support/journal.js";
import { History, type Pick, resultOf, TASKS, TROUBLE } from "./random-steps.js";
import { Witness } from "./witness.js";

/** Far more than any run needs: one that gets here is spinning. */
const MAX_TURNS = 1_000;
const tasks = { kind: "tasks" as const, tasks: TASKS, finished: [] };
const task = { kind: "task" as const, feature: "f", task: TASKS[0], siblings: [], checksFrom: "c0" };
const LOOP_STOPS = ["done", "deferred", "stuck", "oscillating", "round_cap", "infra_error", "budget", "cancelled"];
const VERIFY_STOPS = ["verify_failed", "base_red", "verify_inconclusive", "verification_changed"];

/** Each mode, and the endings that chance must reach in it for the test to mean anything. */
const MODES: [string, Partial<Request>, string[]][] = [
  ["task", {}, [...LOOP_STOPS, ...VERIFY_STOPS, "no_changes", "needs_answer", "paused", "conflict", "push_refused"]],
  ["plan file", { kind: "plan_file", assignment: tasks }, [...LOOP_STOPS, ...VERIFY_STOPS]],
  ["PR loop", onPull("pr_loop", 8, "c1"), [...LOOP_STOPS, ...VERIFY_STOPS, "no_progress", "conflict"]],
  ["change to a PR", { ...onPull("pr_loop", 8, "c1"), assignment: { kind: "brief" } }, LOOP_STOPS],
  ["plan loop", onPull("plan_loop", 8, "c1"), [...LOOP_STOPS, "no_progress"]],
  ["gate", onPull("gate", 8, "c1"), ["done", "round_cap", "verify_failed", "infra_error"]],
  ["plan", { kind: "plan", assignment: { kind: "none" } }, ["done", "needs_answer", "infra_error"]],
  ["feature", { kind: "feature", assignment: tasks }, LOOP_STOPS],
  ["unplanned feature", { kind: "feature", assignment: { ...tasks, tasks: null } }, ["done", "needs_decision"]],
  ["feature's task", { kind: "feature_task", assignment: task, head: "c0" }, [...LOOP_STOPS, ...VERIFY_STOPS]],
];

it.each(MODES)("a %s keeps its promises, whatever happens and in whatever order", (_, fields, endings) => {
  const reached = new Set<string>();
  const property = fc.property(fc.noBias(fc.infiniteStream(fc.nat(5_039))), (dice) => {
    const pick: Pick = (...choices) => choices[dice.next().value % choices.length];
    const trail: string[] = [];
    try {
      for (const ending of live(fields, pick, trail)) reached.add(ending);
    } catch (cause) {
      throw new Error(`${(cause as Error).message}, after: ${trail.slice(-40).join(", ")}`, { cause });
    }
  });
  fc.assert(property, { seed: 1, numRuns: 1_000, endOnFailure: true });
  expect(endings.filter((ending) => !reached.has(ending))).toEqual([]);
});

/** Plays one run out as a runner would, and yields each state in which it comes to rest. */
function* live(fields: Partial<Request>, pick: Pick, trail: string[]) {
  const history = new History();
  const witness = new Witness(history);
  history.commit(history.commit().sha);
  history.head = fields.pull ? fields.head! : null;

  const config = Config.parse({
    rounds: pick(null, null, 1, 2),
    verify: pick(null, null, null, "none"),
    block_on: pick("P2", "P2", "P2", "P1", "P0"),
    policy: pick("autonomous", "ask_on_ambiguity", "ask_on_major"),
    gate: { verify: pick(true, false) },
  });
  const brief = { ...runOf({}).brief, command: pick("", "", "", "", "ask", "idle") };
  const unreliable = pick(null, null, "review", "verify", "fix", "push", "criticise");
  const underWay = new Map<StepName, Run>();
  let run = runOf({ ...fields, config, brief });
  let now = 0;
  let disturbances = pick(0, 3, 8, 20);

  function record(...events: RunEvent[]) {
    for (const event of events) {
      if (event.type === "controlled") trail.push(`/${event.control.name}`);
      else if (event.type !== "stepped" || event.outage) trail.push(event.type);
      witness.sees(run, event);
      run = apply(run, { at: now, event });
    }
  }

  function finish(step: StepName) {
    const began = underWay.get(step) as PreparedRun;
    underWay.delete(step);
    const stepped = { type: "stepped", step, ms: 1, outage: null } as const;
    const fails = step !== "proof" && (step === unreliable ? pick(0, 1, 1) : pick(0, 0, 0, 0, 0, 0, 0, 0, 0, 1));
    if (!fails) return record(...resultOf(step, began, history, pick), stepped);
    if (pick(0, 0, 0, 0, 0, 0, 0, 1)) return record({ type: "halted", stop: stopFor("budget", TROUBLE) }, stepped);
    record({ ...stepped, outage: { ...TROUBLE, waitMs: pick(null, 60_000), excused: false } });
  }

  function command() {
    const allowed = controls(run, pick).filter((control) => refusal(run, control) === null);
    const control = pick(...allowed.filter(({ name }) => name !== "cancel" || pick(0, 0, 0, 1)));
    if (!control) return;
    const plan = control.name === "accept" && waitsOnPlan(run) ? { tasks: TASKS } : {};
    record({ type: "controlled", control, by: "maintainer", via: "comment", source: "", ...plan });
  }

  function personPushes() {
    // A gate is replaced by the next, not moved.
    if (history.head === null || run.kind === "gate") return;
    history.head = history.commit(history.head).sha;
    const isAnnounced = pick(true, true, false);
    if (isAnnounced) record({ type: "head_moved", head: history.head, trusted: pick(true, true, true, false) });
  }

  for (let turn = 0; ; turn++) {
    assert(turn < MAX_TURNS, "the run spins");
    if (isActive(run.status) && run.clockAt === null) record({ type: "claimed" });
    const { start, abort, settle, wakeAt } = schedule(run, [...underWay.keys()], now);
    // An abort may come too late to stop the result.
    for (const step of abort) pick(0, 1) ? underWay.delete(step) : finish(step);
    if (abort.length > 0) continue;
    for (const step of start) {
      witness.seesStart(run, step);
      underWay.set(step, run);
    }
    if (settle) {
      record(settle);
      yield settle.stop?.reason ?? settle.status;
    } else if (disturbances > 0 && pick(...(isActive(run.status) ? [0, 0, 0, 0, 0, 1] : [1]))) {
      disturbances--;
      const kind = pick("command", "command", "command", "command", "push", "crash");
      if (kind === "command") command();
      if (kind === "push") personPushes();
      if (kind === "crash" && run.clockAt !== null) {
        underWay.clear();
        record({ type: "claimed" });
      }
    } else if (underWay.size > 0) finish(pick(...underWay.keys()));
    else if (wakeAt !== null) now = wakeAt;
    else break;
  }
  assert(!isActive(run.status), "the run hangs");
  if (isOver(run.status)) yield run.status;
}

function controls(run: Run, pick: Pick): Control[] {
  const bare = (["accept", "push", "pause", "resume", "cancel", "steer_clear"] as const).map((name) => ({ name }));
  return [
    ...bare,
    { name: "answer", text: "This." },
    { name: "steer", text: "Thus." },
    { name: "refine", text: pick("", "So."), options: {} },
    { name: "retry", options: {} },
    { name: "dismiss", findings: [pick(...run.ledger)?.id ?? "F1"], reason: "Fine." },
    ...(run.pull === null ? [] : [{ name: "override" as const, reason: "Urgent." }]),
  ];
}
