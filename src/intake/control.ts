// The one path by which a control reaches a run, from a comment, a button, Studio or the terminal.
import { isDeepStrictEqual } from "node:util";
import type { Control } from "../../schemas/command.js";
import type { EventOf, RunEvent } from "../../schemas/events.js";
import { isFinished } from "../feature/fold.js";
import { refusal, tooManyWords, waitsOnPlan } from "../loop/controls.js";
import { isOver, type Run } from "../loop/run.js";
import type { Store } from "../store/store.js";
import { amend } from "./amend.js";
import { keepImages } from "./brief.js";
import type { Desk } from "./desk.js";
import { latestPlan } from "./feature-tasks.js";

export interface Instruction extends Pick<EventOf<"controlled">, "control" | "via"> {
  by: string;
  /** In a feature, the id of the task that is meant. */
  task: string | null;
  /** When it was written, by GitHub's clock, if it may have been long on its way. */
  writtenAt?: number;
}

/** `why` is plain text. `run` is the one that was meant, which may be a feature's task. */
export type Outcome = { kind: "applied"; run: Run } | { kind: "refused"; run: Run; why: string };

/** Controls that, given to a feature, go to all of its tasks as well. */
const SPREADING = new Set<Control["name"]>(["pause", "resume", "cancel"]);

/** These rule on what a stop showed, so they do not carry over to a later one. */
export const RULINGS = new Set<Control["name"]>(["answer", "accept", "push", "refine", "retry"]);
/** GitHub's times are whole seconds, and its clock is not this machine's. */
const CLOCK_SLACK_MS = 5_000;

const STEERING = new Set<Control["name"]>(["steer", "steer_clear"]);

export async function applyControl(desk: Desk, run: Run, instruction: Instruction): Promise<Outcome> {
  const unstarted = run.tasks?.find((state) => state.task.id === instruction.task && state.status === "pending");
  if (run.kind === "feature" && unstarted && STEERING.has(instruction.control.name) && !isOver(run.status)) {
    const why = wasApplied(desk, run) ? null : tooManyWords(unstarted.notes ?? [], instruction.control);
    if (why) return { kind: "refused", run, why };
    const kept = await keepForTask(desk, run, unstarted.key, instruction);
    return wasApplied(desk, kept) ? { kind: "applied", run: kept } : applyControl(desk, kept, instruction);
  }
  const targets = await targetsOf(desk, run, instruction);
  if (typeof targets === "string") return { kind: "refused", run, why: targets };
  const outcomes: Outcome[] = [];
  for (const target of targets) outcomes.push(await applyTo(desk, target, instruction));
  return outcomes.find(({ kind }) => kind === "applied") ?? outcomes[0] ?? { kind: "applied", run };
}

/** The run of a feature's task, or why there is none. */
export async function taskRun(store: Store, run: Run, id: string): Promise<Run | string> {
  if (run.kind !== "feature") return "--task only applies in a feature.";
  const state = run.tasks?.find(({ task }) => task.id === id);
  if (!state) return `The feature has no task ${id}.`;
  if (state.status === "skipped") return `Task ${id} was finished earlier.`;
  return (state.run && (await store.journal.load(state.run))) || `Task ${id} has not started.`;
}

async function targetsOf(desk: Desk, run: Run, { control, task }: Instruction): Promise<Run[] | string> {
  if (task !== null) {
    const meant = await taskRun(desk.parts.store, run, task);
    return typeof meant === "string" ? meant : [meant];
  }
  const underWay = run.kind === "feature" ? (run.tasks ?? []).filter((state) => !isFinished(state)) : [];
  const loaded = await Promise.all(underWay.map((state) => taskRun(desk.parts.store, run, state.task.id)));
  const tasks = loaded.filter((one) => typeof one !== "string").filter((one) => applies(desk, one, control));
  if (SPREADING.has(control.name)) return [run, ...tasks];
  const isForFeature = applies(desk, run, control) && control.name !== "steer";
  if (isForFeature || tasks.length === 0) return [run];
  if (tasks.length === 1) return tasks;
  const ids = underWay.filter((state) => tasks.some(({ id }) => id === state.run)).map((state) => state.task.id);
  return `That could mean task ${ids.join(" or ")}. Say which, with --task.`;
}

/** The feature keeps the notes for a task until that starts. It takes none once the task has. */
function keepForTask(desk: Desk, feature: Run, key: string, { control, by, via }: Instruction): Promise<Run> {
  return amend(desk.parts, feature.id, (latest) => {
    const waits = latest.tasks?.some((state) => state.key === key && state.status === "pending");
    return waits && !wasApplied(desk, latest)
      ? [{ type: "controlled", control, by, via, source: desk.source, forTask: key }]
      : [];
  });
}

async function applyTo(
  desk: Desk,
  target: Run,
  { control, task, by, via, writtenAt = Infinity }: Instruction,
): Promise<Outcome> {
  const { parts, repo, source } = desk;
  const event: EventOf<"controlled"> = { type: "controlled", control, by, via, source };
  const isLate = RULINGS.has(control.name) && writtenAt + CLOCK_SLACK_MS < target.settledAt;
  if (refusal(target, control) === null && !isLate) {
    if (control.name === "retry" || control.name === "refine") {
      event.config = await desk.configFor({ policy: target.options.policy, ...control.options });
    }
    if ("text" in control) event.images = await keepImages(desk, target, control.text);
    if (control.name === "accept" && waitsOnPlan(target)) {
      event.tasks = (await latestPlan(desk, target.number)) ?? target.blueprint?.tasks;
    }
  }
  let why: string | null = null;
  const run = await amend(parts, target.id, (latest): RunEvent[] => {
    const isStale = isLate || (RULINGS.has(control.name) && latest.settledVersion !== target.settledVersion);
    why = wasApplied(desk, latest)
      ? null
      : (refusal(latest, control) ?? (isStale ? "The run has moved on since. Look at it again." : null));
    if (why !== null || wasApplied(desk, latest)) return [];
    return isDeepStrictEqual(latest.repo, repo) ? [event] : [{ type: "repo_moved", repo }, event];
  });
  if (why !== null) return { kind: "refused", run, why };
  await shareRemedy(desk, run, task);
  return { kind: "applied", run };
}

/** The configuration that a task goes on with holds for those that follow it. So do options that named no task. */
async function shareRemedy({ parts, source }: Desk, { assignment, controls }: Run, task: string | null): Promise<void> {
  const { config, control } = controls.find((applied) => applied.source === source) ?? {};
  if (assignment.kind !== "task" || !config || !control || !("options" in control)) return;
  const options = task === null ? control.options : {};
  await amend(parts, assignment.feature, () => [{ type: "reconfigured", config, options }]);
}

function applies(desk: Desk, run: Run, control: Control): boolean {
  return wasApplied(desk, run) || refusal(run, control) === null;
}

function wasApplied({ source }: Desk, run: Run): boolean {
  return run.controls.some((earlier) => earlier.source === source);
}
