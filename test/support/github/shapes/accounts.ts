import { fullName, type Installation, type Json, nodeId, type Repo } from "../state/model.js";
import type { World } from "../state/world.js";

export const LONG_AGO = "2024-01-01T00:00:00Z";
export const apiUrl = (repo: Repo) => `${repo.world.url}/repos/${fullName(repo)}`;
export const webUrl = (repo: Repo) => `${repo.world.url}/${fullName(repo)}`;
export const encodePath = (path: string) => path.split("/").map(encodeURIComponent).join("/");

/** `links(base, "a b")` gives `a_url` and `b_url`. */
export const links = (base: string, names: string) =>
  Object.fromEntries(names.split(" ").map((name) => [`${name}_url`, `${base}/${name}`]));

export function userShape(world: World, name: string) {
  const { id, login, type } = world.user(name);
  const url = `${world.url}/users/${encodeURIComponent(login)}`;
  return {
    login,
    id,
    node_id: nodeId("U", id),
    type,
    url,
    html_url: `${world.url}/${encodeURIComponent(login)}`,
    gravatar_id: "",
    site_admin: false,
    ...links(url, "avatar followers following gists starred subscriptions organizations repos events received_events"),
  };
}

/** The maintainer's membership is private, so this field hides their write access. */
export function association(repo: Repo, login: string) {
  if (login === repo.owner) return "OWNER";
  if (login === "maintainer") return "CONTRIBUTOR";
  return repo.roles.has(login.toLowerCase()) ? "MEMBER" : "NONE";
}

export function appShape(world: World, slug = world.app.slug) {
  const { app } = world;
  const own = slug === app.slug;
  const id = own ? app.id : 15_368;
  return {
    id,
    slug,
    node_id: nodeId("A", id),
    client_id: own ? app.clientId : slug,
    owner: userShape(world, app.owner),
    name: own ? app.name : slug,
    description: "",
    external_url: world.url,
    html_url: `${world.url}/apps/${slug}`,
    created_at: LONG_AGO,
    updated_at: LONG_AGO,
    permissions: app.permissions,
    events: app.events,
  };
}

export function installationShape(world: World, { id, owner, permissions, createdAt }: Installation) {
  // The REST schema wants an account to be a user and an enterprise at once.
  const account = { ...userShape(world, owner), name: owner, slug: owner, created_at: LONG_AGO, updated_at: LONG_AGO };
  return {
    id,
    account,
    app_id: world.app.id,
    app_slug: world.app.slug,
    target_id: account.id,
    target_type: account.type,
    repository_selection: "selected",
    access_tokens_url: `${world.url}/app/installations/${id}/access_tokens`,
    repositories_url: `${world.url}/installation/repositories`,
    html_url: `${world.url}/settings/installations/${id}`,
    permissions,
    events: world.app.events,
    single_file_name: null,
    created_at: new Date(createdAt).toISOString(),
    updated_at: LONG_AGO,
    suspended_by: null,
    suspended_at: null,
  };
}

export const repoSummary = (repo: Repo) => ({
  id: repo.id,
  node_id: nodeId("R", repo.id),
  name: repo.name,
  full_name: fullName(repo),
  private: repo.private,
});

const REPO_LINKS =
  "archive assignees blobs branches collaborators comments commits compare contents contributors deployments " +
  "downloads events forks git_commits git_refs git_tags hooks issue_comment issue_events issues keys labels " +
  "languages merges milestones notifications pulls releases stargazers statuses subscribers subscription tags teams trees";
const COUNTS = "forks forks_count open_issues open_issues_count size stargazers_count watchers watchers_count";

export function repoShape(repo: Repo): Json {
  const web = webUrl(repo);
  return {
    ...repoSummary(repo),
    owner: userShape(repo.world, repo.owner),
    url: apiUrl(repo),
    html_url: web,
    clone_url: `${web}.git`,
    git_url: `${web}.git`,
    ssh_url: `git@localhost:${fullName(repo)}.git`,
    svn_url: web,
    ...links(apiUrl(repo), REPO_LINKS),
    ...Object.fromEntries(COUNTS.split(" ").map((name) => [name, 0])),
    default_branch: repo.defaultBranch,
    visibility: repo.private ? "private" : "public",
    fork: !!repo.parent,
    archived: repo.archived,
    disabled: false,
    is_template: false,
    has_issues: repo.features.issues,
    has_projects: false,
    has_wiki: false,
    has_pages: false,
    has_downloads: false,
    has_discussions: false,
    topics: [],
    description: null,
    homepage: null,
    language: null,
    license: null,
    mirror_url: null,
    created_at: LONG_AGO,
    updated_at: LONG_AGO,
    pushed_at: repo.activity.at(-1)?.at ?? LONG_AGO,
  };
}
