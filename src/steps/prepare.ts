import type { RunEvent } from "../../schemas/events.js";
import { stopFor } from "../loop/judge.js";
import type { Run } from "../loop/run.js";
import type { Mirror } from "../workspace/mirror.js";
import { fetchTips, openMirror, pointAt } from "./commits.js";
import { Setback, type StepContext } from "./step.js";

/** Pins the commits that the run starts from, and the branch that it will push to. */
export async function prepare(context: StepContext<Run>): Promise<RunEvent[]> {
  const { run } = context;
  const mirror = await context.workspaces.mirror(run.repo.id);
  const ref = (branch: string): string => `refs/heads/${branch}`;
  const [trunkRef, baseRef] = [ref(run.repo.defaultBranch), ref(run.baseBranch)];
  const tips = await fetchTips(context, mirror, [trunkRef, baseRef, run.head ?? ref(run.branch)]);
  const [trunk, baseTip] = [tips[trunkRef], tips[baseRef]];
  if (!trunk || !baseTip) {
    const cause = `The repository has no branch ${trunk ? run.baseBranch : run.repo.defaultBranch}.`;
    throw new Setback({ stop: stopFor("infra_error", { cause, remedy: "Push a first commit to it, then retry." }) });
  }
  if (run.head === null) {
    const base = await pointAt(mirror, baseTip);
    const branch = tips[ref(run.branch)] ? await freeBranch(context, mirror) : run.branch;
    return [{ type: "prepared", trunk, base, head: base, branch }];
  }
  await openMirror(context, run.head);
  const [base, head] = await Promise.all([mergeBase(mirror, baseTip, run.head), pointAt(mirror, run.head)]);
  return [{ type: "prepared", trunk, base: await pointAt(mirror, base), head, branch: run.branch }];
}

/** A feature's task starts from the feature's own commit, which may not be on GitHub yet. */
export async function prepareTask(context: StepContext<Run>, feature: string): Promise<RunEvent[]> {
  const { run, store } = context;
  const trunk = (await store.journal.load(feature))?.trunk;
  if (!trunk || !run.head) throw new Error(`Task ${run.id} has lost its feature`);
  const base = await pointAt(await openMirror(context, run.head), run.head);
  return [{ type: "prepared", trunk, base, head: base, branch: run.branch }];
}

/** Without a merge base there is no diff, and an empty one would pass any review. */
export async function mergeBase(mirror: Mirror, baseTip: string, head: string): Promise<string> {
  const base = await mirror.mergeBase(baseTip, head);
  if (base) return base;
  const trouble = { cause: "The branch shares no history with its base.", remedy: "Rebase it onto the base branch." };
  throw new Setback({ stop: stopFor("conflict", trouble) });
}

/** A branch that exists may hold someone's work, so new work takes the next number. */
async function freeBranch(context: StepContext<Run>, mirror: Mirror): Promise<string> {
  for (let number = 2; ; number++) {
    const branch = `${context.run.branch}-${number}`;
    if (!(await fetchTips(context, mirror, [branch]))[branch]) return branch;
  }
}
