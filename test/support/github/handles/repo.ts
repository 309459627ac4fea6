import { randomUUID } from "node:crypto";
import { readCommit } from "../git/objects.js";
import { userShape } from "../shapes/accounts.js";
import { suiteShape } from "../shapes/checks.js";
import { simpleCommit } from "../shapes/commits.js";
import { announceCheck, applyFields, latestRuns, newCheckRun } from "../state/checks.js";
import { openIssue } from "../state/issues.js";
import { type CheckRun, fullName, type Installation, isPull, pullsOf, type Repo, type Role } from "../state/model.js";
import { openPull } from "../state/pulls.js";
import { announceInstallation, forkRepo, newInstallation, reposOf } from "../state/repos.js";
import { IssueHandle } from "./issue.js";
import { PullHandle } from "./pull.js";
import { RepoGit } from "./repo-git.js";

interface NewPull {
  head: string;
  base?: string;
  title?: string;
  body?: string | null;
  by?: string;
  draft?: boolean;
  fork?: RepoHandle;
  maintainerCanModify?: boolean;
}

/** What people do in a repository, and what they see there. Reads are live. */
export class RepoHandle extends RepoGit {
  readonly id: number;
  readonly #repo: Repo;

  constructor(repo: Repo) {
    super(repo);
    this.#repo = repo;
    this.id = repo.id;
  }

  get owner() {
    return this.#repo.owner;
  }
  get name() {
    return this.#repo.name;
  }
  get fullName() {
    return fullName(this.#repo);
  }
  get installation() {
    if (!this.#repo.installation) throw new Error(`The App is not installed on ${this.fullName}`);
    return this.#repo.installation;
  }
  /** Switches that a test may flip at any time. */
  get features() {
    return this.#repo.features;
  }

  openIssue({ by = "maintainer", ...fields }: { title: string; body?: string | null; by?: string; labels?: string[] }) {
    return new IssueHandle(openIssue(this.#repo, fields, by));
  }

  async openPull({ fork, by = fork?.owner ?? "maintainer", ...fields }: NewPull) {
    const { base = this.defaultBranch, title = `Merge ${fields.head}` } = fields;
    const headRepo = fork ? fork.#repo : this.#repo;
    return new PullHandle(await openPull(this.#repo, { ...fields, headRepo, base, title }, by));
  }

  issues() {
    return this.#repo.issues.filter((issue) => !isPull(issue)).map((issue) => new IssueHandle(issue));
  }

  /** Open and closed, oldest first. */
  pulls() {
    return pullsOf(this.#repo).map((pull) => new PullHandle(pull));
  }

  labels() {
    return [...this.#repo.labels];
  }

  async fork(by = "stranger", { organization = false } = {}) {
    return new RepoHandle(
      await forkRepo(this.#repo, this.#repo.world.user(by, organization ? "Organization" : "User").login),
    );
  }

  setRole(login: string, role: Role | null) {
    this.#repo.world.user(login);
    if (role) this.#repo.roles.set(login.toLowerCase(), role);
    else this.#repo.roles.delete(login.toLowerCase());
  }

  /** The newest run of each name on a commit or branch, or on every commit. `all` adds the superseded ones. */
  checks(ref?: string, { all = false } = {}) {
    const runs = this.#repo.checks.filter((run) => !ref || run.head_sha === (this.head(ref) ?? ref));
    return all ? runs : latestRuns(runs);
  }

  check(ref: string, name: string) {
    return this.checks(ref).find((run) => run.name === name);
  }

  press(run: CheckRun, identifier: string, by = "maintainer") {
    if (run.status !== "completed" || !run.actions.some((action) => action.identifier === identifier)) {
      throw new Error(`"${run.name}" shows no ${identifier} button`);
    }
    announceCheck(this.#repo, run, "requested_action", by, { requested_action: { identifier } });
  }

  rerun(run: CheckRun, by = "maintainer") {
    announceCheck(this.#repo, run, "rerequested", by);
  }

  async rerunAll(sha: string, by = "maintainer") {
    const repo = this.#repo;
    const suite = suiteShape(repo, sha);
    const check_suite = {
      ...suite,
      latest_check_runs_count: this.checks(sha).length,
      check_runs_url: `${suite.url}/check-runs`,
      head_commit: simpleCommit(await readCommit(repo, sha)),
    };
    repo.world.webhooks.send("check_suite", { action: "rerequested", check_suite }, by, repo);
  }

  /** A failed Actions job, with its check run. A null log has expired. */
  addFailedJob({ sha, name, log }: { sha: string; name: string; log: string | null }) {
    const repo = this.#repo;
    const run = newCheckRun(repo, name, sha, "github-actions");
    applyFields(repo, run, { conclusion: "failure" });
    const runId = repo.jobs.find((job) => job.sha === sha)?.runId ?? repo.world.nextId();
    repo.jobs.push({ id: run.id, runId, sha, name, log });
    return run;
  }

  /** Returns the link to put in a body. In a private repository only the signed link in `body_html` works. */
  attachImage(bytes: Uint8Array, type = "image/png") {
    const { world } = this.#repo;
    const uuid = randomUUID();
    world.attachments.set(uuid, { bytes, type, private: this.#repo.private });
    return `${world.url}/user-attachments/assets/${uuid}`;
  }

  rename(name: string) {
    const changes = { repository: { name: { from: this.name } } };
    this.#move({ name });
    this.#announce("renamed", { changes });
  }

  /** The new owner has an installation of its own; the old one's tokens no longer reach the repository. */
  transfer(owner: string) {
    const { world } = this.#repo;
    const changes = { owner: { from: { user: userShape(world, this.owner) } } };
    this.#move({ owner: world.user(owner, "Organization").login, installation: newInstallation(world, owner) });
    this.#announce("transferred", { changes });
  }

  archive() {
    this.#repo.archived = true;
    this.#announce("archived");
  }

  unarchive() {
    this.#repo.archived = false;
    this.#announce("unarchived");
  }

  delete() {
    this.#announce("deleted");
    this.#repo.deleted = true;
  }

  install(shared?: Installation) {
    const repo = this.#repo;
    repo.installation = shared ?? newInstallation(repo.world, repo.owner);
    announceInstallation(repo.world, repo.installation, shared ? "added" : "created", [repo]);
  }

  /** Removes the whole installation when this was its last repository. */
  uninstall() {
    const { installation } = this;
    const repo = this.#repo;
    repo.installation = undefined;
    installation.removed = reposOf(repo.world, installation).length === 0;
    announceInstallation(repo.world, installation, installation.removed ? "deleted" : "removed", [repo]);
  }

  #move(to: Partial<Repo>) {
    this.#repo.formerNames.push(this.fullName.toLowerCase());
    Object.assign(this.#repo, to);
  }

  #announce(action: string, extra = {}) {
    this.#repo.world.webhooks.send("repository", { action, ...extra }, "admin", this.#repo);
  }
}
