import { type CheckRun, nodeId, pullsOf, type Repo } from "../state/model.js";
import { apiUrl, appShape, LONG_AGO, webUrl } from "./accounts.js";
import { pullUrl } from "./pulls.js";

/** Pull requests from forks are never listed. */
export function pullsAt(repo: Repo, sha: string) {
  const home = { id: repo.id, url: apiUrl(repo), name: repo.name };
  return pullsOf(repo)
    .filter((pull) => pull.state === "open" && pull.head.repo === repo && pull.head.sha === sha)
    .map((pull) => ({
      id: pull.id,
      number: pull.number,
      url: pullUrl(pull),
      head: { ref: pull.head.ref, sha, repo: home },
      base: { ...pull.base, repo: home },
    }));
}

export function branchAt(repo: Repo, sha: string) {
  const [ref] = [...repo.refs].find(([name, tip]) => tip === sha && name.startsWith("refs/heads/")) ?? [];
  return ref?.slice("refs/heads/".length) ?? null;
}

export function suiteShape(repo: Repo, sha: string) {
  const id = repo.suites.get(sha)!;
  return {
    id,
    node_id: nodeId("CS", id),
    url: `${apiUrl(repo)}/check-suites/${id}`,
    head_sha: sha,
    head_branch: branchAt(repo, sha),
    status: "queued",
    conclusion: null,
    before: null,
    after: sha,
    pull_requests: pullsAt(repo, sha),
    // The suite's schema lists events, and is older than merge queues.
    app: { ...appShape(repo.world), events: repo.world.app.events.filter((event) => event !== "merge_group") },
    created_at: LONG_AGO,
    updated_at: LONG_AGO,
  };
}

export function checkRunShape(repo: Repo, { actions: _, annotations, app, output, ...run }: CheckRun) {
  const url = `${apiUrl(repo)}/check-runs/${run.id}`;
  return {
    ...run,
    node_id: nodeId("CR", run.id),
    url,
    html_url: `${webUrl(repo)}/runs/${run.id}`,
    output: { ...output, annotations_count: annotations.length, annotations_url: `${url}/annotations` },
    check_suite: suiteShape(repo, run.head_sha),
    app: appShape(repo.world, app),
    pull_requests: pullsAt(repo, run.head_sha),
  };
}
