import type { Logger } from "pino";
import type { PublishJob } from "../schemas/jobs.js";
import { at, type GitHubApp } from "../src/github/app.js";
import type { Queues } from "../src/store/queues.js";
import type { Store } from "../src/store/store.js";

/** Posts replies. */
export async function publish(
  job: PublishJob,
  deps: { store: Store; queues: Queues; github: GitHubApp; log: Logger },
): Promise<void> {
  if (job.kind !== "reply") return;
  await deps.github
    .client(job.repo)
    .rest.issues.createComment({ ...at(job.repo), issue_number: job.number, body: job.body });
}
