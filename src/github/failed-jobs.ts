import type { Repo } from "../../schemas/request.js";
import { BoundedOutput } from "../sandbox/output.js";
import { at, type Octokit } from "./app.js";
import { isRefusal } from "./errors.js";

const MAX_JOBS = 10;

/** The logs of the Actions jobs that failed on a commit. */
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
      failed.push({ name, log: await readLog(client, repo, id) });
    }
  }
  return failed;
}

/** A log can be hundreds of megabytes, so only its start and its end are held, as of a check's output. */
async function readLog(client: Octokit, repo: Repo, job: number): Promise<string> {
  const asked = { ...at(repo), job_id: job, request: { parseSuccessResponseBody: false } };
  const answer = await client.rest.actions.downloadJobLogsForWorkflowRun(asked).catch((error: unknown) => {
    if (isRefusal(error)) return null;
    throw error;
  });
  if (!answer) return "GitHub no longer has this job's log.";
  const log = new BoundedOutput();
  try {
    for await (const chunk of (answer.data as AsyncIterable<Uint8Array> | null) ?? []) log.add(Buffer.from(chunk));
    return log.text();
  } catch {
    // One that outlasts the request's deadline would do so on every try.
    return `${log.text()}\n[The download broke off here.]`;
  }
}
