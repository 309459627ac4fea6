import { type Call, ok, paged, redirect, route } from "../http/route.js";
import { apiUrl, LONG_AGO, links, repoShape, webUrl } from "../shapes/accounts.js";
import { branchAt, pullsAt } from "../shapes/checks.js";
import { type Job, nodeId, type Repo } from "../state/model.js";
import { found, Refusal } from "../state/refusal.js";

const FAILED = { status: "completed", conclusion: "failure" };
const jobOf = ({ repo, params }: Call) => found(repo.jobs.find(({ id }) => id === Number(params.job_id)));

function runShape(repo: Repo, { runId, sha }: Job) {
  const url = `${apiUrl(repo)}/actions/runs/${runId}`;
  return {
    id: runId,
    node_id: nodeId("WFR", runId),
    name: "CI",
    display_title: "CI",
    path: ".github/workflows/ci.yml",
    workflow_id: 1,
    run_number: runId,
    run_attempt: 1,
    event: "pull_request",
    ...FAILED,
    head_sha: sha,
    head_branch: branchAt(repo, sha),
    head_commit: null,
    url,
    html_url: `${webUrl(repo)}/actions/runs/${runId}`,
    ...links(url, "jobs logs check_suite cancel rerun artifacts workflow"),
    pull_requests: pullsAt(repo, sha),
    repository: repoShape(repo),
    head_repository: repoShape(repo),
    created_at: LONG_AGO,
    updated_at: LONG_AGO,
  };
}

const jobShape = (repo: Repo, { id, runId, sha, name }: Job) => ({
  id,
  node_id: nodeId("CR", id),
  run_id: runId,
  name,
  workflow_name: "CI",
  ...FAILED,
  head_sha: sha,
  head_branch: branchAt(repo, sha),
  url: `${apiUrl(repo)}/actions/jobs/${id}`,
  run_url: `${apiUrl(repo)}/actions/runs/${runId}`,
  html_url: `${webUrl(repo)}/actions/runs/${runId}/job/${id}`,
  check_run_url: `${apiUrl(repo)}/check-runs/${id}`,
  steps: [{ number: 1, name, ...FAILED }],
  labels: [],
  runner_id: null,
  runner_name: null,
  runner_group_id: null,
  runner_group_name: null,
  created_at: LONG_AGO,
  started_at: LONG_AGO,
  completed_at: LONG_AGO,
});

export const actionRoutes = [
  route("GET R/actions/runs", "actions", (call) => {
    const { head_sha, status = "completed" } = call.query;
    const jobs = call.repo.jobs.filter(
      (job) => (head_sha ?? job.sha) === job.sha && Object.values(FAILED).includes(status),
    );
    const runs = [...new Map(jobs.map((job) => [job.runId, job])).values()].reverse();
    return paged(call, runs, (job) => runShape(call.repo, job), "workflow_runs");
  }),
  route("GET R/actions/runs/{run_id}/jobs", "actions", (call) => {
    const jobs = call.repo.jobs.filter(({ runId }) => runId === Number(call.params.run_id));
    found(jobs[0]);
    return paged(call, jobs, (job) => jobShape(call.repo, job), "jobs");
  }),
  route("GET R/actions/jobs/{job_id}", "actions", (call) => ok(jobShape(call.repo, jobOf(call)))),
  route("GET R/actions/jobs/{job_id}/logs", "actions", (call) => {
    const { id, log } = jobOf(call);
    if (log === null) throw new Refusal(410, "The logs for this run have expired and are no longer available.");
    const stamped = log.replace(/^(?=.)/gm, `${LONG_AGO.replace("Z", ".0000000Z")} `);
    return redirect(call.world.signLink(`logs/${id}.txt`, Buffer.from(`\uFEFF${stamped}`), "text/plain", 60_000));
  }),
];
