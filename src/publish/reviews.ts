// Blocking findings on the lines of a pull request: each is posted once, and its thread follows the ledger.
import { statusOf } from "../github/errors.js";
import { setResolved, threadHeads } from "../github/review-threads.js";
import type { Round } from "../loop/run.js";
import { publicLedger, remoteOf } from "../loop/standing.js";
import { findingMarker, type InlineFinding, inlineFindings, reviewBody, reviewBodyInFull } from "../report/inline.js";
import { type Records, SHARED_MS, sharedRecords } from "../store/shown.js";
import { type Place, postOnce } from "./once.js";
import { onSamePull, type Stage } from "./stage.js";

/** More in one review would bury the gravest. The check run has them all. */
const MAX_COMMENTS = 30;

export async function showReviews(stage: Stage): Promise<void> {
  const { line, run } = stage;
  if (run.pull === null || run.mergeGroup || run.kind === "feature_task") return;
  const pull = run.pull;
  const threads = sharedRecords(line.store, `threads/${run.repo.id}/${pull}`);
  for (const round of run.rounds) await line.all([postReview(stage, pull, round, threads)]);
  await followLedger(stage, pull, threads);
}

async function postReview(stage: Stage, pull: number, round: Round, threads: Records): Promise<void> {
  const { line, run, records } = stage;
  const commit = remoteOf(run, round.commit.sha);
  const key = `review/${run.id}/${round.number}`;
  if (commit === null || !round.review || (await records.get(`${key}/over`))) return;

  // Whichever round asks first gets the finding, among all the runs on this pull request.
  const news: InlineFinding[] = [];
  for (const candidate of inlineFindings(run, round)) {
    const claim = `inline/${run.repo.id}/${pull}/${candidate.finding.id}`;
    if (news.length < MAX_COMMENTS && (await line.store.notes.setOnce(claim, key, SHARED_MS)) === key)
      news.push(candidate);
  }
  const findings = news.map(({ finding }) => finding);
  const post = (body: string, comments: InlineFinding[]): Promise<unknown> =>
    postOnce(line, records, { key, place: review(pull, commit, comments), body, urgency: "detail" });
  if (news.length > 0) {
    try {
      await post(reviewBody(run, round, news.length), news);
      await Promise.all(findings.map(({ id }) => threads.set(id, "open")));
    } catch (error) {
      // One bad line fails the whole review, and GitHub does not say which.
      if (statusOf(error) !== 422) throw error;
      await line.all([post(reviewBodyInFull(run, round, findings), [])]);
    }
  }
  await records.set(`${key}/over`, true);
}

/** Acts only where the ledger has changed, so that a thread that a person resolved or reopened is left alone. */
async function followLedger(stage: Stage, pull: number, threads: Records): Promise<void> {
  const { line, run, later } = stage;
  const newest = (await onSamePull(stage, later, true)).at(-1) ?? run;
  const ledger = publicLedger(newest);
  const shown = await Promise.all(ledger.map(({ id }) => threads.get<"open" | "closed">(id)));
  const changed = ledger.filter(({ status }, index) => shown[index] === (status === "open" ? "closed" : "open"));
  if (changed.length === 0) return;

  const heads = await line.read((client) => threadHeads(client, run.repo, pull));
  const updates = changed.map(async ({ id, status }) => {
    const isClosed = status !== "open";
    const head = heads.find(({ isOurs, body }) => isOurs && body.includes(findingMarker(id)));
    if (head && head.isResolved !== isClosed)
      await line.write("detail", (client) => setResolved(client, head.id, isClosed));
    await threads.set(id, isClosed ? "closed" : "open");
  });
  await line.all(updates);
}

function review(pull_number: number, commit_id: string, findings: InlineFinding[]): Place {
  return {
    create: (body) => (client, repo) => {
      const comments = findings.map(({ comment }) => comment());
      return client.rest.pulls.createReview({ ...repo, pull_number, commit_id, event: "COMMENT", body, comments });
    },
    list: () => (client, repo) =>
      client.paginate(client.rest.pulls.listReviews, { ...repo, pull_number, per_page: 100 }),
  };
}
