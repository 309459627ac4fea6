import type { Repo } from "../../schemas/request.js";
import { at, type Octokit } from "./app.js";
import { isRefusal } from "./errors.js";

const MAX_JOBS = 10;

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
