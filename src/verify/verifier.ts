import { posix } from "node:path";
import {
  Checklist,
  failsOnlyAsOn,
  type Proof,
  type Tampering,
  type Trouble,
  type VerifyResult,
} from "../../schemas/verify.js";
import { uniqueBy } from "../basics/unique-by.js";
import { type Mount, WORKSPACE } from "../sandbox/sandbox.js";
import type { Filled } from "../workspace/content/content.js";
import type { Layer } from "../workspace/workspaces.js";
import { absentResult, newlyAbsent } from "./absent-content.js";
import { Environments, type Job, type Parts } from "./environments.js";
import { CHECK_SERVICES, INSTALL_TOOL } from "./outcome.js";
import { folderOf, isStatic, type Plan, planChecks } from "./plan.js";
import type { Project } from "./project.js";
import { commitTestsOnly, newTests } from "./proof.js";
import { type Attempt, runChecks } from "./run-checks.js";
import { findTampering } from "./tamper/tampering.js";
import { programOf } from "./tools.js";
import type { Tree } from "./tree.js";
import { Trees } from "./trees.js";

export type { Project } from "./project.js";

export type Preflight = { kind: "ready" } | ({ kind: "no_verifier" | "inconclusive" } & Trouble);

/** What the maker's sandbox needs in order to run tests and add dependencies. */
export interface Workbench {
  filled: Filled;
  /** For the maker's checkout. Absent when there is nothing to install, or nothing installs. */
  layer: Layer | undefined;
  registrySocket: string;
  /** Beside the checkout's own. */
  mounts: Mount[];
  env: Record<string, string>;
  services: Project["config"]["services"];
  cwd: string;
  close(): Promise<void>;
}

/** Finds a repository's checks, runs them, and guards them against the change that they judge. */
export class Verifier {
  private readonly trees = new Trees();
  private readonly environments: Environments;

  constructor(parts: Parts) {
    this.environments = new Environments(parts, this.trees);
  }

  async plan(project: Project, commit = project.base): Promise<Plan> {
    const base = await this.trees.of(project.mirror, project.base);
    return planChecks(base, project, await this.trees.of(project.mirror, commit));
  }

  /** Whether there are checks and they can run. It builds the dependency layer on the way. `verify: none` is ready. */
  async preflight(project: Project, commit: string, signal?: AbortSignal): Promise<Preflight> {
    const plan = await this.plan(project);
    if (plan.kind !== "checks") return plan.kind === "off" ? { kind: "ready" } : plan;
    return this.withJob(project, commit, plan.commands, signal, async (job): Promise<Preflight> => {
      const installed = await this.environments.install(job);
      if (installed.kind !== "ready") return { kind: "inconclusive", cause: installed.cause, remedy: installed.remedy };
      const programs = [...new Set(plan.commands.flatMap((command) => programOf(command) ?? []))];
      const lookUp = `for name in ${programs.join(" ")}; do command -v "$name" > /dev/null || echo "$name"; done`;
      const ending = await this.environments.inCheckout(job, installed.layer, (checkout) =>
        job.shell.run(checkout, lookUp, { services: true }),
      );
      if (ending.kind === "not_started") {
        return { kind: "inconclusive", cause: `The checks cannot start: ${ending.cause}`, remedy: CHECK_SERVICES };
      }
      const missing = ending.stdout.trim().split("\n").join(", ");
      if (!missing) return { kind: "ready" };
      return {
        kind: "inconclusive",
        cause: `The checks need ${missing}, which the runner lacks.`,
        remedy: INSTALL_TOOL,
      };
    });
  }

  /** Runs the checks on a clean checkout of `commit`. With none to run, it is inconclusive. */
  async verify(project: Project, commit: string, signal?: AbortSignal, attempt: Attempt = {}): Promise<VerifyResult> {
    const plan = await this.plan(project, commit);
    if (plan.kind === "checks") return this.judge(project, commit, plan.commands, signal, attempt);
    const { cause, remedy } =
      plan.kind === "off" ? { cause: "Verification is off.", remedy: "Set `verify` in .github/camus.yml." } : plan;
    return { kind: "inconclusive", checks: [], cause, remedy };
  }

