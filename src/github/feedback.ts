// What `/camus fix` is about: unresolved review threads and failed CI jobs.
import type { Sender } from "../../schemas/notice.js";
import type { Repo, ReviewThread } from "../../schemas/request.js";
import { at, type Octokit } from "./app.js";
import { isRefusal } from "./errors.js";

const MAX_JOBS = 10;

export interface Discussion extends Omit<ReviewThread, "remarks"> {
  resolved: boolean;
  said: { author: Sender; body: string }[];
}

interface ThreadFields {
  isResolved: boolean;
  path: string;
  line: number | null;
  startLine: number | null;
  comments: { nodes: { fullDatabaseId: string; body: string; author: { login: string; __typename: string } | null }[] };
}

interface Page {
  nodes: ThreadFields[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

export async function readDiscussions(
  client: Octokit,
  repo: Repo,
  number: number,
  after: string | null = null,
): Promise<Discussion[]> {
  const { repository } = await client.graphql<{ repository: { pullRequest: { reviewThreads: Page } } }>(
    `query ($owner: String!, $repo: String!, $number: Int!, $after: String) {
      repository(owner: $owner, name: $repo) {
        pullRequest(number: $number) {
          reviewThreads(first: 100, after: $after) {
            pageInfo { hasNextPage endCursor }
            nodes {
              isResolved path line startLine
              comments(first: 100) { nodes { fullDatabaseId body author { login __typename } } }
            }
          }
        }
      }
    }`,
    { ...at(repo), number, after },
  );
  const { nodes, pageInfo } = repository.pullRequest.reviewThreads;
  const page = nodes.map(({ isResolved, path, line, startLine, comments }) => ({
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
  return pageInfo.hasNextPage ? [...page, ...(await readDiscussions(client, repo, number, pageInfo.endCursor))] : page;
}

/** Whole logs of the Actions jobs that failed on a commit. */
export async function readFailedJobs(
  client: Octokit,
  repo: Repo,
  commit: string,
): Promise<{ name: string; log: string }[]> {
  const { actions } = client.rest;
  const runs = await client.paginate(actions.listWorkflowRunsForRepo, { ...at(repo), head_sha: commit, per_page: 100 });
  const failed: { name: string; log: string }[] = [];
  for (const run of runs.filter(({ conclusion }) => conclusion !== "success" && conclusion !== "skipped")) {
    const jobs = await client.paginate(actions.listJobsForWorkflowRun, { ...at(repo), run_id: run.id, per_page: 100 });
    for (const { id, name, conclusion } of jobs) {
      if ((conclusion !== "failure" && conclusion !== "timed_out") || failed.length === MAX_JOBS) continue;
      const log = await actions.downloadJobLogsForWorkflowRun({ ...at(repo), job_id: id }).catch((error: unknown) => {
        if (isRefusal(error)) return { data: "GitHub no longer has this job's log." };
        throw error;
      });
      failed.push({ name, log: String(log.data) });
    }
  }
  return failed;
}
