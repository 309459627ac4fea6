// The threads on a pull request's lines. Only GraphQL knows whether one is resolved.
import type { Sender } from "../../schemas/notice.js";
import type { Repo, ReviewThread } from "../../schemas/request.js";
import { at, type Octokit } from "./app.js";

export interface Discussion extends Omit<ReviewThread, "remarks"> {
  resolved: boolean;
  said: { author: Sender; body: string }[];
}

interface ThreadHead {
  id: string;
  isResolved: boolean;
  /** Of its first comment. */
  body: string;
  isOurs: boolean;
}

interface DiscussionNode {
  isResolved: boolean;
  path: string;
  line: number | null;
  startLine: number | null;
  comments: { nodes: { fullDatabaseId: string; body: string; author: { login: string; __typename: string } | null }[] };
}

interface HeadNode {
  id: string;
  isResolved: boolean;
  comments: { nodes: { body: string; viewerDidAuthor: boolean }[] };
}

export async function readDiscussions(client: Octokit, repo: Repo, pull: number): Promise<Discussion[]> {
  const fields = `isResolved path line startLine
    comments(first: 100) { nodes { fullDatabaseId body author { login __typename } } }`;
  const threads = await readThreads<DiscussionNode>(client, repo, pull, fields);
  return threads.map(({ isResolved, path, line, startLine, comments }) => ({
    commentId: comments.nodes[0]?.fullDatabaseId ?? "",
    resolved: isResolved,
    path,
    start: startLine,
    end: line,
    said: comments.nodes.map(({ author, body }) => ({
      author: { login: author?.login ?? "ghost", isBot: author?.__typename === "Bot" },
      body,
    })),
  }));
}

export async function threadHeads(client: Octokit, repo: Repo, pull: number): Promise<ThreadHead[]> {
  const fields = "id isResolved comments(first: 1) { nodes { body viewerDidAuthor } }";
  const threads = await readThreads<HeadNode>(client, repo, pull, fields);
  return threads.flatMap(({ id, isResolved, comments }) =>
    comments.nodes.map(({ body, viewerDidAuthor }) => ({ id, isResolved, body, isOurs: viewerDidAuthor })),
  );
}

export function setResolved(client: Octokit, id: string, isResolved: boolean): Promise<unknown> {
  const mutation = isResolved ? "resolveReviewThread" : "unresolveReviewThread";
  return client.graphql(`mutation ($id: ID!) { ${mutation}(input: { threadId: $id }) { thread { id } } }`, { id });
}

async function readThreads<Node>(client: Octokit, repo: Repo, pull: number, fields: string): Promise<Node[]> {
  type Data = { repository: { pullRequest: { reviewThreads: { nodes: Node[] } } } };
  const { repository } = await client.graphql.paginate<Data>(
    `query ($owner: String!, $repo: String!, $pull: Int!, $cursor: String) {
      repository(owner: $owner, name: $repo) {
        pullRequest(number: $pull) {
          reviewThreads(first: 100, after: $cursor) { pageInfo { hasNextPage endCursor } nodes { ${fields} } }
        }
      }
    }`,
    { ...at(repo), pull },
  );
  return repository.pullRequest.reviewThreads.nodes;
}
