import { changedFiles } from "../git/diff.js";
import { mergeBase, readCommit, readLog, resolveCommit } from "../git/objects.js";
import { rulesFor } from "../git/push-rules.js";
import { type Call, ok, paged, route } from "../http/route.js";
import { apiUrl, encodePath, links, repoShape, userShape, webUrl } from "../shapes/accounts.js";
import { commitShape, fileShape } from "../shapes/commits.js";
import { fullName, nodeId, type Repo, tipOf } from "../state/model.js";
import { found, Refusal } from "../state/refusal.js";

const PERMISSION = { admin: "admin", maintain: "write", write: "write", triage: "read", read: "read", none: "none" };
const EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";
const PULL_REQUEST_RULE = {
  dismiss_stale_reviews_on_push: false,
  require_code_owner_review: false,
  require_last_push_approval: false,
  required_approving_review_count: 1,
  required_review_thread_resolution: false,
};

export function requireCommits(repo: Repo) {
  if (repo.refs.size === 0) throw new Refusal(409, "Git Repository is empty.");
}

/** GitHub also calls a branch protected when any ruleset covers it. */
const isProtected = (repo: Repo, name: string) => repo.protectedBranches.has(name) || rulesFor(repo, name).length > 0;

function permissionOf({ world, repo, params }: Call) {
  const user = world.users.get(params.username.toLowerCase());
  if (!user || user.login === "Copilot") throw new Refusal(404, `${params.username} is not a user`);
  const role = repo.roles.get(user.login.toLowerCase()) ?? (repo.private || user.type === "Bot" ? "none" : "read");
  const role_name = role === "none" ? "" : role;
  return ok({ permission: PERMISSION[role], role_name, user: { ...userShape(world, user.login), role_name } });
}

async function getBranch({ repo, params: { branch } }: Call) {
  const sha = tipOf(repo, branch);
  if (!sha) throw new Refusal(404, "Branch not found");
  const self = `${apiUrl(repo)}/branches/${encodePath(branch)}`;
  return ok({
    name: branch,
    commit: commitShape(repo, await readCommit(repo, sha)),
    protected: isProtected(repo, branch),
    protection: { enabled: repo.protectedBranches.has(branch) },
    protection_url: `${self}/protection`,
    _links: { self, html: `${webUrl(repo)}/tree/${encodePath(branch)}` },
  });
}

async function getCommit({ repo, params, accept }: Call) {
  requireCommits(repo);
  const sha = await resolveCommit(repo, params.ref);
  if (!sha) throw new Refusal(422, `No commit found for SHA: ${params.ref}`);
  if (accept.includes(".sha"))
    return { status: 200, raw: sha, headers: { "content-type": "text/plain; charset=utf-8" } };
  const commit = await readCommit(repo, sha);
  const files = await changedFiles(repo, commit.parents[0] ?? EMPTY_TREE, sha);
  return ok({ ...commitShape(repo, commit), files: files.slice(0, 300).map((file) => fileShape(repo, sha, file)) });
}

async function compare(call: Call) {
  const { world, repo, params, query } = call;
  const resolve = async (side = "") => {
    const [name, owner] = side.split(":").reverse() as [string, string?];
    const fork = world.repos.find((other) => other.parent === repo && other.owner === owner);
    return found(await resolveCommit(fork ?? repo, name));
  };
  const [from, to] = params.basehead.split("...");
  const [base, head] = [await resolve(from), await resolve(to)];
  const common = await mergeBase(repo, base, head);
  if (!common) throw new Refusal(404, `No common ancestor between ${from} and ${to}.`);
  const [ahead, behind, files, baseCommit, commonCommit] = await Promise.all([
    readLog(repo, "--reverse", `${base}..${head}`),
    readLog(repo, `${head}..${base}`),
    changedFiles(repo, common, head),
    readCommit(repo, base),
    readCommit(repo, common),
  ]);
  const commits = ahead.map((commit) => commitShape(repo, commit));
  const url = `${apiUrl(repo)}/compare/${base}...${head}`;
  return ok({
    url,
    ...links(url, "html permalink diff patch"),
    base_commit: commitShape(repo, baseCommit),
    merge_base_commit: commitShape(repo, commonCommit),
    status: ahead.length > 0 ? (behind.length > 0 ? "diverged" : "ahead") : behind.length > 0 ? "behind" : "identical",
    ahead_by: ahead.length,
    behind_by: behind.length,
    total_commits: ahead.length,
    commits: query.page || query.per_page ? paged(call, commits, (commit) => commit).body : commits.slice(-250),
    files: files.slice(0, 300).map((file) => fileShape(repo, head, file)),
  });
}

function listActivity(call: Call) {
  const { world, repo, query } = call;
  const rows = repo.activity
    .filter(({ ref }) => !query.ref || [query.ref, `refs/heads/${query.ref}`].includes(ref))
    .filter(({ type, by }) => (query.activity_type ?? type) === type && (query.actor ?? by) === by);
  return paged(call, query.direction === "asc" ? rows : rows.reverse(), ({ type, by, at, ...row }) => ({
    ...row,
    node_id: nodeId("PSH", row.id),
    timestamp: at,
    activity_type: type,
    actor: userShape(world, by),
  }));
}

export const repoRoutes = [
  route("GET R", "metadata", ({ repo }) =>
    ok({ ...repoShape(repo), network_count: 0, subscribers_count: 0, parent: repo.parent && repoShape(repo.parent) }),
  ),
  route("GET R/collaborators/{username}/permission", "metadata", permissionOf),
  route("GET R/branches", "contents", (call) => {
    const branches = [...call.repo.refs].filter(([ref]) => ref.startsWith("refs/heads/")).sort();
    return paged(call, branches, ([ref, sha]) => {
      const name = ref.slice("refs/heads/".length);
      return {
        name,
        commit: { sha, url: `${apiUrl(call.repo)}/commits/${sha}` },
        protected: isProtected(call.repo, name),
      };
    });
  }),
  route("GET R/branches/{branch}", "contents", getBranch),
  route("GET R/rules/branches/{branch}", "metadata", (call) =>
    paged(call, rulesFor(call.repo, call.params.branch), ({ type, rulesetId }) => ({
      type,
      parameters: type === "pull_request" ? PULL_REQUEST_RULE : undefined,
      ruleset_source_type: "Repository",
      ruleset_source: fullName(call.repo),
      ruleset_id: rulesetId,
    })),
  ),
  route("GET R/commits", "contents", async (call) => {
    const { repo, query } = call;
    requireCommits(repo);
    const sha = found(await resolveCommit(repo, query.sha ?? "HEAD"));
    const commits = await readLog(repo, sha, "--", ...(query.path ? [query.path] : []));
    return paged(call, commits, (commit) => commitShape(repo, commit));
  }),
  route("GET R/commits/{ref}", "contents", getCommit),
  route("GET R/compare/{basehead}", "contents", compare),
  route("GET R/activity", "contents", listActivity),
];
