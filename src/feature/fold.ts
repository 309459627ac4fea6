// What plans and tasks change in a run.
import type { EventOf } from "../../schemas/events.js";
import type { Note, Request } from "../../schemas/request.js";
import type { Task } from "../../schemas/task.js";
import { withWaivers } from "../loop/ledger.js";
import { policyOf } from "../loop/modes.js";
import { afterMakerTurn } from "../loop/rounds.js";
import { type Change, type Guidance, isWaiting, type Run, type TaskState } from "../loop/run.js";
import { blueprintNeeds } from "./blueprint.js";
import { taskKey } from "./task-list.js";

type FeatureEvent = EventOf<
  | "plan_drafted"
  | "plan_criticised"
  | "tasks_replaced"
  | "task_renumbered"
  | "task_launched"
  | "task_changed"
  | "task_merged"
  | "task_conflicted"
>;

export function featureChange(run: Run, event: FeatureEvent): Change {
  switch (event.type) {
    case "plan_drafted": {
      // A maintainer's words start the bound on revisions anew.
      const drafts = run.blueprint?.critique && event.notes.length === 0 ? run.blueprint.drafts + 1 : 1;
      return {
        ...afterMakerTurn(run, event),
        blueprint: { plan: event.plan, tasks: event.tasks, drafts, critique: null },
      };
    }
    case "plan_criticised":
      return { blueprint: run.blueprint && { ...run.blueprint, critique: event.critique } };
    case "tasks_replaced":
      return replaced(run, event);
    case "task_renumbered":
      return renumbered(run, event.id);
    case "task_launched":
      return withTask(run, ({ key }) => key === event.key, { run: event.run, status: "queued" });
    case "task_changed":
      return changed(run, event);
    case "task_merged": {
      const { summary, decisions, head, commits, spent } = event;
      // After a force-push, a task's work is in one new commit and not in its own.
      const own = commits.length === 1 ? { head: head.sha } : {};
      return {
        ...withTask(run, ({ key }) => key === event.key, {
          status: "merged",
          account: { summary, decisions },
          spent,
          ...own,
        }),
        commits: [...run.commits, ...commits],
        tip: head,
        maker: event.maker ?? run.maker,
        // Held work from the final loop keeps what is built on it off GitHub too.
        clear: run.clear === run.tip?.sha ? head.sha : run.clear,
        // The bound is on pushes with no progress between them. A feature can take hours.
        replays: 0,
        ledger: withWaivers(run.ledger, event.waived),
        guidance: withNotes(run.guidance, event.notes),
      };
    }
    case "task_conflicted":
      return run.status === "done" && run.tip?.sha === event.head
        ? { status: "queued", conflictsWith: event.onto }
        : {};
  }
}

export function initialState({ assignment }: Request): Change {
  if (assignment.kind === "task") return { guidance: withNotes([], assignment.notes) };
  if (assignment.kind !== "tasks" || !assignment.tasks) return {};
  return { tasks: taskStates(assignment.tasks, assignment.finished) };
}

/** Until its first task starts, a feature that goes on takes the base branch as it is by then. */
export function onFreshBase(run: Run): Change {
  const isUntouched = run.kind === "feature" && run.pull === null && run.commits.length === 0 && !hasLaunched(run);
  return isUntouched && isWaiting(run.status) ? { tip: null, clearance: null, baseline: null } : {};
}

export function hasLaunched({ tasks }: Run): boolean {
  return tasks?.some((state) => state.run !== null) ?? false;
}

export function taskStates(tasks: Task[], finished: string[]): TaskState[] {
  const seen = new Map<string, number>();
  return tasks.map((task) => {
    // Two tasks may read the same, and are still two tasks.
    const text = taskKey(task);
    const open = seen.get(text) ?? 0;
    seen.set(text, open + 1);
    const repeats = open + (task.tickedTwins ?? 0);
    const key = repeats === 0 ? text : `${text}+${repeats}`;
    const status = finished.includes(key) ? "skipped" : "pending";
    return { task, key, run: null, status, stop: null, head: null, version: 0, account: null, notes: [] };
  });
}

/** The tasks in the list, and before them those that had started when they left it. */
export function everyTask({ unlisted, tasks }: Run): TaskState[] {
  return [...unlisted, ...(tasks ?? [])];
}

export function isFinished({ status }: TaskState): boolean {
  return status === "merged" || status === "skipped" || status === "no_changes";
}

/** An autonomous feature adopts its own plan, and a feature is built once every task is finished. */
export function withTasksSettled(run: Run): Run {
  if (run.built) return run;
  if (run.tasks) return run.tasks.every(isFinished) ? { ...run, built: true } : run;
  if (run.kind !== "feature") return run;
  const adopts = run.blueprint && blueprintNeeds(run) === "nothing" && policyOf(run) === "autonomous";
  return adopts ? { ...run, tasks: taskStates(run.blueprint?.tasks ?? [], []) } : run;
}

function replaced(run: Run, { tasks, brief, config, options }: EventOf<"tasks_replaced">): Change {
  const live = run.tasks?.filter(({ status }) => status !== "cancelled") ?? [];
  const known = new Map([...run.unlisted.filter(isFinished), ...live].map((state) => [state.key, state]));
  const earlier = run.assignment.kind === "tasks" ? run.assignment.finished : [];
  const states = taskStates(tasks, earlier).map((state) => ({ ...(known.get(state.key) ?? state), task: state.task }));
  return {
    brief,
    config,
    options: { ...run.options, ...options },
    tasks: states,
    unlisted: everyTask(run).filter((state) => state.run !== null && !states.some(({ run: id }) => id === state.run)),
    generation: run.generation + 1,
    built: run.built && states.every(isFinished),
    ...(isWaiting(run.status) ? { status: "queued", stop: null, clearance: null, baseline: null, declined: null } : {}),
    ...onFreshBase(run),
    halt: null,
    outages: {},
    pauseAsked: false,
  };
}

/** A task that waits says so again, since the commands in its last comment now name another. */
function renumbered({ assignment, status, version }: Run, id: string): Change {
  if (assignment.kind !== "task") return {};
  return {
    assignment: { ...assignment, task: { ...assignment.task, id } },
    ...(isWaiting(status) ? { settledVersion: version + 1 } : {}),
  };
}

function changed(run: Run, { run: id, version, status, stop, head, account }: EventOf<"task_changed">): Change {
  const isNews = (state: TaskState): boolean => state.run === id && state.version < version && !isFinished(state);
  if (!run.tasks?.some(isNews)) return {};
  const waitsOnTasks = isWaiting(run.status) && !run.halt && !run.pauseAsked;
  return {
    ...withTask(run, isNews, { version, status, stop, head, account: account ?? null }),
    ...(waitsOnTasks ? { status: "queued", stop: null } : {}),
  };
}

/** Another run's words are context here, and owed to no step. Their ids are negative, and so apart from this run's. */
function withNotes(guidance: Guidance[], notes: Note[] = []): Guidance[] {
  const added = notes.map((note, index) => ({ ...note, id: -1 - guidance.length - index, used: Boolean(note.from) }));
  return [...guidance, ...added];
}

export function withTask(run: Run, matches: (state: TaskState) => boolean, change: Partial<TaskState>): Change {
  return { tasks: run.tasks?.map((state) => (matches(state) ? { ...state, ...change } : state)) ?? null };
}
