import { mkdir, symlink, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { listRefs, writeRef } from "../git/refs.js";
import { git, runGit } from "../git/run.js";
import { commitFiles, type Files } from "../git/write.js";
import { installationShape, repoSummary } from "../shapes/accounts.js";
import type { Installation, Repo, Role } from "./model.js";
import type { World } from "./world.js";

export interface RepoOptions {
  name?: string;
  owner?: string;
  files?: Files;
  /** A local repository. Its HEAD becomes the default branch, and `files` are committed on top. */
  from?: string;
  defaultBranch?: string;
  private?: boolean;
  /** Another repository's `.installation`, to share it. `null` leaves the App uninstalled. */
  installation?: Installation | null;
  features?: Partial<Repo["features"]>;
}

const ROLES: [string, Role][] = [
  ["admin", "admin"],
  ["maintainer", "write"],
  ["triager", "triage"],
];

export async function createRepo(world: World, options: RepoOptions) {
  const repo = await initRepo(world, options);
  const ref = `refs/heads/${repo.defaultBranch}`;
  if (options.from) {
    const upload = "--upload-pack=git -c safe.directory='*' upload-pack";
    await git(repo, ["fetch", "--quiet", "--update-shallow", upload, resolve(options.from), `HEAD:${ref}`]);
    repo.refs = await listRefs(repo);
  }
  if (Object.keys(options.files ?? {}).length > 0) {
    const commit = { parent: repo.refs.get(ref), by: "maintainer", message: "Start the project" };
    await writeRef(repo, ref, await commitFiles(repo, options.files!, commit));
  }
  if (options.installation !== null) repo.installation = options.installation ?? newInstallation(world, repo.owner);
  return repo;
}

export async function forkRepo(parent: Repo, owner: string) {
  const { name, defaultBranch } = parent;
  const fork = await initRepo(parent.world, { name, owner, defaultBranch, private: parent.private }, parent);
  fork.roles = new Map([[owner.toLowerCase(), "admin"]]);
  for (const [ref, sha] of parent.refs) if (ref.startsWith("refs/heads/")) await writeRef(fork, ref, sha);
  return fork;
}

export function newInstallation(world: World, owner: string): Installation {
  const permissions = { ...world.app.permissions };
  const installation = { id: world.nextId(), owner, permissions, createdAt: world.now(), removed: false };
  world.installations.push(installation);
  return installation;
}

export const reposOf = (world: World, installation: Installation) =>
  world.repos.filter((repo) => repo.installation === installation && !repo.deleted);

/** Tells the App that it gained or lost these repositories, or the whole installation. */
export function announceInstallation(world: World, installation: Installation, action: string, repos: Repo[]) {
  const payload = { action, installation: installationShape(world, installation) };
  const list = repos.map(repoSummary);
  if (action === "created" || action === "deleted") {
    world.webhooks.send("installation", { ...payload, repositories: list }, "admin");
    return;
  }
  const lists = { repositories_added: [], repositories_removed: [], [`repositories_${action}`]: list };
  const selection = { repository_selection: "selected", requester: null };
  world.webhooks.send("installation_repositories", { ...payload, ...lists, ...selection }, "admin");
}

async function initRepo(world: World, options: RepoOptions, parent?: Repo) {
  const id = world.nextId();
  const repo: Repo = {
    world,
    id,
    parent,
    owner: world.user(options.owner ?? options.installation?.owner ?? "acme").login,
    name: options.name ?? `project-${id}`,
    formerNames: [],
    dir: join(world.dir, `${id}.git`),
    defaultBranch: options.defaultBranch ?? "main",
    private: options.private ?? false,
    archived: false,
    deleted: false,
    features: { issues: true, drafts: true, subIssues: true, staleWorkflowsRefused: false, ...options.features },
    roles: new Map(ROLES),
    refs: new Map(),
    lfs: new Map(),
    refLock: Promise.resolve(),
    activity: [],
    protectedBranches: new Set(),
    rulesets: [],
    labels: [],
    issues: [],
    checks: [],
    suites: new Map(),
    jobs: [],
    queue: [],
  };
  if (world.findRepo(`${repo.owner}/${repo.name}`)) throw new Error(`${repo.owner}/${repo.name} already exists`);
  world.repos.push(repo);
  await mkdir(repo.dir);
  // As on GitHub, a fork shares its parent's objects.
  if (parent) await symlink(join(parent.dir, "objects"), join(repo.dir, "objects"));
  await runGit(repo.dir, ["init", "--quiet", "--bare", "--template=", `--initial-branch=${repo.defaultBranch}`]);
  await writeFile(join(repo.dir, "config"), config(world));
  return repo;
}

const config = (world: World) => `[core]
bare = true
fsync = none
hooksPath = ${JSON.stringify(world.dir)}
[gc]
auto = 0
[receive]
autogc = false
[uploadpack]
allowAnySHA1InWant = true
allowFilter = true
`;
