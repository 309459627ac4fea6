import { type Call, created, ok, paged, route } from "../http/route.js";
import { userShape } from "../shapes/accounts.js";
import { commentShape, issueShape, labelShape } from "../shapes/issues.js";
import * as issues from "../state/issues.js";
import { type Issue, isPull, type Json, nodeId, type Reactable } from "../state/model.js";
import { setPullState } from "../state/pulls.js";
import { bodyTooLong, checkText, found, invalid, Refusal } from "../state/refusal.js";

const EITHER = "issues|pull_requests";
const names = (labels: (string | Json)[]) => labels.map((label) => (typeof label === "string" ? label : label.name));

function issueOf({ repo, params }: Call) {
  const issue = found(repo.issues[params.issue_number - 1]);
  if (!isPull(issue) && !repo.features.issues) throw new Refusal(410, "Issues are disabled for this repo");
  return issue;
}

function commentOf({ repo, params }: Call) {
  for (const issue of repo.issues) {
    const comment = issue.comments.find(({ id }) => id === Number(params.comment_id));
    if (comment) return { issue, comment };
  }
  throw new Refusal(404, "Not Found");
}

/** Older Enterprise Servers have no such paths. */
function related(call: Call, kind: "subIssues" | "blockers") {
  if (!call.repo.features.subIssues) throw new Refusal(404, "Not Found");
  return paged(call, issueOf(call)[kind], (issue) => issueShape(issue, call.accept));
}

const byId = ({ world }: Call, id: number) => found(world.repos.flatMap((r) => r.issues).find((i) => i.id === id));
const labelsOf = (issue: Issue) => ok(issue.labels.map((label) => labelShape(issue.repo, label)));

export function addReaction({ world, repo, body }: Call, target: Reactable) {
  const { reaction, created } = issues.react(repo, target, body.content, world.bot);
  const { id, content, at } = reaction;
  const shape = { id, node_id: nodeId("RE", id), user: userShape(world, world.bot), content, created_at: at };
  return { status: created ? 201 : 200, body: shape };
}

async function updateIssue(call: Call) {
  const { world, body } = call;
  const issue = issueOf(call);
  checkText("Issue", { title: body.title });
  const oversized = bodyTooLong(body.body);
  if (oversized) world.violate(`PATCH ${call.url.pathname}: GitHub answers 200 but drops a body this long`);
  issues.editIssue(issue, { title: body.title, body: oversized ? undefined : body.body }, world.bot);
  if (body.labels) {
    const wanted = names(body.labels);
    for (const name of [...names(issue.labels), ...wanted])
      issues.setLabel(issue, name, wanted.includes(name), world.bot);
  }
  if (body.state && isPull(issue)) await setPullState(issue, body.state, world.bot);
  else if (body.state) issues.setState(issue, body.state, world.bot, body.state_reason ?? undefined);
  return ok(issueShape(issue));
}

export const issueRoutes = [
  route("GET R/issues", "issues", (call) => {
    const { state = "open", labels } = call.query;
    const labelled = (issue: Issue) => labels?.split(",").every((name: string) => names(issue.labels).includes(name));
    const list = call.repo.issues.filter((issue) => ["all", issue.state].includes(state) && labelled(issue) !== false);
    return paged(call, list.reverse(), (issue) => issueShape(issue, call.accept));
  }),
  route("POST R/issues", "issues", ({ world, repo, body }) => {
    if (!repo.features.issues) throw new Refusal(410, "Issues are disabled for this repo");
    checkText("Issue", body);
    const fields = { title: `${body.title}`, body: body.body, labels: names(body.labels ?? []) };
    return created(issueShape(issues.openIssue(repo, fields, world.bot)));
  }),
  route("GET R/issues/{issue_number}", EITHER, (call) => ok(issueShape(issueOf(call), call.accept))),
  route("PATCH R/issues/{issue_number}", EITHER, updateIssue),

  route("GET R/issues/{issue_number}/comments", EITHER, (call) => {
    const issue = issueOf(call);
    const since = Date.parse(call.query.since) || 0;
    const comments = issue.comments.filter((comment) => Date.parse(comment.updatedAt) >= since);
    return paged(call, comments, (comment) => commentShape(issue, comment, call.accept));
  }),
  route("POST R/issues/{issue_number}/comments", EITHER, (call) => {
    const issue = issueOf(call);
    if (issue.locked) throw new Refusal(403, "Unable to create comment because issue is locked.");
    issues.checkComment("IssueComment", call.body.body);
    return created(commentShape(issue, issues.addComment(issue, call.body.body, call.world.bot)));
  }),
  route("GET R/issues/comments/{comment_id}", EITHER, (call) => {
    const { issue, comment } = commentOf(call);
    return ok(commentShape(issue, comment, call.accept));
  }),
  route("PATCH R/issues/comments/{comment_id}", EITHER, (call) => {
    const { issue, comment } = commentOf(call);
    issues.checkComment("IssueComment", call.body.body);
    issues.editComment(issue, comment, call.body.body, call.world.bot);
    return ok(commentShape(issue, comment));
  }),
  route("DELETE R/issues/comments/{comment_id}", EITHER, (call) => {
    const { issue, comment } = commentOf(call);
    issues.deleteComment(issue, comment, call.world.bot);
    return { status: 204 };
  }),

  route("POST R/issues/{issue_number}/reactions", EITHER, (call) => addReaction(call, issueOf(call))),
  route("POST R/issues/comments/{comment_id}/reactions", EITHER, (call) => addReaction(call, commentOf(call).comment)),

  route("GET R/issues/{issue_number}/sub_issues", "issues", (call) => related(call, "subIssues")),
  route("POST R/issues/{issue_number}/sub_issues", "issues", (call) => {
    issues.addSubIssue(issueOf(call), byId(call, call.body.sub_issue_id));
    return created(issueShape(issueOf(call)));
  }),
  route("GET R/issues/{issue_number}/dependencies/blocked_by", "issues", (call) => related(call, "blockers")),
  route("POST R/issues/{issue_number}/dependencies/blocked_by", "issues", (call) => {
    issues.addBlocker(issueOf(call), byId(call, call.body.issue_id));
    return created(issueShape(issueOf(call)));
  }),

  route("GET R/labels", EITHER, (call) => paged(call, call.repo.labels, (label) => labelShape(call.repo, label))),
  route("GET R/labels/{name}", EITHER, ({ repo, params }) =>
    ok(labelShape(repo, found(issues.findLabel(repo, params.name)))),
  ),
  route("POST R/labels", EITHER, ({ repo, body: { name, color = "ededed", description = "" } }) => {
    if (issues.findLabel(repo, name)) throw invalid("Label", { field: "name", code: "already_exists" });
    const bad = { name: name.length > 50, color: !/^[0-9a-f]{6}$/i.test(color), description: description.length > 100 };
    const [field] = Object.entries(bad).find(([, wrong]) => wrong) ?? [];
    if (field) throw invalid("Label", { field, code: "invalid" }).breach();
    return created(labelShape(repo, issues.ensureLabel(repo, name, color, description)));
  }),
  route("POST R/issues/{issue_number}/labels", EITHER, (call) => {
    for (const name of names(call.body.labels ?? call.body)) issues.setLabel(issueOf(call), name, true, call.world.bot);
    return labelsOf(issueOf(call));
  }),
  route("DELETE R/issues/{issue_number}/labels/{name}", EITHER, (call) => {
    const issue = issueOf(call);
    issues.setLabel(
      issue,
      found(issue.labels.find(({ name }) => name === call.params.name)).name,
      false,
      call.world.bot,
    );
    return labelsOf(issue);
  }),
];
