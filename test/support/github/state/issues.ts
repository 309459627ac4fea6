import { commentShape, issueShape, labelShape } from "../shapes/issues.js";
import { pullShape } from "../shapes/pulls.js";
import { type Comment, type Issue, isPull, type Json, type Reactable, type Repo } from "./model.js";
import { checkText, invalid, Refusal } from "./refusal.js";

export function newIssue(repo: Repo, { title, body }: { title: string; body?: string | null }, by: string): Issue {
  const now = repo.world.timestamp();
  return {
    repo,
    id: repo.world.nextId(),
    number: repo.issues.length + 1,
    title,
    body: body || null,
    by,
    state: "open",
    stateReason: null,
    locked: false,
    labels: [],
    comments: [],
    reactions: [],
    reactors: [],
    subIssues: [],
    blockers: [],
    createdAt: now,
    updatedAt: now,
    closedAt: null,
  };
}

/** Sends `issues` or `pull_request`, whichever this is. */
export function announce(issue: Issue, action: string, by: string, extra: Json = {}) {
  const { repo } = issue;
  issue.updatedAt = repo.world.timestamp();
  const subject = isPull(issue)
    ? { number: issue.number, pull_request: pullShape(issue) }
    : { issue: issueShape(issue) };
  repo.world.webhooks.send(isPull(issue) ? "pull_request" : "issues", { action, ...subject, ...extra }, by, repo);
}

export function openIssue(repo: Repo, fields: { title: string; body?: string | null; labels?: string[] }, by: string) {
  const issue = newIssue(repo, fields, by);
  issue.labels = (fields.labels ?? []).map((name) => ensureLabel(repo, name));
  repo.issues.push(issue);
  announce(issue, "opened", by);
  for (const label of issue.labels) announce(issue, "labeled", by, { label: labelShape(repo, label) });
  return issue;
}

export function editIssue(issue: Issue, { title, body }: { title?: string; body?: string | null }, by: string) {
  const changes: Json = {};
  if (title !== undefined && title !== issue.title) {
    changes.title = { from: issue.title };
    issue.title = title;
  }
  if (body !== undefined && body !== issue.body) {
    changes.body = { from: issue.body ?? "" };
    issue.body = body;
    issue.lastEdit = { by, at: issue.repo.world.timestamp() };
  }
  if (changes.title || changes.body) announce(issue, "edited", by, { changes });
}

export function setState(issue: Issue, state: Issue["state"], by: string, reason = "completed") {
  if (issue.state === state) return;
  issue.state = state;
  issue.closedAt = state === "closed" ? issue.repo.world.timestamp() : null;
  issue.stateReason = state === "closed" ? reason : "reopened";
  announce(issue, state === "closed" ? "closed" : "reopened", by);
}

export const findLabel = (repo: Repo, name: string) =>
  repo.labels.find((label) => label.name.toLowerCase() === name.toLowerCase());

export function ensureLabel(repo: Repo, name: string, color = "ededed", description: string | null = null) {
  const label = findLabel(repo, name) ?? { id: repo.world.nextId(), name, color, description };
  if (!repo.labels.includes(label)) repo.labels.push(label);
  return label;
}

export function setLabel(issue: Issue, name: string, present: boolean, by: string) {
  const label = ensureLabel(issue.repo, name);
  if (issue.labels.includes(label) === present) return;
  issue.labels = present ? [...issue.labels, label] : issue.labels.filter((other) => other !== label);
  announce(issue, present ? "labeled" : "unlabeled", by, { label: labelShape(issue.repo, label) });
}

export function newComment({ world }: Repo, body: string, by: string): Comment {
  const now = world.timestamp();
  const untouched = { edits: 0, history: [body], reactions: [], reactors: [] };
  return { id: world.nextId(), body, by, ...untouched, createdAt: now, updatedAt: now };
}

export function checkComment(resource: string, body: string) {
  if (!body?.trim()) throw invalid(resource, { field: "body", message: "Body cannot be blank" }).breach();
  checkText(resource, { body });
}

export function addComment(issue: Issue, body: string, by: string) {
  if (issue.comments.length >= 2500) {
    throw new Refusal(403, "Commenting is disabled on issues with more than 2500 comments");
  }
  const comment = newComment(issue.repo, body, by);
  issue.comments.push(comment);
  announceComment(issue, comment, "created", by);
  return comment;
}

/** Returns the `changes` of the event that follows. */
export function rewrite(repo: Repo, comment: Comment, body: string, by: string) {
  const changes = { body: { from: comment.body } };
  comment.history.push(body);
  Object.assign(comment, { body, editor: by, edits: comment.edits + 1, updatedAt: repo.world.timestamp() });
  return { changes };
}

export function editComment(issue: Issue, comment: Comment, body: string, by: string) {
  announceComment(issue, comment, "edited", by, rewrite(issue.repo, comment, body, by));
}

export function deleteComment(issue: Issue, comment: Comment, by: string) {
  issue.comments = issue.comments.filter((other) => other !== comment);
  announceComment(issue, comment, "deleted", by);
}

function announceComment(issue: Issue, comment: Comment, action: string, by: string, extra: Json = {}) {
  const { repo } = issue;
  issue.updatedAt = repo.world.timestamp();
  const payload = { action, issue: issueShape(issue), comment: commentShape(issue, comment), ...extra };
  repo.world.webhooks.send("issue_comment", payload, by, repo);
}

export function react({ world }: Repo, target: Reactable, content: string, by: string) {
  const existing = target.reactors.find((reaction) => reaction.by === by && reaction.content === content);
  if (existing) return { reaction: existing, created: false };
  const reaction = { id: world.nextId(), content, by, at: world.timestamp() };
  target.reactors.push(reaction);
  target.reactions.push(content);
  return { reaction, created: true };
}

export function addSubIssue(parent: Issue, child: Issue) {
  if (parent.subIssues.length >= 100)
    throw invalid("Issue", { message: "Parent cannot have more than 100 sub-issues" });
  if (parent.subIssues.includes(child))
    throw invalid("Issue", { message: "Issue may not contain duplicate sub-issues" });
  parent.subIssues.push(child);
}

export function addBlocker(issue: Issue, blocker: Issue) {
  if (issue.blockers.length >= 50)
    throw invalid("Issue", { message: "Issue cannot be blocked by more than 50 issues" });
  issue.blockers.push(blocker);
}
