import { checkRunShape } from "../shapes/checks.js";
import type { CheckRun, Json, Repo } from "./model.js";
import { invalid, Refusal } from "./refusal.js";

const FOURTEEN_DAYS = 14 * 86_400_000;
const bytes = (text?: string) => Buffer.byteLength(text ?? "");
const refuse = (field: string, message: string) => invalid("CheckRun", { field, message }).breach();

export function newCheckRun(repo: Repo, name: string, sha: string, app: string): CheckRun {
  const { world } = repo;
  if (!repo.suites.has(sha)) repo.suites.set(sha, world.nextId());
  const namesakes = repo.checks.filter((run) => run.head_sha === sha && run.name === name);
  if (namesakes.length >= 1000) repo.checks.splice(repo.checks.indexOf(namesakes[0]!), 1);
  const run = {
    id: world.nextId(),
    app,
    name,
    head_sha: sha,
    status: "queued",
    conclusion: null,
    external_id: "",
    details_url: world.url,
    started_at: world.timestamp(),
    completed_at: null,
    output: { title: null, summary: null, text: null },
    annotations: [],
    actions: [],
  };
  repo.checks.push(run);
  return run;
}

/** The rules that the published schema leaves out, and the counts that hold even with validation off. */
export function checkFields({ status, conclusion, completed_at, output, actions = [] }: Json) {
  if (status && !["queued", "in_progress", "completed"].includes(status)) {
    throw refuse("status", `Only GitHub Actions can set a status of ${status}`);
  }
  if (conclusion === "stale" || conclusion === null) throw refuse("conclusion", "conclusion is not valid");
  if ((status === "completed" || completed_at) && !conclusion) {
    throw new Refusal(422, 'Invalid request.\n\n"conclusion" wasn\'t supplied.').breach();
  }
  if (actions.length > 3) throw refuse("actions", "No more than 3 items are allowed");
  if (!output) return;
  if (!output.title) throw new Refusal(422, 'Invalid request.\n\n"title" wasn\'t supplied.').breach();
  for (const field of ["summary", "text"]) {
    if (bytes(output[field]) > 65_535) throw refuse(field, `${field} exceeds a maximum bytesize of 65535`);
  }
  if (output.annotations?.length > 50) throw refuse("annotations", "No more than 50 items are allowed");
  for (const note of output.annotations ?? []) {
    const problem = annotationProblem(note);
    if (problem) throw refuse("annotations", problem);
  }
}

function annotationProblem(note: Json) {
  if (note.start_line < 1 || note.end_line < note.start_line) return "end_line must be at least start_line, from 1";
  if ((note.start_column || note.end_column) && note.start_line !== note.end_line) {
    return "columns are only allowed when start_line and end_line are equal";
  }
  if (!note.message) return "message cannot be blank";
  if (bytes(note.message) > 65_536 || bytes(note.raw_details) > 65_536) return "text exceeds a maximum size of 64 KB";
  return [...(note.title ?? "")].length > 255 ? "title is too long (maximum is 255 characters)" : undefined;
}

export function applyFields(repo: Repo, run: CheckRun, fields: Json) {
  const { status, conclusion, output } = fields;
  for (const key of ["name", "external_id", "details_url", "started_at", "actions"]) {
    if (fields[key] !== undefined) Object.assign(run, { [key]: fields[key] });
  }
  if (output) {
    run.output = { title: output.title, summary: output.summary, text: output.text ?? run.output.text };
    run.annotations.push(...(output.annotations ?? []));
  }
  if (conclusion) {
    Object.assign(run, {
      status: "completed",
      conclusion,
      completed_at: fields.completed_at ?? repo.world.timestamp(),
    });
  } else if (status && run.status === "completed") {
    repo.world.violate(`Check run "${run.name}" is completed and cannot go back to ${status}; create a new run`);
  } else if (status) {
    run.status = status;
  }
}

export function announceCheck(repo: Repo, run: CheckRun, action: string, by: string, extra: Json = {}) {
  repo.world.webhooks.send("check_run", { action, check_run: checkRunShape(repo, run), ...extra }, by, repo);
}

export function markStale(repo: Repo) {
  for (const run of repo.checks) {
    if (run.status === "completed" || repo.world.now() - Date.parse(run.started_at) < FOURTEEN_DAYS) continue;
    Object.assign(run, { status: "completed", conclusion: "stale", completed_at: repo.world.timestamp() });
  }
}

/** The newest run of each name and App, which is what a required check looks at. */
export const latestRuns = (runs: CheckRun[]) => [
  ...new Map(runs.map((run) => [`${run.head_sha} ${run.app} ${run.name}`, run])).values(),
];
