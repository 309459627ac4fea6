// A feature's own steps: starting its tasks, and merging them.
import type { RunEvent } from "../../schemas/events.js";
import { readyTasks } from "../feature/agenda.js";
import { newsOf, taskRequest } from "../feature/task-run.js";
import { summarise } from "../loop/summary.js";
import { makeCommit, openMirror } from "./commits.js";
import { messageFor } from "./make.js";
import type { StepContext } from "./step.js";

export async function launch({ run, store, queues }: StepContext): Promise<RunEvent[]> {
  const events: RunEvent[] = [];
  for (const state of readyTasks(run.tasks ?? [])) {
    const request = taskRequest(run, state);
    const task = (await store.journal.start(request, null)) ?? (await store.journal.load(request.id));
    if (!task) continue;
    await queues.wake(summarise(task));
    events.push({ type: "task_launched", key: state.key, run: task.id }, newsOf(task));
  }
  return events;
}

/** Merges one finished task. Nothing but the returned event says that it happened, so it happens exactly once. */
export async function merge(context: StepContext): Promise<RunEvent[]> {
  const { run, store, queues } = context;
  const state = run.tasks?.find(({ status }) => status === "done");
  const task = state?.run ? await store.journal.load(state.run) : null;
  if (!state || !task?.tip) throw new Error("The task to merge is gone");
  if (task.status !== "done") return [newsOf(task)];

  const { tip, summary, decisions } = task;
  const mirror = await openMirror(context, tip.sha);
  const waived = task.ledger.filter(({ waiver }) => waiver !== null);
  const merged = { type: "task_merged", key: state.key, summary, decisions, waived } as const;
  if (task.base?.sha === run.tip.sha) return [{ ...merged, commits: task.commits, head: tip }];

  const { tree, conflicts } = await mirror.merge(run.tip.sha, tip.sha);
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
  const commit = await makeCommit(context, mirror, { tree, parents: [run.tip.sha, tip.sha], message });
  return [{ ...merged, commits: [...task.commits, commit], head: { sha: commit.sha, tree } }];
}
