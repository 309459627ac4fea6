import { hunkWith } from "../git/diff.js";
import { resolveCommit } from "../git/objects.js";
import { pullShape, reviewCommentShape, reviewShape } from "../shapes/pulls.js";
import { checkComment, newComment } from "./issues.js";
import { type Json, nodeId, type Pull, type Review, type ReviewComment, type Thread } from "./model.js";
import { pullFiles } from "./pulls.js";
import { checkText, unprocessable } from "./refusal.js";

const STATES: Json = { APPROVE: "APPROVED", REQUEST_CHANGES: "CHANGES_REQUESTED", COMMENT: "COMMENTED" };

/** All or nothing: one bad anchor fails the whole review. Takes the REST request's fields. */
export async function submitReview(pull: Pull, fields: Json, by: string) {
  const { event, body = "", comments = [] } = fields;
  checkText("PullRequestReview", { body });
  if (by === pull.by && event === "APPROVE") throw unprocessable("Can not approve your own pull request").breach();
  if (by === pull.by && event === "REQUEST_CHANGES") {
    throw unprocessable("Review Can not request changes on your own pull request").breach();
  }
  const commit = await resolveCommit(pull.repo, fields.commit_id ?? pull.head.sha);
  if (!commit) throw unprocessable("The commitOID is not part of the pull request").breach();
  const threads: Thread[] = [];
  for (const comment of comments) threads.push(await anchor(pull, commit, comment));

  const review = addReview(pull, { by, body, state: STATES[event] ?? "PENDING", commit });
  pull.threads.push(...threads);
  threads.forEach((thread, index) => {
    addToThread(pull, thread, review, comments[index].body);
  });
  return { review, threads };
}

export function reply(pull: Pull, thread: Thread, body: string, by: string) {
  checkComment("PullRequestReviewComment", body);
  return addToThread(pull, thread, addReview(pull, { by, body: "", state: "COMMENTED", commit: pull.head.sha }), body);
}

async function anchor(pull: Pull, commit: string, comment: Json): Promise<Thread> {
  const { path, line = null, side = "RIGHT", start_line = null, start_side = side } = comment;
  const refuse = (reason: string) => unprocessable(reason).breach(`${reason}: ${path}:${start_line ?? line}-${line}`);
  checkComment("PullRequestReviewComment", comment.body);
  const file = (await pullFiles(pull, commit)).slice(0, 3000).find((changed) => changed.filename === path);
  if (!file) throw refuse("Path could not be resolved");
  if (![side, start_side].every((value) => value === "LEFT" || value === "RIGHT")) throw refuse("Side is not valid");
  if (start_line !== null && side === start_side && start_line >= line) {
    throw refuse("Pull request review thread start line must precede the end line.");
  }
  const lines = [{ line, side }, ...(start_line === null ? [] : [{ line: start_line, side: start_side }])];
  const hunk = comment.subject_type === "file" ? "" : hunkWith(file, lines);
  if (hunk === undefined) throw refuse("Line could not be resolved");
  const id = nodeId("PRRT", pull.repo.world.nextId());
  return {
    id,
    path,
    line,
    startLine: start_line,
    side,
    commit,
    hunk,
    isResolved: false,
    isOutdated: false,
    comments: [],
  };
}

function addReview(pull: Pull, fields: Omit<Review, "id" | "at">) {
  const { world } = pull.repo;
  const review = { id: world.nextId(), at: world.timestamp(), ...fields };
  pull.reviews.push(review);
  if (review.state === "PENDING") return review;
  const shape = { ...reviewShape(pull, review), body: review.body || null, state: review.state.toLowerCase() };
  const payload = { action: "submitted", review: shape, pull_request: pullShape(pull) };
  world.webhooks.send("pull_request_review", payload, review.by, pull.repo);
  return review;
}

function addToThread(pull: Pull, thread: Thread, review: Review, body: string) {
  const comment = { ...newComment(pull.repo, body, review.by), reviewId: review.id };
  thread.comments.push(comment);
  if (review.state !== "PENDING") announceReviewComment(pull, thread, comment, { action: "created" }, review.by);
  return comment;
}

export function announceReviewComment(pull: Pull, thread: Thread, comment: ReviewComment, event: Json, by: string) {
  const payload = { ...event, comment: reviewCommentShape(pull, thread, comment), pull_request: pullShape(pull) };
  pull.repo.world.webhooks.send("pull_request_review_comment", payload, by, pull.repo);
}

export const reviewComments = (pull: Pull) =>
  pull.threads
    .flatMap((thread) => thread.comments.map((comment) => ({ pull, thread, comment })))
    .sort((one, other) => one.comment.id - other.comment.id);
