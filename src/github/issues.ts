// What intake reads about an issue, and the one thing that it writes at once.
import type { Comment, Sender, Subject } from "../../schemas/notice.js";
import type { Repo } from "../../schemas/request.js";
import { at, type Octokit } from "./app.js";
import { orMissing } from "./errors.js";
import { senderOf, subjectOf } from "./notices.js";

/** With `body_html`, in which links to private images are signed. */
const WITH_HTML = { mediaType: { format: "full" } };

export interface Said {
  id: string;
  author: Sender;
  body: string;
  html: string;
}

export interface SubIssue extends Subject {
  id: number;
  /** Whether it is an issue of this repository. */
  local: boolean;
  blockedBy: number[];
}

export async function readIssue(
  client: Octokit,
  repo: Repo,
  number: number,
): Promise<(Subject & { html: string }) | null> {
  const found = await orMissing(client.rest.issues.get({ ...at(repo), issue_number: number, ...WITH_HTML }));
  return found && { ...subjectOf(found.data, found.data.pull_request !== undefined), html: found.data.body_html ?? "" };
}

export async function readComments(client: Octokit, repo: Repo, number: number): Promise<Said[]> {
  const request = { ...at(repo), issue_number: number, per_page: 100, ...WITH_HTML };
  return (await client.paginate(client.rest.issues.listComments, request)).map(({ id, user, body, body_html }) => ({
    id: String(id),
    author: senderOf(user),
    body: body ?? "",
    html: body_html ?? "",
  }));
}

/** In the order that people gave them. Older servers have neither sub-issues nor dependencies. */
export async function readSubIssues(client: Octokit, repo: Repo, number: number): Promise<SubIssue[]> {
  const request = { ...at(repo), issue_number: number, per_page: 100 };
  const issues = (await orMissing(client.paginate(client.rest.issues.listSubIssues, request))) ?? [];
  const subIssues: SubIssue[] = [];
  for (const issue of issues) {
    const local = issue.repository_url.toLowerCase().endsWith(`/repos/${repo.owner}/${repo.name}`.toLowerCase());
    const blockers =
      local && issue.issue_dependencies_summary?.total_blocked_by !== 0
        ? await orMissing(client.rest.issues.listDependenciesBlockedBy({ ...request, issue_number: issue.number }))
        : null;
    subIssues.push({
      ...subjectOf(issue, false),
      id: issue.id,
      local,
      blockedBy: blockers?.data.map(({ id }) => id) ?? [],
    });
  }
  return subIssues;
}

/** 👀 on the comment, or on the issue for a label. A review's body takes no reaction. */
export async function acknowledge(client: Octokit, repo: Repo, number: number, comment: Comment | null): Promise<void> {
  const eyes = { ...at(repo), content: "eyes" as const };
  const { reactions } = client.rest;
  if (!comment) await reactions.createForIssue({ ...eyes, issue_number: number });
  else if (comment.place === "conversation")
    await reactions.createForIssueComment({ ...eyes, comment_id: Number(comment.id) });
  else if (comment.place === "review_thread") {
    await reactions.createForPullRequestReviewComment({ ...eyes, comment_id: Number(comment.id) });
  }
}
