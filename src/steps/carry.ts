import type { RunEvent } from "../../schemas/events.js";
import { queuedPulls } from "../github/merge-queue.js";
import { reviewOf } from "../store/heads.js";
import { Setback, type StepContext } from "./step.js";

/** Finds out whether every pull request in a merge group passed its review at the head that was queued. */
export async function carry({ run, github, store }: StepContext): Promise<RunEvent[]> {
  const queued = await queuedPulls(github.client(run.repo), run.repo, run.baseBranch, run.tip.sha);
  if (queued.length === 0)
    throw Setback.outage("The merge queue does not list this group.", "Queue the pull request again.");

  const pulls = queued.map(async ({ number, head, branch }) => {
    const review = await reviewOf(store, run.repo.id, { number, head, branch, baseBranch: run.baseBranch });
    return { number, head, passed: review === "passed" };
  });
  return [{ type: "carried", pulls: await Promise.all(pulls) }];
}
