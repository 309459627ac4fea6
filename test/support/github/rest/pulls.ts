import { readLog } from "../git/objects.js";
import { askText } from "../git/run.js";
import { type Call, created, ok, paged, type Reply, route } from "../http/route.js";
import { commitShape, fileShape } from "../shapes/commits.js";
import { pullShape, pullSummary, reviewCommentShape, reviewShape } from "../shapes/pulls.js";
import { checkComment, editIssue, rewrite } from "../state/issues.js";
import { type Pull, pullsOf } from "../state/model.js";
import { openPull, pullFiles, setBase, setPullState, startTestMerge } from "../state/pulls.js";
import { checkText, found, invalid, Refusal, unprocessable } from "../state/refusal.js";
import { announceReviewComment, reply, reviewComments, submitReview } from "../state/reviews.js";
import { addReaction } from "./issues.js";

const PULLS = "pull_requests";
const pullOf = ({ repo, params }: Call) => found(pullsOf(repo).find((pull) => pull.number === +params.pull_number));
const commentOf = ({ repo }: Call, id: unknown) =>
  found(
    pullsOf(repo)
      .flatMap(reviewComments)
      .find(({ comment }) => comment.id === Number(id)),
  );

/** The schema has no room for a deleted fork's null repository, or an outdated comment's null line. */
const mayBeOffSpec = (answer: Reply, ...pulls: Pull[]): Reply => ({
  ...answer,
  offSpec: pulls.some((pull) => pull.head.repo.deleted || pull.threads.some((thread) => thread.isOutdated)),
});

function listPulls(call: Call) {
  const { state = "open", head, base, direction } = call.query;
  if (head && !head.includes(":")) call.world.violate(`GET ${call.url.pathname}: GitHub ignores a head with no owner`);
  const pulls = pullsOf(call.repo)
    .filter((pull) => ["all", pull.state].includes(state) && (!base || pull.base.ref === base))
    .filter((pull) => !head?.includes(":") || head === `${pull.head.repo.owner}:${pull.head.ref}`);
  return mayBeOffSpec(paged(call, direction === "asc" ? pulls : pulls.reverse(), pullSummary), ...pulls);
}

async function getPull(call: Call): Promise<Reply> {
  const pull = pullOf(call);
  if (call.accept.includes(".diff")) {
    const { changed_files, additions, deletions } = pull.stats;
    if (changed_files > 300 || additions + deletions > 20_000) {
      const errors = [{ resource: "PullRequest", field: "diff", code: "too_large" }];
      throw new Refusal(406, "Sorry, the diff exceeded the maximum size.", { errors });
    }
    const diff = await askText(pull.repo, ["diff", "-M", `${pull.base.sha}...${pull.head.sha}`]);
    return { status: 200, headers: { "content-type": "text/plain; charset=utf-8" }, raw: `${diff}\n` };
  }
  startTestMerge(pull);
  return mayBeOffSpec(ok(pullShape(pull, call.accept)), pull);
}

async function createPull({ world, repo, body }: Call) {
  checkText("Issue", { title: body.title ?? "", body: body.body });
  const [head, owner = repo.owner] = body.head.split(":").reverse();
  const headRepo =
    owner === repo.owner ? repo : world.repos.find((fork) => fork.parent === repo && fork.owner === owner);
  if (!headRepo) throw invalid("PullRequest", { field: "head", code: "invalid" });
  const fields = { headRepo, head, base: body.base, title: body.title, body: body.body, draft: body.draft };
  return created(pullShape(await openPull(repo, fields, world.bot)));
}

async function updatePull(call: Call) {
  const { world, body } = call;
  const pull = pullOf(call);
  checkText("Issue", body);
  if (body.base) await setBase(pull, body.base, world.bot);
  if (body.state) await setPullState(pull, body.state, world.bot);
  editIssue(pull, body, world.bot);
  return mayBeOffSpec(ok(pullShape(pull)), pull);
}

function replyTo(call: Call, id: unknown) {
  const { pull, thread, comment } = commentOf(call, id);
  if (pull !== pullOf(call)) throw new Refusal(404, "Not Found");
  if (thread.comments[0] !== comment) throw unprocessable("Replies to replies are not supported").breach();
  const answer = reply(pull, thread, call.body.body, call.world.bot);
  return mayBeOffSpec(created(reviewCommentShape(pull, thread, answer)), pull);
}

