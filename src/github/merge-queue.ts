import type { Repo } from "../../schemas/request.js";
import { at, type Octokit } from "./app.js";

interface Entry {
  position: number;
  headCommit: { oid: string } | null;
  pullRequest: { number: number; headRefOid: string; headRefName: string } | null;
}

/** The pull requests that a merge group holds: its own, and all that are ahead of it. Empty if it is not queued. */
export async function queuedPulls(
  client: Octokit,
  repo: Repo,
  branch: string,
  groupHead: string,
): Promise<{ number: number; head: string; branch: string }[]> {
  // A queue builds at most a hundred groups at once.
  const { repository } = await client.graphql<{ repository: { mergeQueue: { entries: { nodes: Entry[] } } | null } }>(
    `query ($owner: String!, $repo: String!, $branch: String!) {
      repository(owner: $owner, name: $repo) {
        mergeQueue(branch: $branch) {
          entries(first: 100) { nodes { position headCommit { oid } pullRequest { number headRefOid headRefName } } }
        }
      }
    }`,
    { ...at(repo), branch },
  );
  const entries = (repository.mergeQueue?.entries.nodes ?? []).toSorted((a, b) => a.position - b.position);
  const group = entries.slice(0, entries.findIndex(({ headCommit }) => headCommit?.oid === groupHead) + 1);
  if (group.some(({ pullRequest }) => pullRequest === null)) return [];
  return group.flatMap(({ pullRequest: pull }) =>
    pull ? [{ number: pull.number, head: pull.headRefOid, branch: pull.headRefName }] : [],
  );
}