  /** Where `commit` does not install, the maker gets the base's dependencies, so that it can repair the install. */
  async workbench(project: Project, commit: string, signal?: AbortSignal): Promise<Workbench> {
    const [plan, tree] = await Promise.all([this.plan(project), this.trees.of(project.mirror, commit)]);
    const checks = plan.kind === "checks" ? plan.commands : [];
    const job = await this.environments.open(project, commit, checks, signal);
    const { session, env } = job.shell;
    try {
      let installed = await this.environments.install(job);
      if (installed.kind !== "ready" && commit !== project.base) {
        installed = await this.withJob(project, project.base, checks, signal, (base) =>
          this.environments.install(base),
        );
      }
      return {
        filled: job.filled,
        layer: installed.kind === "ready" ? installed.layer : undefined,
        registrySocket: session.socket,
        mounts: session.mounts,
        env,
        services: project.config.services,
        cwd: posix.join(WORKSPACE, tree.nearestFolder(folderOf(project.options))),
        close: () => session.close(),
      };
    } catch (error) {
      await session.close();
      throw error;
    }
  }

  /**
   * The ways in which the change from `from` to `to` weakens this run's checks, those that the repository has without
   * the run's options, or any `others`. Titles are stable across commits.
   */
  async tampering(project: Project, from: string, to: string, others: Checklist[] = []): Promise<Tampering[]> {
    const [plan, before, after] = await this.planAndTrees(project, from, to);
    if (plan.kind !== "checks") return [];
    const usual = await this.plan({ ...project, options: {} });
    const all = [...others, ...(usual.kind === "checks" ? [usual] : []), plan].map((one) => Checklist.parse(one));
    const setup = [project.config.setup ?? []].flat();
    const found = uniqueBy(all, JSON.stringify).map(async (weakens) =>
      (await findTampering(before, after, weakens, setup)).map((item) => ({ ...item, weakens })),
    );
    return uniqueBy((await Promise.all(found)).flat(), ({ title }) => title);
  }

  /** Whether the tests that `to` adds fail on the code of `from`. `tests` are the files that hold them. */
  async proof(project: Project, from: string, to: string, signal?: AbortSignal): Promise<Proof> {
    const { mirror } = project;
    const [plan, before, after] = await this.planAndTrees(project, from, to);
    const { tests, separable } = await newTests(before, after);
    if (tests.length === 0) return { outcome: "no_new_tests", tests };
    const commands = plan.kind === "checks" ? plan.commands.filter((command) => !isStatic(command)) : [];
    if (!separable || commands.length === 0) return { outcome: "unknown", tests };
    const grafted = await commitTestsOnly(mirror, from, to, before, after);
    const result = await this.run(project, grafted, commands, signal, {});
    if (result.kind === "green") return { outcome: "pass_on_base", tests };
    // A failure is the new tests' only where the same command passes without them.
    const failed = result.kind === "red" ? result.checks.filter(({ outcome }) => outcome === "failed") : [];
    const without = failed.length > 0 ? (await this.verify(project, from, signal)).checks : [];
    const proven = without.some(
      ({ command, outcome }) =>
        ["passed", "no_tests"].includes(outcome) && failed.some((check) => check.command === command),
    );
    return { outcome: proven ? "fail_on_base" : "unknown", tests };
  }

  private planAndTrees(project: Project, from: string, to: string): Promise<[Plan, Tree, Tree]> {
    return Promise.all([this.plan(project), this.trees.of(project.mirror, from), this.trees.of(project.mirror, to)]);
  }

  /** Runs the checks, and blames no change for content that could not be fetched. */
  private async judge(
    project: Project,
    commit: string,
    commands: string[],
    signal: AbortSignal | undefined,
    attempt: Attempt,
  ): Promise<VerifyResult> {
    const { missing } = await this.environments.fill(project, commit);
    if (missing.length === 0 || commit === project.base) return this.run(project, commit, commands, signal, attempt);
    const added = newlyAbsent(missing, (await this.environments.fill(project, project.base)).missing);
    if (added.length > 0) return absentResult(added, "That is new in this change, so it cannot be verified.", []);
    const result = await this.run(project, commit, commands, signal, attempt);
    if (result.kind !== "red") return result;
    if (!failsOnlyAsOn(await this.run(project, project.base, commands, signal, { rerun: true }), result)) return result;
    return absentResult(
      missing,
      "The same checks fail without this change, so they probably need that content.",
      result.checks,
    );
  }

  private run(
    project: Project,
    commit: string,
    commands: string[],
    signal: AbortSignal | undefined,
    attempt: Attempt,
  ): Promise<VerifyResult> {
    return this.withJob(project, commit, commands, signal, async (job) =>
      runChecks(this.environments, job, await this.trees.of(project.mirror, job.filled.commit), attempt),
    );
  }

  private async withJob<T>(
    project: Project,
    commit: string,
    checks: string[],
    signal: AbortSignal | undefined,
    use: (job: Job) => Promise<T>,
  ): Promise<T> {
    signal?.throwIfAborted();
    const job = await this.environments.open(project, commit, checks, signal);
    try {
      return await use(job);
    } finally {
      await job.shell.session.close();
    }
  }
}
