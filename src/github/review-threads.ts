import type { Octokit } from "./app.js";

export interface ThreadHead {
  id: string;
  isResolved: boolean;
  /** Of its first comment. */
  body: string;
  isOurs: boolean;
}

interface Page {
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
  nodes: { id: string; isResolved: boolean; comments: { nodes: { body: string; viewerDidAuthor: boolean }[] } }[];
}

const THREADS = `query ($owner: String!, $repo: String!, $pull: Int!, $after: String) {
  repository(owner: $owner, name: $repo) {
    pullRequest(number: $pull) {
      reviewThreads(first: 100, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes { id isResolved comments(first: 1) { nodes { body viewerDidAuthor } } }
      }
    }
  }
}`;

export async function threadHeads(
  client: Octokit,
  where: { owner: string; repo: string; pull: number },
): Promise<ThreadHead[]> {
  const heads: ThreadHead[] = [];
  for (let after: string | null = null; ; ) {
    const data: { repository: { pullRequest: { reviewThreads: Page } } } = await client.graphql(THREADS, {
      ...where,
      after,
    });
    const { nodes, pageInfo } = data.repository.pullRequest.reviewThreads;
    for (const { id, isResolved, comments } of nodes) {
      const [first] = comments.nodes;
      if (first) heads.push({ id, isResolved, body: first.body, isOurs: first.viewerDidAuthor });
    }
    if (!pageInfo.hasNextPage) return heads;
    after = pageInfo.endCursor;
  }
}

export function setResolved(client: Octokit, id: string, isResolved: boolean): Promise<unknown> {
  const mutation = isResolved ? "resolveReviewThread" : "unresolveReviewThread";
  return client.graphql(`mutation ($id: ID!) { ${mutation}(input: { threadId: $id }) { thread { id } } }`, { id });
}
