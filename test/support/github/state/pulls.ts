import { changedFiles, diffStats } from "../git/diff.js";
import { mergeBase, mergeTree } from "../git/objects.js";
import { writeRef } from "../git/refs.js";
import { announce, newIssue, setState } from "./issues.js";
import { dequeue } from "./merge.js";
import { type Pull, pullsOf, type Repo, tipOf } from "./model.js";
import { invalid } from "./refusal.js";

interface NewPull {
  headRepo: Repo;
  head: string;
  base: string;
  title: string;
  body?: string | null;
  draft?: boolean;
  maintainerCanModify?: boolean;
}

const refuse = (message: string) => invalid("PullRequest", { message });

export async function openPull(repo: Repo, fields: NewPull, by: string) {
  const { headRepo, head, base, draft = false } = fields;
  const [sha, baseSha] = [tipOf(headRepo, head), tipOf(repo, base)];
  if (!sha) throw invalid("PullRequest", { field: "head", code: "invalid" });
  if (!baseSha) throw invalid("PullRequest", { field: "base", code: "invalid" });
  if (draft && !repo.features.drafts) throw refuse("Draft pull requests are not supported in this repository.");
  const [stats, common] = await Promise.all([diffStats(repo, baseSha, sha), mergeBase(repo, baseSha, sha)]);
  const same = (pull: Pull) => pull.head.repo === headRepo && pull.head.ref === head && pull.base.ref === base;
  if (pullsOf(repo).some((pull) => pull.state === "open" && same(pull))) {
    throw refuse(`A pull request already exists for ${headRepo.owner}:${head}.`);
  }
  if (!common) throw refuse(`The ${head} branch has no history in common with ${base}`);
  if (stats.commits === 0) throw refuse(`No commits between ${base} and ${head}`);
  const userFork = headRepo !== repo && repo.world.user(headRepo.owner).type === "User";
  const pull: Pull = {
    ...newIssue(repo, fields, by),
    head: { repo: headRepo, ref: head, sha },
    base: { ref: base, sha: baseSha },
    draft,
    maintainerCanModify: userFork && (fields.maintainerCanModify ?? true),
    stats,
    reviews: [],
    threads: [],
  };
  repo.issues.push(pull);
  await writeRef(repo, `refs/pull/${pull.number}/head`, sha);
  announce(pull, "opened", by);
  return pull;
}

async function refresh(pull: Pull) {
  const { repo, head, base } = pull;
  const sha = tipOf(head.repo, head.ref) ?? head.sha;
  const baseSha = tipOf(repo, base.ref) ?? base.sha;
  const [stats] = await Promise.all([
    diffStats(repo, baseSha, sha),
    writeRef(repo, `refs/pull/${pull.number}/head`, sha),
    markOutdated(pull, sha),
  ]);
  Object.assign(pull, { stats, head: { ...head, sha }, base: { ...base, sha: baseSha } });
}

/** Coarser than GitHub: any change to a thread's file outdates it. */
async function markOutdated(pull: Pull, sha: string) {
  for (const thread of pull.threads) {
    const files = await changedFiles(pull.repo, thread.commit, sha);
    thread.isOutdated = files.some((file) => [file.filename, file.previous_filename].includes(thread.path));
  }
}

export async function followHead(pull: Pull, by: string) {
  const before = pull.head.sha;
  await refresh(pull);
  await dequeue(pull, "dequeued", by);
  announce(pull, "synchronize", by, { before, after: pull.head.sha });
}

export async function setBase(pull: Pull, ref: string, by: string) {
  if (!tipOf(pull.repo, ref)) throw invalid("PullRequest", { field: "base", code: "invalid" });
  if (ref === pull.base.ref) return;
  const changes = { base: { ref: { from: pull.base.ref }, sha: { from: pull.base.sha } } };
  pull.base = { ...pull.base, ref };
  await refresh(pull);
  announce(pull, "edited", by, { changes });
}

export async function setPullState(pull: Pull, state: Pull["state"], by: string) {
  if (state === pull.state) return;
  if (pull.merged) throw refuse("state cannot be changed. The pull request is merged.");
  await (state === "open" ? refresh(pull) : dequeue(pull, "dequeued", by));
  setState(pull, state, by);
}

export function setDraft(pull: Pull, draft: boolean, by: string) {
  if (pull.draft === draft) return;
  pull.draft = draft;
  announce(pull, draft ? "converted_to_draft" : "ready_for_review", by);
}

const tips = (pull: Pull) => [tipOf(pull.repo, pull.base.ref) ?? pull.base.sha, pull.head.sha] as const;

export function mergeable(pull: Pull) {
  return pull.mergeability?.of === tips(pull).join() ? pull.mergeability.clean : null;
}

/** As on GitHub, the first read starts the test merge and sees null. */
export function startTestMerge(pull: Pull) {
  if (pull.mergeability?.of === tips(pull).join()) return;
  const mergeability: Pull["mergeability"] = { of: tips(pull).join(), clean: null };
  pull.mergeability = mergeability;
  void mergeTree(pull.repo, ...tips(pull)).then((tree) => {
    mergeability.clean = tree !== undefined;
  });
}

export const pullFiles = (pull: Pull, commit = pull.head.sha) =>
  changedFiles(pull.repo, `${pull.base.sha}...${commit}`);
