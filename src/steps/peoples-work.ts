import { type Mirror, SCAFFOLDER } from "../workspace/mirror.js";
import { obtain } from "./commits.js";
import type { StepContext } from "./step.js";

/**
 * The run's origin as people alone would have left it. After a push in mid-run, or in a later run, the origin holds
 * agents' commits too, and those are taken out again. A file in which a person has edited the same lines stays theirs.
 */
export async function peoplesWork(context: StepContext, mirror: Mirror): Promise<string> {
  let commit = context.run.origin;
  for (const { from, to } of (context.run.unvetted ?? []).toReversed()) {
    if (!(await obtain(context, mirror, from)) || !(await obtain(context, mirror, to))) continue;
    const reverted = await mirror.merge(commit, from, to);
    const tree = await mirror.graft(reverted.tree, commit, reverted.conflicts);
    commit = await mirror.commit({ tree, parents: [commit], message: "Without agents' work", author: SCAFFOLDER });
  }
  return commit;
}
