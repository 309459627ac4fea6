// The steps that run the repository's checks, or guard them.
import type { EventOf, RunEvent } from "../../schemas/events.js";
import type { Proof } from "../../schemas/verify.js";
import { DAY_MS } from "../basics/time.js";
import { findingKey } from "../loop/ledger.js";
import type { Project } from "../verify/verifier.js";
import type { Origin } from "../workspace/content/content.js";
import { obtain, openMirror } from "./commits.js";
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

/** Looks at what Camus wrote, and again at everything that an open finding of the guard's was raised against. */
export async function guard(context: StepContext): Promise<RunEvent[]> {
  const { run, verifier } = context;
  const project = await projectOf(context);
  const open = run.ledger.filter(({ source, status }) => source === "guard" && status === "open");
  const weakened = open.flatMap(({ weakens }) => weakens ?? []);
  const tampering: EventOf<"guarded">["tampering"] = [];
  if (run.origin !== run.tip.sha) {
    const found = await verifier.tampering(project, run.origin, run.tip.sha, weakened);
    tampering.push(...found.map((item) => ({ ...item, since: run.origin })));
  }
  for (const since of new Set(open.map(({ commit }) => commit).filter((commit) => commit !== run.origin))) {
    const raised = open.filter(({ commit }) => commit === since);
    // What can no longer be looked at is not thereby mended.
    const found = (await obtain(context, project.mirror, since))
      ? await verifier.tampering(project, since, run.tip.sha, weakened)
      : raised.map(({ path, start, title, body }) => ({ path, line: start, title, body }));
    // People's own changes since then are not the guard's business.
    const keys = new Set(raised.map(findingKey));
    const standing = found.filter((item) => keys.has(findingKey({ ...item, source: "guard" })));
    tampering.push(...standing.map((item) => ({ ...item, since })));
  }
  return [{ type: "guarded", commit: run.tip.sha, tampering }];
}

/** It only informs, so nothing that goes wrong here is retried. */
export async function proof(context: StepContext): Promise<RunEvent[]> {
  const { run, verifier, signal, log } = context;
  const result = await projectOf(context)
    .then((project) => verifier.proof(project, run.origin, run.tip.sha, signal))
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
