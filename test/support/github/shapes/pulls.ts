import { nodeId, type Pull, type Repo, type Review, type ReviewComment, type Thread } from "../state/model.js";
import { mergeable } from "../state/pulls.js";
import { apiUrl, links, repoShape, userShape } from "./accounts.js";
import { authorShape, bodyShape, issueUrl, pageUrl, reactionsShape, threadShape } from "./issues.js";

export const pullUrl = (pull: Pull) => `${apiUrl(pull.repo)}/pulls/${pull.number}`;

const hrefs = (urls: Record<string, string>) =>
  Object.fromEntries(Object.entries(urls).map(([name, href]) => [name, { href }]));

const side = (repo: Repo, { ref, sha }: Pull["base"]) => ({
  label: `${repo.owner}:${ref}`,
  ref,
  sha,
  user: userShape(repo.world, repo.owner),
  repo: repo.deleted ? null : repoShape(repo),
});

/** A pull request as lists show it: without counts or mergeability. */
export function pullSummary(pull: Pull, accept?: string) {
  const { repo, autoMergeBy } = pull;
  const url = pullUrl(pull);
  const { comments: _, ...thread } = threadShape(pull, accept);
  const related = ["comments", "commits", "statuses", "review_comments", "review_comment"];
  return {
    ...thread,
    url,
    ...links(url, "commits statuses review_comments review_comment"),
    issue_url: issueUrl(pull),
    diff_url: `${pageUrl(pull)}.diff`,
    patch_url: `${pageUrl(pull)}.patch`,
    _links: hrefs({
      self: url,
      html: pageUrl(pull),
      issue: issueUrl(pull),
      ...Object.fromEntries(related.map((name) => [name, `${url}/${name}`])),
    }),
    head: side(pull.head.repo, pull.head),
    base: side(repo, pull.base),
    draft: pull.draft,
    requested_reviewers: [],
    requested_teams: [],
    auto_merge: autoMergeBy
      ? { enabled_by: userShape(repo.world, autoMergeBy), merge_method: "merge", commit_title: "", commit_message: "" }
      : null,
    merged_at: pull.merged ? pull.closedAt : null,
    merge_commit_sha: pull.merged?.sha ?? null,
  };
}

export function pullShape(pull: Pull, accept?: string) {
  const clean = mergeable(pull);
  return {
    ...pullSummary(pull, accept),
    ...pull.stats,
    comments: pull.comments.length,
    review_comments: pull.threads.flatMap((thread) => thread.comments).length,
    maintainer_can_modify: pull.maintainerCanModify,
    merged: !!pull.merged,
    merged_by: pull.merged ? userShape(pull.repo.world, pull.merged.by) : null,
    mergeable: clean,
    mergeable_state: { null: "unknown", true: "clean", false: "dirty" }[`${clean}`],
  };
}

export function reviewShape(pull: Pull, review: Review, accept?: string) {
  const html = `${pageUrl(pull)}#pullrequestreview-${review.id}`;
  return {
    id: review.id,
    node_id: nodeId("PRR", review.id),
    ...authorShape(pull.repo, review.by),
    ...bodyShape(pull.repo, review.body, accept),
    state: review.state,
    commit_id: review.commit,
    submitted_at: review.state === "PENDING" ? undefined : review.at,
    html_url: html,
    pull_request_url: pullUrl(pull),
    _links: hrefs({ html, pull_request: pullUrl(pull) }),
  };
}

export function reviewCommentShape(pull: Pull, thread: Thread, comment: ReviewComment, accept?: string) {
  const url = `${apiUrl(pull.repo)}/pulls/comments/${comment.id}`;
  const html = `${pageUrl(pull)}#discussion_r${comment.id}`;
  const first = thread.comments[0]!;
  return {
    id: comment.id,
    node_id: nodeId("PRRC", comment.id),
    url,
    html_url: html,
    pull_request_url: pullUrl(pull),
    pull_request_review_id: comment.reviewId,
    in_reply_to_id: first === comment ? undefined : first.id,
    ...authorShape(pull.repo, comment.by),
    ...bodyShape(pull.repo, comment.body, accept),
    path: thread.path,
    diff_hunk: thread.hunk,
    commit_id: thread.isOutdated ? thread.commit : pull.head.sha,
    original_commit_id: thread.commit,
    subject_type: thread.line === null ? "file" : "line",
    position: 1,
    original_position: 1,
    side: thread.side,
    line: thread.isOutdated ? null : (thread.line ?? 1),
    original_line: thread.line ?? 1,
    start_side: thread.startLine === null ? null : thread.side,
    start_line: thread.isOutdated ? null : thread.startLine,
    original_start_line: thread.startLine,
    reactions: reactionsShape(url, comment),
    created_at: comment.createdAt,
    updated_at: comment.updatedAt,
    _links: hrefs({ self: url, html, pull_request: pullUrl(pull) }),
  };
}