async function createComment(call: Call) {
  const { world, body } = call;
  if (body.in_reply_to) return replyTo(call, body.in_reply_to);
  const pull = pullOf(call);
  const review = { event: "COMMENT", commit_id: body.commit_id, comments: [body] };
  const { threads } = await submitReview(pull, review, world.bot).catch((error: Refusal) => {
    // This endpoint words its errors as objects, where a review's are strings.
    const message = error.details?.errors?.[0];
    throw typeof message === "string"
      ? invalid("PullRequestReviewComment", { message }).breach(error.violation)
      : error;
  });
  return created(reviewCommentShape(pull, threads[0]!, threads[0]!.comments[0]!));
}

function listComments(call: Call) {
  const pull = pullOf(call);
  const { review_id } = call.params;
  const list = reviewComments(pull).filter(({ comment }) => !review_id || comment.reviewId === Number(review_id));
  if (call.query.direction === "desc") list.reverse();
  const page = paged(call, list, ({ thread, comment }) => reviewCommentShape(pull, thread, comment, call.accept));
  return mayBeOffSpec(page, pull);
}

export const pullRoutes = [
  route("GET R/pulls", PULLS, listPulls),
  route("POST R/pulls", PULLS, createPull),
  route("GET R/pulls/{pull_number}", PULLS, getPull),
  route("PATCH R/pulls/{pull_number}", PULLS, updatePull),
  route("GET R/pulls/{pull_number}/files", PULLS, async (call) => {
    const pull = pullOf(call);
    return paged(call, (await pullFiles(pull)).slice(0, 3000), (file) => fileShape(call.repo, pull.head.sha, file));
  }),
  route("GET R/pulls/{pull_number}/commits", PULLS, async (call) => {
    const { base, head } = pullOf(call);
    const commits = await readLog(call.repo, "--reverse", `${base.sha}..${head.sha}`);
    return paged(call, commits.slice(0, 250), (commit) => commitShape(call.repo, commit));
  }),
  route("GET R/commits/{commit_sha}/pulls", PULLS, (call) => {
    const pulls = pullsOf(call.repo).filter((pull) =>
      [pull.head.sha, pull.merged?.sha].includes(call.params.commit_sha),
    );
    return mayBeOffSpec(paged(call, pulls, pullSummary), ...pulls);
  }),

  route("GET R/pulls/{pull_number}/reviews", PULLS, (call) => {
    const pull = pullOf(call);
    return paged(call, pull.reviews, (review) => reviewShape(pull, review, call.accept));
  }),
  route("POST R/pulls/{pull_number}/reviews", PULLS, async (call) => {
    const pull = pullOf(call);
    if (["COMMENT", "REQUEST_CHANGES"].includes(call.body.event) && !call.body.body) {
      throw unprocessable(`A body is required for ${call.body.event}`).breach();
    }
    // Only the single-comment endpoint knows `subject_type`.
    const comments = call.body.comments?.map((comment: object) => ({ ...comment, subject_type: undefined }));
    return ok(reviewShape(pull, (await submitReview(pull, { ...call.body, comments }, call.world.bot)).review));
  }),
  route("GET R/pulls/{pull_number}/reviews/{review_id}", PULLS, (call) => {
    const pull = pullOf(call);
    return ok(reviewShape(pull, found(pull.reviews.find(({ id }) => id === +call.params.review_id)), call.accept));
  }),
  route("GET R/pulls/{pull_number}/reviews/{review_id}/comments", PULLS, listComments),

  route("GET R/pulls/{pull_number}/comments", PULLS, listComments),
  route("POST R/pulls/{pull_number}/comments", PULLS, createComment),
  route("POST R/pulls/{pull_number}/comments/{comment_id}/replies", PULLS, (call) =>
    replyTo(call, call.params.comment_id),
  ),
  route("GET R/pulls/comments/{comment_id}", PULLS, (call) => {
    const { pull, thread, comment } = commentOf(call, call.params.comment_id);
    return mayBeOffSpec(ok(reviewCommentShape(pull, thread, comment, call.accept)), pull);
  }),
  route("PATCH R/pulls/comments/{comment_id}", PULLS, (call) => {
    const { world, repo, body, params } = call;
    const { pull, thread, comment } = commentOf(call, params.comment_id);
    checkComment("PullRequestReviewComment", body.body);
    const event = { action: "edited", ...rewrite(repo, comment, body.body, world.bot) };
    announceReviewComment(pull, thread, comment, event, world.bot);
    return mayBeOffSpec(ok(reviewCommentShape(pull, thread, comment)), pull);
  }),
  route("POST R/pulls/comments/{comment_id}/reactions", PULLS, (call) =>
    addReaction(call, commentOf(call, call.params.comment_id).comment),
  ),
];
