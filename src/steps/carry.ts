import type { RunEvent } from "../../schemas/events.js";
import { queuedPulls } from "../github/merge-queue.js";
import { passedAt } from "../loop/coverage.js";
import { threadOfPull } from "../loop/threads.js";
import { Setback, type StepContext } from "./step.js";

/** Finds out whether every pull request in a merge group passed its review at the head that was queued. */
export async function carry({ run, github, store }: StepContext): Promise<RunEvent[]> {
  const queued = await queuedPulls(github.client(run.repo), run.repo, run.baseBranch, run.tip.sha);
  if (queued.length === 0)
    throw Setback.outage("The merge queue does not list this group.", "Queue the pull request again.");

  const pulls = queued.map(async ({ number, head, branch }) => {
    for (const thread of new Set([threadOfPull(number, branch), number])) {
      for (const id of (await store.journal.thread(run.repo.id, thread)).reverse()) {
        const earlier = await store.journal.load(id);
        const passed =
          earlier?.pull === number && earlier.baseBranch === run.baseBranch ? passedAt(earlier, head) : null;
        if (passed !== null) return { number, head, passed };
      }
    }
    return { number, head, passed: false };
  });
  return [{ type: "carried", pulls: await Promise.all(pulls) }];
}
