import type { ChangedFile } from "../git/diff.js";
import type { Commit } from "../git/objects.js";
import { nodeId, type Repo } from "../state/model.js";
import { apiUrl, encodePath, userShape, webUrl } from "./accounts.js";

const pointer = (repo: Repo, sha: string) => ({
  sha,
  url: `${apiUrl(repo)}/commits/${sha}`,
  html_url: `${webUrl(repo)}/commit/${sha}`,
});

export function gitCommitShape(repo: Repo, commit: Commit) {
  const verified = repo.world.signedCommits.has(commit.sha);
  return {
    ...commit,
    ...pointer(repo, commit.sha),
    node_id: nodeId("C", commit.sha),
    tree: { sha: commit.tree, url: `${apiUrl(repo)}/git/trees/${commit.tree}` },
    parents: commit.parents.map((sha) => pointer(repo, sha)),
    verification: {
      verified,
      reason: verified ? "valid" : "unsigned",
      signature: null,
      payload: null,
      verified_at: verified ? commit.committer.date : null,
    },
  };
}

export function commitShape(repo: Repo, commit: Commit) {
  const { sha, node_id, html_url, parents, ...inner } = gitCommitShape(repo, commit);
  const account = ({ email }: Commit["author"]) => {
    const [, id, login] = email.match(/^(\d+)\+(.+)@users\.noreply\./) ?? [];
    return login && repo.world.users.get(login.toLowerCase())?.id === Number(id) ? userShape(repo.world, login) : null;
  };
  return {
    sha,
    node_id,
    url: inner.url,
    html_url,
    comments_url: `${inner.url}/comments`,
    commit: { ...inner, comment_count: 0 },
    author: account(commit.author),
    committer: account(commit.committer),
    parents,
  };
}

export const simpleCommit = ({ sha, tree, message, author, committer }: Commit) => ({
  id: sha,
  tree_id: tree,
  message,
  timestamp: committer.date,
  author: { name: author.name, email: author.email },
  committer: { name: committer.name, email: committer.email },
});

export const fileShape = (repo: Repo, sha: string, file: ChangedFile) => ({
  ...file,
  blob_url: `${webUrl(repo)}/blob/${sha}/${encodePath(file.filename)}`,
  raw_url: `${webUrl(repo)}/raw/${sha}/${encodePath(file.filename)}`,
  contents_url: `${apiUrl(repo)}/contents/${encodePath(file.filename)}?ref=${sha}`,
});
