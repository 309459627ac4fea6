// From webhook payloads to notices. Whatever Camus will not act on is dropped here, before it is stored.
import type { EmitterWebhookEvent } from "@octokit/webhooks";
import type { Comment, Happening, Notice, Sender, Subject } from "../../schemas/notice.js";
import type { Repo } from "../../schemas/request.js";

type Account = { login: string; type?: string } | null | undefined;
type Payload<Name extends EmitterWebhookEvent["name"]> = Extract<EmitterWebhookEvent, { name: Name }>["payload"];

/** Wide enough for the slips that get a "did you mean". */
const MAY_HOLD_COMMAND = /\/\w*(cam|mus|cma|cau|cus)/i;

export function noticesOf(event: EmitterWebhookEvent): Notice[] {
  const { payload } = event;
  if (!("installation" in payload) || !payload.installation) return [];
  const installation = payload.installation.id;
  const sender = senderOf(payload.sender);
  if (event.name === "installation" || event.name === "installation_repositories") {
    return installationChanges(event).map(({ change, id, full_name }) => {
      const [owner = "", name = ""] = full_name.split("/");
      const repo = { id, owner, name, installation, defaultBranch: "", cloneUrl: "", htmlUrl: "" };
      return { kind: "repository", change, source: `delivery-${event.id}-${id}`, repo, sender };
    });
  }
  const happening = happeningOf(event, sender);
  if (!happening || !("repository" in payload) || !payload.repository) return [];
  // A comment is the same command by whichever delivery it comes.
  const source =
    happening.kind === "comment" ? `${happening.comment.place}-${happening.comment.id}` : `delivery-${event.id}`;
  return [{ ...happening, source, repo: repoOf(payload.repository, installation), sender }];
}

export function repoOf(
  repository: { id: number; name: string; owner: Account; default_branch: string; clone_url: string; html_url: string },
  installation: number,
): Repo {
  const { id, name, owner, default_branch: defaultBranch, clone_url: cloneUrl, html_url: htmlUrl } = repository;
  return { id, owner: owner?.login ?? "", name, installation, defaultBranch, cloneUrl, htmlUrl };
}

export function senderOf(account: Account): Sender {
  return { login: account?.login ?? "ghost", isBot: account?.type === "Bot" };
}

export function subjectOf(
  item: { number: number; title: string; body?: string | null; state?: string; user: Account },
  isPull: boolean,
): Subject {
  const { number, title, body, state, user } = item;
  return { number, isPull, title, body: body ?? "", author: senderOf(user), open: state === "open" };
}

function happeningOf(event: EmitterWebhookEvent, sender: Sender): Happening | null {
  switch (event.name) {
    case "issue_comment":
    case "pull_request_review":
    case "pull_request_review_comment": {
      const written = sender.isBot ? null : commentOf(event);
      return written && MAY_HOLD_COMMAND.test(written.comment.body) ? { kind: "comment", ...written } : null;
    }
    case "issues": {
      const { payload } = event;
      const subject = subjectOf(payload.issue, false);
      if (payload.action === "closed" || payload.action === "deleted") return { kind: "closed", subject };
      const label = payload.action === "labeled" && !sender.isBot ? payload.label?.name : undefined;
      return label === undefined ? null : { kind: "labeled", subject, label };
    }
    case "pull_request":
      return pullHappening(event.payload);
    case "check_run": {
      const { action, check_run: check } = event.payload;
      if (action !== "requested_action" && action !== "rerequested") return null;
      const button = action === "requested_action" ? (event.payload.requested_action?.identifier ?? "") : null;
      const pulls = check.pull_requests.map(({ number }) => number);
      return { kind: "check", commit: check.head_sha, externalId: check.external_id || null, pulls, button };
    }
    case "check_suite": {
      const { action, check_suite: suite } = event.payload;
      const pulls = suite.pull_requests.map(({ number }) => number);
      return action === "rerequested"
        ? { kind: "check", commit: suite.head_sha, externalId: null, pulls, button: null }
        : null;
    }
    case "merge_group": {
      const { head_sha: head, head_ref: ref, base_ref: baseRef } = event.payload.merge_group;
      const change = event.payload.action === "destroyed" ? "destroyed" : "requested";
      return { kind: "merge_group", change, head, ref, baseBranch: baseRef.replace(/^refs\/heads\//, "") };
    }
    case "repository": {
      const { action } = event.payload;
      if (action === "renamed" || action === "transferred") return { kind: "repository", change: "moved" };
      if (action === "archived") return { kind: "repository", change: "archived" };
      return action === "deleted" ? { kind: "repository", change: "removed" } : null;
    }
    default:
      return null;
  }
}

function commentOf(
  event: EmitterWebhookEvent<"issue_comment" | "pull_request_review" | "pull_request_review_comment">,
): { subject: Subject; comment: Comment } | null {
  if (event.name === "issue_comment") {
    const { action, issue, comment } = event.payload;
    const said = { id: String(comment.id), body: comment.body, createdAt: comment.created_at };
    const subject = subjectOf(issue, issue.pull_request !== undefined);
    return action === "created"
      ? { subject, comment: { ...said, place: "conversation", head: null, thread: null } }
      : null;
  }
  const subject = subjectOf(event.payload.pull_request, true);
  const head = event.payload.pull_request.head.sha;
  if (event.name === "pull_request_review") {
    const { action, review } = event.payload;
    const said = { id: String(review.id), body: review.body ?? "", createdAt: review.submitted_at ?? "" };
    return action === "submitted" ? { subject, comment: { ...said, place: "review", head, thread: null } } : null;
  }
  const { action, comment } = event.payload;
  const thread = {
    commentId: String(comment.in_reply_to_id ?? comment.id),
    path: comment.path,
    start: comment.start_line ?? null,
    end: comment.line ?? null,
  };
  const said = { id: String(comment.id), body: comment.body, createdAt: comment.created_at };
  return action === "created" ? { subject, comment: { ...said, place: "review_thread", head, thread } } : null;
}

function pullHappening(payload: Payload<"pull_request">): Happening | null {
  const { number, head, draft, user } = payload.pull_request;
  if (payload.action === "closed") return { kind: "closed", subject: subjectOf(payload.pull_request, true) };
  if (payload.action === "opened" && draft) return null;
  const moves = ["opened", "reopened", "synchronize", "ready_for_review"].includes(payload.action);
  if (!moves && !(payload.action === "edited" && payload.changes.base)) return null;
  const before = payload.action === "synchronize" ? payload.before : undefined;
  return { kind: "pull", number, head: head.sha, before, branch: head.ref, author: senderOf(user) };
}

function installationChanges(
  event: EmitterWebhookEvent<"installation" | "installation_repositories">,
): { change: "installed" | "removed"; id: number; full_name: string }[] {
  type Listed = { id?: number; full_name?: string }[] | undefined;
  const each = (change: "installed" | "removed", repos: Listed): ReturnType<typeof installationChanges> =>
    (repos ?? []).flatMap(({ id, full_name }) => (id && full_name ? [{ change, id, full_name }] : []));
  if (event.name === "installation_repositories") {
    return [
      ...each("installed", event.payload.repositories_added),
      ...each("removed", event.payload.repositories_removed),
    ];
  }
  const { action, repositories } = event.payload;
  if (action === "created") return each("installed", repositories);
  return action === "deleted" ? each("removed", repositories) : [];
}
