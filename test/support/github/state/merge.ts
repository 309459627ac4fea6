import { mergeTree, readCommit, readLog } from "../git/objects.js";
import { moveRef, withRefs, writeRef } from "../git/refs.js";
import { commitTree } from "../git/write.js";
import { simpleCommit } from "../shapes/commits.js";
import { setState } from "./issues.js";
import { fullName, isPull, NO_COMMIT, type Pull, type QueueEntry, tipOf } from "./model.js";

const CLOSING = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+([\w.-]+\/[\w.-]+)?#(\d+)/gi;

async function mergeCommit(pull: Pull, onto: string, by: string) {
  const tree = await mergeTree(pull.repo, onto, pull.head.sha);
  if (!tree) throw new Error(`Pull request ${pull.number} has conflicts`);
  const message = `Merge pull request #${pull.number} from ${pull.head.repo.owner}/${pull.head.ref}`;
  return commitTree(pull.repo, by, { tree, parents: [onto, pull.head.sha], message });
}

export function merge(pull: Pull, by: string) {
  const { repo } = pull;
  return withRefs(repo, async () => {
    if (pull.state !== "open" || pull.draft) throw new Error(`Pull request ${pull.number} is closed or a draft`);
    const onto = tipOf(repo, pull.base.ref)!;
    const queued = repo.queue.find((entry) => entry.pull === pull && entry.baseSha === onto);
    const sha = queued?.sha ?? (await mergeCommit(pull, onto, by));
    const commits = await readLog(repo, `${onto}..${pull.head.sha}`);
    await moveRef(repo, `refs/heads/${pull.base.ref}`, sha, by);
    await dequeue(pull, "merged", by);
    pull.merged = { by, sha };
    setState(pull, "closed", by);
    if (pull.base.ref === repo.defaultBranch) closeNamed(pull, [pull.body, ...commits.map((c) => c.message)], by);
    return sha;
  });
}

function closeNamed({ repo }: Pull, texts: (string | null)[], by: string) {
  const prose = texts.map((text) => text?.replace(/(`+)[^`][\s\S]*?\1/g, "code")).join("\n.\n");
  for (const [, name = fullName(repo), number] of prose.matchAll(CLOSING)) {
    const issue = repo.world.findRepo(name)?.issues[Number(number) - 1];
    if (issue && !isPull(issue)) setState(issue, "closed", by);
  }
}

/** Stacks the pull request on those already queued for its base. */
export function enqueue(pull: Pull, by: string) {
  const { repo, base } = pull;
  return withRefs(repo, async () => {
    const baseSha = repo.queue.findLast((entry) => entry.pull.base.ref === base.ref)?.sha ?? tipOf(repo, base.ref)!;
    const ref = `refs/heads/gh-readonly-queue/${base.ref}/pr-${pull.number}-${baseSha}`;
    const entry = { pull, baseSha, ref, sha: await mergeCommit(pull, baseSha, by) };
    await writeRef(repo, ref, entry.sha);
    repo.queue.push(entry);
    await announceGroup(entry, { action: "checks_requested" }, by);
    return { sha: entry.sha, baseSha, ref };
  });
}

export async function dequeue(pull: Pull, reason: "merged" | "dequeued", by: string) {
  const { repo } = pull;
  const entry = repo.queue.find((queued) => queued.pull === pull);
  if (!entry) return;
  repo.queue = repo.queue.filter((queued) => queued !== entry);
  await writeRef(repo, entry.ref, NO_COMMIT);
  await announceGroup(entry, { action: "destroyed", reason }, by);
}

async function announceGroup({ pull, sha, baseSha, ref }: QueueEntry, event: object, by: string) {
  const merge_group = {
    head_sha: sha,
    head_ref: ref,
    base_sha: baseSha,
    base_ref: `refs/heads/${pull.base.ref}`,
    head_commit: simpleCommit(await readCommit(pull.repo, sha)),
  };
  pull.repo.world.webhooks.send("merge_group", { ...event, merge_group }, by, pull.repo);
}
