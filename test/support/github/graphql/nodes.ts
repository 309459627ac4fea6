import { association, webUrl } from "../shapes/accounts.js";
import { pageUrl } from "../shapes/issues.js";
import {
  type Comment,
  fullName,
  type Issue,
  isPull,
  type Json,
  nodeId,
  type Pull,
  type QueueEntry,
  type Repo,
  type Thread,
} from "../state/model.js";
import { mergeable } from "../state/pulls.js";
import { Refusal } from "../state/refusal.js";

export function missing(what: string): never {
  throw new Refusal(404, `Could not resolve to ${what}.`);
}

function connection<T>(items: T[], node: (item: T) => Json) {
  return ({ first, last, after, before }: Json) => {
    const size = first ?? last;
    if (!(size <= 100)) {
      throw new Refusal(422, "You must provide a `first` or `last` value of at most 100 to paginate.").breach();
    }
    const [from, to] = [Number(after ?? 0), before ? Number(before) - 1 : items.length];
    const start = first === undefined ? Math.max(from, to - size) : from;
    const nodes = items.slice(start, Math.min(to, start + size)).map((item) => node(item));
    const edges = nodes.map((value, index) => ({ node: value, cursor: `${start + index + 1}` }));
    const pageInfo = {
      hasNextPage: start + nodes.length < items.length,
      hasPreviousPage: start > 0,
      startCursor: edges[0]?.cursor,
      endCursor: edges.at(-1)?.cursor,
    };
    return { nodes, edges, pageInfo, totalCount: items.length };
  };
}

/** GraphQL drops the `[bot]` suffix that REST shows. */
function actor({ world }: Repo, name: string | undefined) {
  if (!name || name === "ghost") return null;
  const { id, login, type } = world.user(name);
  return { __typename: type, id: nodeId("U", id), databaseId: id, login: login.replace("[bot]", "") };
}

const commit = (oid: string) => ({ __typename: "Commit", id: nodeId("C", oid), oid, abbreviatedOid: oid.slice(0, 7) });

function authored(repo: Repo, text: Issue | Comment) {
  return {
    databaseId: text.id,
    fullDatabaseId: `${text.id}`,
    body: text.body ?? "",
    author: actor(repo, text.by),
    authorAssociation: association(repo, text.by),
    viewerDidAuthor: text.by === repo.world.bot,
    createdViaEmail: false,
    createdAt: text.createdAt,
    updatedAt: text.updatedAt,
  };
}

const commentNode = (issue: Issue, comment: Comment, inline: boolean) => ({
  __typename: inline ? "PullRequestReviewComment" : "IssueComment",
  id: nodeId(inline ? "PRRC" : "IC", comment.id),
  url: `${pageUrl(issue)}#${inline ? "discussion_r" : "issuecomment-"}${comment.id}`,
  ...authored(issue.repo, comment),
  editor: actor(issue.repo, comment.editor),
  lastEditedAt: comment.editor ? comment.updatedAt : null,
});

export function threadNode(pull: Pull, thread: Thread): Json {
  const place = {
    path: thread.path,
    line: thread.isOutdated ? null : thread.line,
    startLine: thread.isOutdated ? null : thread.startLine,
    originalLine: thread.line,
    originalStartLine: thread.startLine,
    subjectType: thread.line === null ? "FILE" : "LINE",
    pullRequest: () => pullNode(pull),
  };
  const context = { diffHunk: thread.hunk, outdated: thread.isOutdated, originalCommit: commit(thread.commit) };
  return {
    __typename: "PullRequestReviewThread",
    id: thread.id,
    isResolved: thread.isResolved,
    isOutdated: thread.isOutdated,
    diffSide: thread.side,
    ...place,
    comments: connection(thread.comments, (comment) => ({ ...commentNode(pull, comment, true), ...place, ...context })),
  };
}

export function issueNode(issue: Issue): Json {
  const { repo } = issue;
  return {
    __typename: "Issue",
    id: nodeId("I", issue.id),
    number: issue.number,
    title: issue.title,
    url: pageUrl(issue),
    ...authored(repo, issue),
    state: issue.state.toUpperCase(),
    closed: issue.state === "closed",
    locked: issue.locked,
    editor: actor(repo, issue.lastEdit?.by),
    lastEditedAt: issue.lastEdit?.at,
    repository: () => repoNode(repo),
    labels: connection(issue.labels, (label) => ({ ...label, id: nodeId("LA", label.id) })),
    comments: connection(issue.comments, (comment) => commentNode(issue, comment, false)),
    subIssues: connection(issue.subIssues, issueNode),
    blockedBy: connection(issue.blockers, issueNode),
  };
}

export function pullNode(pull: Pull): Json {
  const { repo, head, base, autoMergeBy } = pull;
  const entry = repo.queue.find((queued) => queued.pull === pull);
  return {
    ...issueNode(pull),
    __typename: "PullRequest",
    id: nodeId("PR", pull.id),
    state: pull.merged ? "MERGED" : pull.state.toUpperCase(),
    merged: !!pull.merged,
    mergeable: { null: "UNKNOWN", true: "MERGEABLE", false: "CONFLICTING" }[`${mergeable(pull)}`],
    isDraft: pull.draft,
    headRefName: head.ref,
    headRefOid: head.sha,
    baseRefName: base.ref,
    baseRefOid: base.sha,
    headRepository: () => (head.repo.deleted ? null : repoNode(head.repo)),
    isCrossRepository: head.repo !== repo,
    maintainerCanModify: pull.maintainerCanModify,
    autoMergeRequest: autoMergeBy && {
      enabledAt: pull.updatedAt,
      enabledBy: actor(repo, autoMergeBy),
      mergeMethod: "MERGE",
    },
    isInMergeQueue: !!entry,
    mergeQueueEntry: () => entry && entryNode(entry),
    reviewThreads: connection(pull.threads, (thread) => threadNode(pull, thread)),
  };
}

const queueFor = (repo: Repo, branch: string) => repo.queue.filter((entry) => entry.pull.base.ref === branch);

const entryNode = (entry: QueueEntry): Json => ({
  id: nodeId("MQE", entry.sha),
  position: queueFor(entry.pull.repo, entry.pull.base.ref).indexOf(entry) + 1,
  state: "AWAITING_CHECKS",
  headCommit: commit(entry.sha),
  baseCommit: commit(entry.baseSha),
  pullRequest: () => pullNode(entry.pull),
});

export function repoNode(repo: Repo): Json {
  const numbered = (kind: string, number: number) => {
    const issue = repo.issues[number - 1];
    const node = issue && (isPull(issue) ? pullNode(issue) : issueNode(issue));
    return node && kind.includes(node.__typename) ? node : missing(`${kind} with the number of ${number}`);
  };
  return {
    __typename: "Repository",
    id: nodeId("R", repo.id),
    databaseId: repo.id,
    name: repo.name,
    nameWithOwner: fullName(repo),
    owner: actor(repo, repo.owner),
    url: webUrl(repo),
    isArchived: repo.archived,
    isPrivate: repo.private,
    defaultBranchRef: { name: repo.defaultBranch },
    issue: ({ number }: Json) => numbered("an Issue", number),
    pullRequest: ({ number }: Json) => numbered("a PullRequest", number),
    issueOrPullRequest: ({ number }: Json) => numbered("an Issue or PullRequest", number),
    mergeQueue: ({ branch = repo.defaultBranch }: Json) => ({
      id: nodeId("MQ", `${repo.id}:${branch}`),
      entries: connection(queueFor(repo, branch), entryNode),
    }),
  };
}
