// Makes GitHub show what the journal says. Every part of it can run twice.
import type { PublishJob } from "../schemas/jobs.js";
import { messageOf } from "../src/basics/message-of.js";
import { agenda } from "../src/loop/agenda.js";
import { isActive, type Run, rootId } from "../src/loop/run.js";
import { showBlockade, showChecks } from "../src/publish/checks.js";
import { answerThreads, showComments } from "../src/publish/comments.js";
import { Later, Line, type Outside } from "../src/publish/line.js";
import { conversation, postOnce, reviewThread } from "../src/publish/once.js";
import { showPull } from "../src/publish/pull.js";
import { showReviews } from "../src/publish/reviews.js";
import { stageOf } from "../src/publish/stage.js";
import { takeTurn } from "../src/store/fence.js";
import { LeaseLost } from "../src/store/journal.js";
import type { Queues } from "../src/store/queues.js";
import { sharedRecords } from "../src/store/shown.js";

type Deps = Outside & { queues: Queues };

const SETTLING_MS = 2_000;
const LONGEST_BACKOFF_MS = 60_000;

/** A run's job sets its own alarm when it has to come back. The other jobs throw, and are retried. */
export async function publish(job: PublishJob, deps: Deps): Promise<void> {
  if (job.kind === "run") return publishRun(job.id, deps);
  const line = new Line(deps, job.repo, await takeTurn(deps.store, `${job.kind}/${job.key}`));
  if (job.kind === "blockade") return line.all([showBlockade(line, job)]);
  const place = job.reviewComment === null ? conversation(job.number) : reviewThread(job.number, job.reviewComment);
  const records = line.guard(sharedRecords(deps.store, "replies"));
  await line.all([postOnce(line, records, { key: job.key, place, body: job.body, urgency: "result" })]);
}

async function publishRun(id: string, deps: Deps): Promise<void> {
  const { store, queues, log } = deps;
  const lease = await store.journal.lease(id, "publisher");
  const run = await store.journal.load(id);
  if (!run) return store.catalog.remove(id);
  const line = new Line(deps, run.repo, () => store.journal.check(lease));
  try {
    if (rootId(run) !== id) await queues.show(rootId(run));
    waitUntilSettled(run);
    const stage = await stageOf(line, run);
    await line.all([showPull, showChecks, showComments, showReviews, answerThreads].map((show) => show(stage)));
    await store.catalog.markPublished(id, run.version);
  } catch (error) {
    // What this publisher sent last may have landed on top of its successor's.
    if (error instanceof LeaseLost) return queues.show(id);
    if (error instanceof Later) return queues.alarm("publish", id, alarmTime(error.ms));
    const cause = messageOf(error);
    log.warn({ run: id, cause }, "Publishing failed, and will be tried again");
    const failures = await store.notes.add(`publish-failures/${id}`, 1, 2 * LONGEST_BACKOFF_MS);
    await queues.alarm("publish", id, alarmTime(Math.min(250 * 2 ** failures, LONGEST_BACKOFF_MS)));
  }
}

/** A run that is about to rest would have each check written twice: without its buttons, and with them. */
function waitUntilSettled(run: Run): void {
  const left = run.updatedAt + SETTLING_MS - Date.now();
  const next = isActive(run.status) ? agenda(run) : null;
  // A pause brings no buttons, and whoever asked for it is waiting for an answer.
  if (left > 0 && next?.kind === "rest" && next.status !== "paused") throw new Later(left);
}

/** Rounded up, so that the alarms of many tries for the same moment are one alarm. */
function alarmTime(ms: number): number {
  return Math.ceil((Date.now() + ms) / 250) * 250;
}
