// Where signatures are required, GitHub makes each commit again, and signs it.
import type { Commit } from "../../schemas/events.js";
import { createSignedCommit, moveBranch, type TreeEntry } from "../github/git-data.js";
import { publishedHead, unpublished } from "../loop/standing.js";
import type { Mirror, PushResult } from "../workspace/mirror.js";
import { awaitTurnToWrite, type StepContext } from "./step.js";

export interface Delivered {
  result: PushResult;
  /** Each commit's id on GitHub. */
  remotes: Record<string, string>;
}

export async function pushSigned(context: StepContext, mirror: Mirror): Promise<Delivered> {
  const { run, github, store, lease } = context;
  const client = github.client(run.repo);
  const remotes: Record<string, string> = {};
  const remoteId = (sha: string): string => remotes[sha] ?? run.remotes[sha] ?? sha;

  for (const commit of unpublished(run, run.clear)) {
    // A second attempt must move the branch to the same commit as the first.
    let signed = (await store.files.get(run.id, `signed:${commit.sha}`))?.toString();
    if (!signed) {
      await awaitTurnToWrite(context);
      const draft = { ...commit, parents: commit.parents.map(remoteId), ...(await treeEdits(mirror, commit)) };
      const made = await createSignedCommit(client, run.repo, draft);
      if (made.kind === "refused") return { result: made, remotes };
      signed = made.sha;
      await store.files.put(run.id, `signed:${commit.sha}`, signed);
    }
    remotes[commit.sha] = signed;
  }
  await store.journal.check(lease);
  return { result: await moveBranch(client, run.repo, run.branch, publishedHead(run), remoteId(run.clear)), remotes };
}

async function treeEdits(
  mirror: Mirror,
  { sha, parents }: Commit,
): Promise<{ baseTree: string; entries: TreeEntry[] }> {
  const parent = parents[0] ?? sha;
  const entries = (await mirror.changes(parent, sha)).flatMap(({ path, oldPath, mode, oldMode, blob }): TreeEntry[] => [
    ...(oldMode && (mode === null || oldPath !== path) ? [{ path: oldPath, mode: oldMode, object: null }] : []),
    ...(mode && blob ? [{ path, mode, object: { id: blob, read: () => mirror.readBlob(blob) } }] : []),
  ]);
  return { baseTree: await mirror.treeOf(parent), entries };
}
