import { z } from "zod";
import { CheckResult, type VerifyResult } from "../../schemas/verify.js";
import { digest } from "../basics/digest.js";
import type { Checkout } from "../workspace/workspaces.js";
import type { Environments, Job } from "./environments.js";
import { verifyResultOf } from "./outcome.js";
import { folderOf, isStatic } from "./plan.js";
import type { Tree } from "./tree.js";

const NAMED_FILES = 20;

const Stored = z.object({ checks: z.array(CheckResult), wasRerun: z.boolean() });

export interface Attempt {
  /** Runs failed checks once more, and reports a pass as flaky. */
  rerun?: boolean;
  /** Ignores a stored failure. */
  fresh?: boolean;
}

/** The job's result: the stored one for this tree and these commands, or a new one. */
export async function runChecks(
  environments: Environments,
  job: Job,
  tree: Tree,
  { rerun = false, fresh = false }: Attempt,
): Promise<VerifyResult> {
  const { cache, mirror, options } = job.project;
  // Checks may build on each other, so their results are kept together.
  const subject = [tree.id, job.checks, folderOf(options), await environments.fingerprint(job)];
  const key = `${mirror.repoId}:${digest(subject)}`;
  const stored = Stored.safeParse(JSON.parse((await cache.get(key)) ?? "null")).data;
  const kept = stored && (!fresh || verifyResultOf(stored.checks).kind === "green") ? stored : undefined;
  if (kept && !(rerun && !kept.wasRerun && kept.checks.some(hasFailed))) return verifyResultOf(kept.checks);

  const installed = await environments.install(job);
  if (installed.kind !== "ready") return kept ? verifyResultOf(kept.checks) : installed;
  const run = (commands: string[]): Promise<CheckResult[]> =>
    environments.inCheckout(job, installed.layer, (checkout) => runEach(job, checkout, commands));
  const first = kept?.checks ?? (await run(job.checks));
  const checks = rerun && first.some(hasFailed) ? await runAgain(first, run) : first;
  const result = verifyResultOf(checks);
  if (result.kind !== "inconclusive") await cache.set(key, JSON.stringify({ checks, wasRerun: rerun }));
  return result;
}

/** On a new checkout, so that what the first attempt left behind cannot make the second pass. */
async function runAgain(
  first: CheckResult[],
  run: (commands: string[]) => Promise<CheckResult[]>,
): Promise<CheckResult[]> {
  const repeated = first
    .slice(0, first.findLastIndex(hasFailed) + 1)
    .filter((check) => hasFailed(check) || (check.exitCode === 0 && !isStatic(check.command)));
  const second = await run(repeated.map(({ command }) => command));
  return first.map((check) => {
    const again = second[repeated.indexOf(check)];
    if (again?.outcome === "modified_files") return again;
    return hasFailed(check) && again?.outcome === "passed" ? { ...again, outcome: "flaky", log: check.log } : check;
  });
}

async function runEach(
  { project, shell, filled }: Job,
  checkout: Checkout,
  commands: string[],
): Promise<CheckResult[]> {
  const results: CheckResult[] = [];
  let blamed = new Set<string>();
  for (const command of commands) {
    const result = await shell.check(checkout, command, { folder: folderOf(project.options), services: true });
    // No commit here could hold a change inside a submodule.
    const modified = (await checkout.modified()).filter((path) => !filled.isInSubmodule(path));
    const own = modified.filter((path) => !blamed.has(path));
    blamed = new Set(modified);
    const log = [result.log, own.length > 0 ? modifiedNote(own) : ""].filter(Boolean).join("\n\n");
    results.push({ ...result, outcome: own.length > 0 ? "modified_files" : result.outcome, log });
  }
  return results;
}

function modifiedNote(paths: string[]): string {
  const more = paths.length > NAMED_FILES ? ` and ${paths.length - NAMED_FILES} more` : "";
  return `It changed tracked files: ${paths.slice(0, NAMED_FILES).join(", ")}${more}. Commit what it writes, or stop it from writing.`;
}

function hasFailed({ outcome }: CheckResult): boolean {
  return outcome === "failed";
}
