// What a feature or a plan file takes over from those that worked on its pull request before.
import type { Brief } from "../../schemas/request.js";
import type { Task } from "../../schemas/task.js";
import type { Run, TaskState } from "../loop/run.js";
import { remoteOf } from "../loop/standing.js";
import { everyTask, isFinished } from "./fold.js";

/** The keys of the tasks whose work is already in the pull request, and whether the whole has yet to pass its loop. */
export function progressOf(earlier: Run[]): { finished: string[]; owesLoop: boolean } {
  const finished = earlier.flatMap((run) => everyTask(run).filter((state) => isDelivered(run, state)));
  return { finished: finished.map(({ key }) => key), owesLoop: earlier.at(-1)?.status === "cancelled" };
}

/** Whether the task is finished, and whatever it wrote is on GitHub. */
export function isDelivered(run: Run, state: TaskState): boolean {
  if (state.status !== "merged") return isFinished(state);
  if (run.status === "done") return true;
  // A plan file's tasks have no heads of their own, and are published together.
  return state.head === null ? run.commits.some(({ sha }) => remoteOf(run, sha)) : remoteOf(run, state.head) !== null;
}

/** A feature that planned itself unasked has its tasks nowhere but in its journal. */
export function ownList(earlier: Run[], brief: Brief): Task[] | null {
  const run = earlier.findLast(({ blueprint }) => blueprint);
  if (!run?.tasks) return null;
  // Once that list is done, new words call for a new plan.
  const words = ({ title, body, command, comments }: Brief): string[] => [
    title,
    body,
    command,
    ...comments.map(({ text }) => text),
  ];
  const known = new Set(["", ...words(run.brief), ...run.guidance.map(({ text }) => text)]);
  const isDone = earlier.slice(earlier.indexOf(run)).some(({ status }) => status === "done" || status === "no_changes");
  const asksMore = isDone && words(brief).some((text) => !known.has(text));
  return asksMore ? null : run.tasks.map(({ task }) => task);
}
