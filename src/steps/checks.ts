// The steps that run the repository's checks.
import type { RunEvent } from "../../schemas/events.js";
import type { Proof } from "../../schemas/verify.js";
import { DAY_MS } from "../basics/time.js";
import type { Project } from "../verify/verifier.js";
import type { Origin } from "../workspace/content/content.js";
import { openMirror } from "./commits.js";
import { peoplesWork } from "./peoples-work.js";
import type { StepContext } from "./step.js";

const RESULT_KEEP_MS = 14 * DAY_MS;

export async function projectOf(context: StepContext): Promise<Project> {
  const { run, store, github, workspaces, signal } = context;
  const mirror = await openMirror(context);
  const withToken: Origin["withToken"] = (operation) => github.withGitToken(run.repo, operation);
  return {
    mirror,
    content: workspaces.content(mirror, { url: run.repo.cloneUrl, trunk: run.trunk, withToken }, signal),
    repo: `${run.repo.owner}/${run.repo.name}`,
    runId: run.id,
    base: run.assignment.kind === "task" ? run.assignment.checksFrom : run.base.sha,
    trunk: run.trunk,
    config: run.config,
    options: run.options,
    cache: {
      get: (key) => store.notes.get(`verify:${key}`),
      set: (key, value) => store.notes.set(`verify:${key}`, value, RESULT_KEEP_MS),
    },
  };
}

export async function baseline(context: StepContext): Promise<RunEvent[]> {
  const { run, verifier, signal } = context;
  // A flaky failure of the base would excuse a real one of the change.
  const attempt = { rerun: true, fresh: wasRetried(context) };
  const result = await verifier.verify(await projectOf(context), run.base.sha, signal, attempt);
  return [{ type: "baselined", commit: run.base.sha, result }];
}

export async function verify(context: StepContext): Promise<RunEvent[]> {
  const { run, verifier, signal, step } = context;
  const recheck = step === "recheck";
  const attempt = { rerun: recheck, fresh: !recheck && wasRetried(context) };
  const result = await verifier.verify(await projectOf(context), run.tip.sha, signal, attempt);
  return [{ type: "verified", commit: run.tip.sha, result, recheck }];
}

/** It only informs, so nothing that goes wrong here is retried. */
export async function proof(context: StepContext): Promise<RunEvent[]> {
  const { run, verifier, signal, log } = context;
  const result = await projectOf(context)
    .then(async (project) => verifier.proof(project, await peoplesWork(context, project.mirror), run.tip.sha, signal))
    .catch((error: unknown): Proof => {
      signal.throwIfAborted();
      log.warn({ err: error }, "The proof could not run");
      return { outcome: "unknown", tests: [] };
    });
  return [{ type: "proved", proof: result }];
}

function wasRetried({ run }: StepContext): boolean {
  return run.controls.some(({ control }) => control.name === "retry" || control.name === "refine");
}
