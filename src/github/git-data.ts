// Commits and branches through the Git Data API.
import { isUtf8 } from "node:buffer";
import type { Repo } from "../../schemas/request.js";
import { at, type Octokit } from "./app.js";
import { isRefusal, orMissing } from "./errors.js";

export interface TreeEntry {
  path: string;
  mode: string;
  /** Null deletes the path. */
  object: { id: string; read: () => Promise<Buffer> } | null;
}

interface Draft {
  /** The tree that was reviewed. */
  tree: string;
  baseTree: string;
  entries: TreeEntry[];
  parents: string[];
  message: string;
}

type Refused = { kind: "refused"; cause: string };
type Mode = "100644" | "100755" | "160000" | "120000";

const GITLINK = "160000";
/** Small text files travel inside the tree's request, which saves a write for each. */
const MAX_INLINE_BYTES = 64 * 1024;

/** Evidence follows the tree, so the commit must come back verified and with the very tree that was reviewed. */
export async function createSignedCommit(
  client: Octokit,
  repo: Repo,
  draft: Draft,
): Promise<{ kind: "signed"; sha: string } | Refused> {
  const { parents, message, baseTree } = draft;
  return refusable(async () => {
    const entries = [];
    for (const entry of draft.entries) entries.push(await upload(client, repo, entry));
    const tree =
      entries.length === 0
        ? baseTree
        : (await client.rest.git.createTree({ ...at(repo), base_tree: baseTree, tree: entries })).data.sha;
    if (tree !== draft.tree)
      return { kind: "refused", cause: "it could not rebuild the reviewed tree in order to sign it." };
    const { data } = await client.rest.git.createCommit({ ...at(repo), tree, parents, message });
    if (data.verification.verified && data.tree.sha === tree) return { kind: "signed", sha: data.sha };
    return {
      kind: "refused",
      cause: `the branch needs signed commits, and it did not sign (${data.verification.reason}).`,
    };
  });
}

/** Fast-forwards a branch that is still at `expected`. */
export async function moveBranch(
  client: Octokit,
  repo: Repo,
  branch: string,
  expected: string | null,
  sha: string,
): Promise<{ kind: "pushed" } | { kind: "moved"; head: string | null } | Refused> {
  const ref = `heads/${branch}`;
  const head = (await orMissing(client.rest.git.getRef({ ...at(repo), ref })))?.data.object.sha ?? null;
  if (head === sha) return { kind: "pushed" };
  if (head !== expected) return { kind: "moved", head };
  return refusable(async () => {
    if (head === null) await client.rest.git.createRef({ ...at(repo), ref: `refs/${ref}`, sha });
    else await client.rest.git.updateRef({ ...at(repo), ref, sha, force: false });
    return { kind: "pushed" };
  });
}

async function upload(
  client: Octokit,
  repo: Repo,
  { path, mode, object }: TreeEntry,
): Promise<{ path: string; mode: Mode; type: "blob" | "commit"; sha?: string | null; content?: string }> {
  const entry = { path, mode: mode as Mode, type: mode === GITLINK ? ("commit" as const) : ("blob" as const) };
  if (object === null || mode === GITLINK) return { ...entry, sha: object?.id ?? null };
  const bytes = await object.read();
  if (bytes.length > 0 && bytes.length <= MAX_INLINE_BYTES && isUtf8(bytes) && !bytes.includes(0)) {
    return { ...entry, content: bytes.toString() };
  }
  const { data } = await client.rest.git.createBlob({
    ...at(repo),
    content: bytes.toString("base64"),
    encoding: "base64",
  });
  return { ...entry, sha: data.sha };
}

async function refusable<const T>(write: () => Promise<T>): Promise<T | Refused> {
  try {
    return await write();
  } catch (error) {
    if (isRefusal(error)) return { kind: "refused", cause: error.message };
    throw error;
  }
}
