// A feature's own steps: starting its tasks, and merging them.
import type { RunEvent } from "../../schemas/events.js";
import { isLaunching, readyTasks } from "../feature/agenda.js";
import { launchOf, legacyOf, newsOf, taskRequest } from "../feature/task-run.js";
import { isActive, isPrepared, type Run } from "../loop/run.js";
import { summarise } from "../loop/summary.js";
import { makeCommit, openMirror } from "./commits.js";
import { joinTask } from "./join-task.js";
import { messageFor } from "./make.js";
import type { StepContext } from "./step.js";

/** The feature names a task's run before that exists, so that it is started once and none of its news is missed. */
export async function launch({ run, store, queues, lease }: StepContext): Promise<RunEvent[]> {
  const launches = (latest: Run): RunEvent[] =>
    latest.pauseAsked ? [] : readyTasks(latest.tasks ?? []).map((state) => launchOf(latest, state));
  const feature = await store.journal.update(run.id, launches, lease);
  if (!isActive(feature.status) || !isPrepared(feature)) return [];

  const events: RunEvent[] = [];
  for (const state of feature.tasks?.filter(isLaunching) ?? []) {
    const request = taskRequest(feature, state);
    const task = (await store.journal.start(request, null)) ?? (await store.journal.load(request.id));
    if (!task) continue;
    await queues.wake(summarise(task));
    events.push(newsOf(task));
  }
  return events;
}

/** Merges one finished task. Nothing but the returned event says that it happened, so it happens exactly once. */
export async function merge(context: StepContext): Promise<RunEvent[]> {
  const { run, store, queues } = context;
  const state = run.tasks?.find(({ status }) => status === "done");
  const task = state?.run ? await store.journal.load(state.run) : null;
  if (!state || !task || !isPrepared(task)) throw new Error("The task to merge is gone");
  if (task.status !== "done") return [newsOf(task)];

  const { tip } = task;
  const mirror = await openMirror(context, tip.sha);
  const merged = { type: "task_merged", key: state.key, ...legacyOf(task) } as const;
  if (task.base.sha === run.tip.sha) return [{ ...merged, commits: task.commits, head: tip }];

  const { tree, conflicts, isRebased } = await joinTask(mirror, task, run.tip.sha);
  if (conflicts.length > 0) {
    const reopened = await store.journal.update(task.id, () => [
      { type: "task_conflicted", head: tip.sha, onto: run.tip.sha },
    ]);
    await queues.wake(summarise(reopened));
    return [newsOf(reopened)];
  }
  const message = await messageFor(context, {
    kind: "merge",
    title: `Merge task ${state.task.id}: ${state.task.title}`,
    summary: "",
  });
  const parents = isRebased ? [run.tip.sha] : [run.tip.sha, tip.sha];
  const commit = await makeCommit(context, mirror, { tree, parents, message });
  return [{ ...merged, commits: isRebased ? [commit] : [...task.commits, commit], head: { sha: commit.sha, tree } }];
}
