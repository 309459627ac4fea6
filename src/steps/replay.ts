import type { Commit, RunEvent } from "../../schemas/events.js";
import { stopFor } from "../loop/judge.js";
import { hasP0 } from "../loop/modes.js";
import { blockers, lineSince, publishedHead, unpublished } from "../loop/standing.js";
import type { Mirror } from "../workspace/mirror.js";
import { fetchTips, makeCommit, openMirror, pointAt } from "./commits.js";
import { moveDraft } from "./drafts.js";
import { messageFor } from "./make.js";
import { mergeBase } from "./prepare.js";
import { declined } from "./push.js";
import { Setback, type StepContext } from "./step.js";

type Draft = Omit<Commit, "tree">;

const WITHHELD = "A P0 stands against that work, so no patch is offered. Cancel, and start again from the new head.";

/** Makes Camus's unpublished commits again on top of the branch's new head. Nobody else's commit is touched. */
export async function replay(context: StepContext): Promise<RunEvent[]> {
  const { run } = context;
  const head = run.movedHead?.head ?? run.tip.sha;
  const mirror = await openMirror(context, head);
  const baseRef = `refs/heads/${run.baseBranch}`;
  const baseTip = (await fetchTips(context, mirror, [baseRef]))[baseRef];
  if (!baseTip) throw Setback.outage(`The branch ${run.baseBranch} is gone.`, "Give the pull request another base.");
  const onto = await pointAt(mirror, head);
  const base = await pointAt(mirror, await mergeBase(mirror, baseTip, head));

  const isRewritten = await wasRewritten(context, mirror, head);
  const joined = isRewritten ? null : await joinedTasks(context);
  const line = new Set<Draft>(joined ? [joined, ...lineSince(run, run.clear)] : lineSince(run, run.published));
  const aside = unpublished(run, run.tip.sha).filter((commit) => !line.has(commit));
  // Tasks that were merged in from the side stay as they are, unless they would bring back what a force-push took out.
  const dropped = new Set(isRewritten ? aside.map(({ sha }) => sha) : []);
  const commits: Commit[] = isRewritten ? [] : aside;
  let tip = onto;
  for (const { sha, parents, message } of line) {
    const { tree, conflicts } = await mirror.merge(tip.sha, sha, parents[0]);
    if (conflicts.length > 0) {
      const isWithheld = run.tip.sha !== run.clear && hasP0(blockers(run));
      const trouble = {
        cause: `The branch moved to ${head.slice(0, 7)}, and Camus's work conflicts with it in ${conflicts.join(", ")}.`,
        remedy: isWithheld
          ? WITHHELD
          : "Take what you want from the patch, or cancel and start again from the new head.",
      };
      const offer = isWithheld ? [] : [await declined(context, mirror, run.tip.sha, trouble)];
      return [{ type: "halted", stop: stopFor("conflict", trouble) }, ...offer];
    }
    const merged = parents.slice(1).filter((parent) => !dropped.has(parent));
    if (tree === tip.tree && merged.length === 0) continue;
    const commit = await makeCommit(context, mirror, { tree, parents: [tip.sha, ...merged], message });
    commits.push(commit);
    tip = commit;
  }
  return [
    { type: "replayed", onto, base, baseBranch: run.baseBranch, commits },
    ...(await moveDraft(context, mirror, tip.sha)),
  ];
}

async function wasRewritten({ run }: StepContext, mirror: Mirror, head: string): Promise<boolean> {
  const published = publishedHead(run);
  return published !== null && !((await mirror.has(published)) && (await mirror.isAncestor(published, head)));
}

/** A feature's reviewed commits are merged, not made again, because tasks under way build on them. */
async function joinedTasks(context: StepContext): Promise<Draft | null> {
  const { run } = context;
  if (run.kind !== "feature" || run.published === null || run.clear === run.published) return null;
  const message = await messageFor(context, { kind: "merge", title: "Merge the finished tasks", summary: "" });
  return { sha: run.clear, parents: [run.published, run.clear], message };
}
