import { resolveCommit } from "../git/objects.js";
import { type Call, created, ok, paged, route } from "../http/route.js";
import { appShape, encodePath, webUrl } from "../shapes/accounts.js";
import { checkRunShape } from "../shapes/checks.js";
import { announceCheck, applyFields, checkFields, latestRuns, newCheckRun } from "../state/checks.js";
import { found, Refusal } from "../state/refusal.js";

const runOf = ({ repo, params }: Call) => found(repo.checks.find(({ id }) => id === Number(params.check_run_id)));
const noCommit = (sha: string) => new Refusal(422, `No commit found for SHA: ${sha}`);

export const checkRoutes = [
  route("POST R/check-runs", "checks", async ({ world, repo, body }) => {
    checkFields(body);
    if ((await resolveCommit(repo, body.head_sha)) !== body.head_sha) throw noCommit(body.head_sha).breach();
    const run = newCheckRun(repo, body.name, body.head_sha, world.app.slug);
    applyFields(repo, run, body);
    announceCheck(repo, run, "created", world.bot);
    if (run.conclusion) announceCheck(repo, run, "completed", world.bot);
    return created(checkRunShape(repo, run));
  }),
  route("PATCH R/check-runs/{check_run_id}", "checks", (call) => {
    const { world, repo, body } = call;
    const run = runOf(call);
    if (run.app !== world.app.slug) throw new Refusal(403, "Invalid app_id: the run belongs to another App").breach();
    checkFields(body);
    applyFields(repo, run, body);
    if (body.conclusion) announceCheck(repo, run, "completed", world.bot);
    return ok(checkRunShape(repo, run));
  }),
  route("GET R/check-runs/{check_run_id}", "checks", (call) => ok(checkRunShape(call.repo, runOf(call)))),
  route("GET R/check-runs/{check_run_id}/annotations", "checks", (call) => {
    const run = runOf(call);
    const blank = { start_column: null, end_column: null, title: null, raw_details: null };
    const blob = `${webUrl(call.repo)}/blob/${run.head_sha}`;
    return paged(call, run.annotations, (note) => ({
      ...blank,
      ...note,
      blob_href: `${blob}/${encodePath(note.path)}`,
    }));
  }),
  route("GET R/commits/{ref}/check-runs", "checks", async (call) => {
    const { world, repo, params, query } = call;
    const sha = await resolveCommit(repo, params.ref);
    if (!sha) throw noCommit(params.ref);
    const all = repo.checks.filter((run) => run.head_sha === sha);
    const runs = (query.filter === "all" ? all : latestRuns(all))
      .filter((run) => (query.check_name ?? run.name) === run.name && (query.status ?? run.status) === run.status)
      .filter((run) => !query.app_id || appShape(world, run.app).id === Number(query.app_id))
      .sort((one, other) => other.id - one.id);
    return paged(call, runs, (run) => checkRunShape(repo, run), "check_runs");
  }),
];
