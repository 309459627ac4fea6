import type { PreparedRun } from "../loop/run.js";
import type { Mirror } from "../workspace/mirror.js";

export interface Joined {
  tree: string;
  conflicts: string[];
  /** Whether the branch lacks the commit that the task began from. The task's commits must then stay out of it. */
  isRebased: boolean;
}

/**
 * Puts a task's work together with its feature's branch. After a force-push, or a push onto signed copies, a merge
 * would bring back what a maintainer took out. Then only the task's own change is applied.
 */
export async function joinTask(mirror: Mirror, { base, tip }: PreparedRun, branch: string): Promise<Joined> {
  const isRebased = !(await mirror.isAncestor(base.sha, branch));
  return { ...(await mirror.merge(tip.sha, branch, isRebased ? base.sha : undefined)), isRebased };
}
