import { micromark } from "micromark";
import { type Comment, type Issue, isPull, type Label, nodeId, type Reactable, type Repo } from "../state/model.js";
import { apiUrl, appShape, association, links, userShape, webUrl } from "./accounts.js";

const REACTIONS = ["+1", "-1", "laugh", "confused", "heart", "hooray", "eyes", "rocket"];
const ATTACHMENT = /https?:\/\/[\w.:-]+\/user-attachments\/assets\/([0-9a-f-]{36})/g;

export const issueUrl = (issue: Issue) => `${apiUrl(issue.repo)}/issues/${issue.number}`;
export const pageUrl = (issue: Issue) => `${webUrl(issue.repo)}/${isPull(issue) ? "pull" : "issues"}/${issue.number}`;

/** The body's forms that the `Accept` header asks for. */
export function bodyShape({ world }: Repo, body: string | null, accept = "") {
  if (!/\.(full|html)\b/.test(accept)) return { body };
  const html = micromark(body ?? "", { allowDangerousHtml: true }).replace(ATTACHMENT, (link, uuid) => {
    const file = world.attachments.get(uuid);
    if (!file) return link;
    return world.signLink(`private-user-images/1-${uuid}.${file.type.split("/")[1]}`, file.bytes, file.type, 300_000);
  });
  return accept.includes(".full") ? { body, body_html: html, body_text: body ?? "" } : { body_html: html };
}

export const reactionsShape = (url: string, { reactions }: Reactable) => ({
  url: `${url}/reactions`,
  total_count: reactions.length,
  ...Object.fromEntries(REACTIONS.map((kind) => [kind, reactions.filter((content) => content === kind).length])),
});

export const labelShape = (repo: Repo, label: Label) => ({
  ...label,
  node_id: nodeId("LA", label.id),
  url: `${apiUrl(repo)}/labels/${encodeURIComponent(label.name)}`,
  default: false,
  archived_at: null,
  archived_by: null,
});

export const authorShape = (repo: Repo, login: string) => ({
  user: userShape(repo.world, login),
  author_association: association(repo, login),
});

/** What issues and pull requests have in common. */
export function threadShape(issue: Issue, accept?: string) {
  const { repo } = issue;
  return {
    id: issue.id,
    node_id: nodeId(isPull(issue) ? "PR" : "I", issue.id),
    number: issue.number,
    html_url: pageUrl(issue),
    comments_url: `${issueUrl(issue)}/comments`,
    title: issue.title,
    ...bodyShape(repo, issue.body, accept),
    ...authorShape(repo, issue.by),
    state: issue.state,
    locked: issue.locked,
    active_lock_reason: null,
    labels: issue.labels.map((label) => labelShape(repo, label)),
    assignee: null,
    assignees: [],
    milestone: null,
    comments: issue.comments.length,
    created_at: issue.createdAt,
    updated_at: issue.updatedAt,
    closed_at: issue.closedAt,
  };
}

export function issueShape(issue: Issue, accept?: string) {
  const url = issueUrl(issue);
  const total = issue.subIssues.length;
  const completed = issue.subIssues.filter((child) => child.state === "closed").length;
  return {
    ...threadShape(issue, accept),
    url,
    ...links(url, "labels events"),
    repository_url: apiUrl(issue.repo),
    state_reason: issue.stateReason,
    reactions: reactionsShape(url, issue),
    ...(issue.repo.features.subIssues && {
      sub_issues_summary: { total, completed, percent_completed: Math.floor((100 * completed) / (total || 1)) },
    }),
    ...(isPull(issue) && {
      draft: issue.draft,
      pull_request: {
        url: `${apiUrl(issue.repo)}/pulls/${issue.number}`,
        html_url: pageUrl(issue),
        diff_url: `${pageUrl(issue)}.diff`,
        patch_url: `${pageUrl(issue)}.patch`,
        merged_at: issue.merged ? issue.closedAt : null,
      },
    }),
  };
}

export function commentShape(issue: Issue, comment: Comment, accept?: string) {
  const { repo } = issue;
  const url = `${apiUrl(repo)}/issues/comments/${comment.id}`;
  return {
    id: comment.id,
    node_id: nodeId("IC", comment.id),
    url,
    html_url: `${pageUrl(issue)}#issuecomment-${comment.id}`,
    issue_url: issueUrl(issue),
    ...bodyShape(repo, comment.body, accept),
    ...authorShape(repo, comment.by),
    performed_via_github_app: comment.by === repo.world.bot ? appShape(repo.world) : null,
    reactions: reactionsShape(url, comment),
    created_at: comment.createdAt,
    updated_at: comment.updatedAt,
  };
}
