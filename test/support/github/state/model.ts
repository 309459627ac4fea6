import type { World } from "./world.js";

/** A request body, reply or payload. Its shape is checked against GitHub's published schemas, not by types. */
export type Json = Record<string, any>;
export type Permissions = Record<string, string>;
export type Role = "admin" | "maintain" | "write" | "triage" | "read";

export interface Installation {
  id: number;
  owner: string;
  permissions: Permissions;
  createdAt: number;
  removed: boolean;
}

export interface Token {
  installation: Installation;
  permissions: Permissions;
  repositoryIds?: number[];
  expiresAt: number;
}

export interface Ruleset {
  /** Globs over branch names, `~ALL` or `~DEFAULT_BRANCH`. */
  branches: string[];
  rules: ("required_signatures" | "update" | "creation" | "deletion" | "pull_request" | "non_fast_forward")[];
}

export interface Repo {
  world: World;
  id: number;
  owner: string;
  name: string;
  formerNames: string[];
  dir: string;
  defaultBranch: string;
  private: boolean;
  archived: boolean;
  deleted: boolean;
  /** `staleWorkflowsRefused`: a new branch is refused for merely lagging the default branch on a workflow. */
  features: { issues: boolean; drafts: boolean; subIssues: boolean; staleWorkflowsRefused: boolean };
  parent?: Repo;
  installation?: Installation;
  roles: Map<string, Role>;
  /** Git's refs, mirrored so that reading one starts no process. */
  refs: Map<string, string>;
  /** Git LFS content, by oid. */
  lfs: Map<string, Uint8Array>;
  refLock: Promise<unknown>;
  activity: { id: number; ref: string; before: string; after: string; type: string; by: string; at: string }[];
  protectedBranches: Set<string>;
  rulesets: Ruleset[];
  labels: Label[];
  /** Issues and pull requests, which share one sequence of numbers. */
  issues: Issue[];
  checks: CheckRun[];
  suites: Map<string, number>;
  jobs: Job[];
  queue: QueueEntry[];
}

export interface Label {
  id: number;
  name: string;
  color: string;
  description: string | null;
}

export interface Reactable {
  reactions: string[];
  reactors: { id: number; content: string; by: string; at: string }[];
}

export interface Comment extends Reactable {
  id: number;
  body: string;
  by: string;
  edits: number;
  /** Every body that the comment has had, oldest first. */
  history: string[];
  editor?: string;
  createdAt: string;
  updatedAt: string;
}

export interface Issue extends Reactable {
  repo: Repo;
  id: number;
  number: number;
  title: string;
  body: string | null;
  by: string;
  state: "open" | "closed";
  stateReason: string | null;
  locked: boolean;
  labels: Label[];
  comments: Comment[];
  subIssues: Issue[];
  blockers: Issue[];
  lastEdit?: { by: string; at: string };
  createdAt: string;
  updatedAt: string;
  closedAt: string | null;
}

export interface Pull extends Issue {
  head: { repo: Repo; ref: string; sha: string };
  /** As on GitHub, `sha` is the base's tip when the pull request last changed, not its tip now. */
  base: { ref: string; sha: string };
  draft: boolean;
  maintainerCanModify: boolean;
  autoMergeBy?: string;
  merged?: { by: string; sha: string };
  mergeability?: { of: string; clean: boolean | null };
  stats: { commits: number; additions: number; deletions: number; changed_files: number };
  reviews: Review[];
  threads: Thread[];
}

export interface Review {
  id: number;
  by: string;
  body: string;
  state: string;
  commit: string;
  at: string;
}

export interface ReviewComment extends Comment {
  reviewId: number;
}

export interface Thread {
  id: string;
  path: string;
  line: number | null;
  startLine: number | null;
  side: string;
  commit: string;
  hunk: string;
  isResolved: boolean;
  isOutdated: boolean;
  comments: ReviewComment[];
}

export interface CheckRun {
  id: number;
  app: string;
  name: string;
  head_sha: string;
  status: string;
  conclusion: string | null;
  external_id: string;
  details_url: string;
  started_at: string;
  completed_at: string | null;
  output: { title: string | null; summary: string | null; text: string | null };
  annotations: Json[];
  actions: { label: string; description: string; identifier: string }[];
}

export interface Job {
  id: number;
  runId: number;
  sha: string;
  name: string;
  /** Null once the log has expired. */
  log: string | null;
}

export interface QueueEntry {
  pull: Pull;
  sha: string;
  baseSha: string;
  ref: string;
}

export const NO_COMMIT = "0".repeat(40);
export const isPull = (issue: Issue): issue is Pull => "head" in issue;
export const pullsOf = (repo: Repo) => repo.issues.filter(isPull);
export const fullName = (repo: Repo) => `${repo.owner}/${repo.name}`;
export const tipOf = (repo: Repo, branch: string) => repo.refs.get(`refs/heads/${branch}`);
export const nodeId = (kind: string, id: number | string) => `${kind}_${Buffer.from(`${id}`).toString("base64url")}`;
