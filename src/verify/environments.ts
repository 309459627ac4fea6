import { once } from "node:events";
import { LRUCache } from "lru-cache";
import type { CheckResult, Trouble } from "../../schemas/verify.js";
import { digest } from "../basics/digest.js";
import type { RegistryProxy } from "../sandbox/registry-proxy.js";
import type { Sandbox } from "../sandbox/sandbox.js";
import { asItIs, type Filled } from "../workspace/content/content.js";
import type { Checkout, Layer, Workspaces } from "../workspace/workspaces.js";
import { absenceNote, hasLfsRule } from "./absent-content.js";
import { failedInstall, type Inconclusive } from "./outcome.js";
import { folderOf } from "./plan.js";
import type { Project } from "./project.js";
import { type Recipe, readRecipe } from "./recipe.js";
import { Shell } from "./shell.js";
import type { Tool } from "./stacks/stack.js";
import { missingTool, type Reading, wrongVersion } from "./tools.js";
import type { Trees } from "./trees.js";

export interface Parts {
  sandbox: Sandbox;
  workspaces: Workspaces;
  proxy: RegistryProxy;
}

/** A commit, the checks that it is being made ready for, and the means. */
export interface Job {
  project: Project;
  filled: Filled;
  checks: string[];
  recipe: Recipe;
  shell: Shell;
  signal?: AbortSignal;
}

export type Installed = { kind: "ready"; layer: Layer | undefined } | Inconclusive;

/** Makes commits ready to run: finds the tools, and builds or reuses the dependency layer. */
export class Environments {
  private readonly probed = new LRUCache<string, Reading[]>({ max: 500, ttl: 10 * 60_000 });
  private hostPath: string | undefined;

  constructor(
    private readonly parts: Parts,
    private readonly trees: Trees,
  ) {}

  /** The caller closes `shell.session`. */
  async open(project: Project, commit: string, checks: string[], signal?: AbortSignal): Promise<Job> {
    const { sandbox, proxy } = this.parts;
    const [filled, recipe, PATH] = await Promise.all([
      this.fill(project, commit),
      this.recipe(project, commit, checks),
      this.path(),
    ]);
    const session = await proxy.session({ repo: project.repo, network: project.config.network });
    const shell = new Shell(
      sandbox,
      project.config,
      session,
      { ...recipe.env, PATH },
      absenceNote(filled.missing),
      signal,
    );
    return { project, filled, checks, recipe, shell, signal };
  }

  /** The commit with its submodules and LFS files. The trees are at hand, so asking costs other repositories nothing. */
  async fill({ mirror, content, base }: Project, commit: string): Promise<Filled> {
    const [tree, baseTree] = await Promise.all([this.trees.of(mirror, commit), this.trees.of(mirror, base)]);
    // Deleting `.gitmodules` does not make the submodules go away.
    const hasPointers = tree.has(".gitmodules") || baseTree.has(".gitmodules") || (await hasLfsRule(tree));
    return hasPointers ? content.fill(commit) : asItIs(commit);
  }

  /** Names everything outside the commit that could change a result: the recipe and the tools' versions. */
  async fingerprint(job: Job): Promise<string> {
    const versions = (await this.readings(job)).map(({ output }) => output);
    return digest([job.recipe.key, versions, process.arch]);
  }

  async install(job: Job): Promise<Installed> {
    const readings = await this.readings(job);
    const hasSetup = job.project.config.setup !== null;
    const early = hasSetup ? undefined : (missingTool(readings) ?? wrongVersion(readings));
    if (early) return unfit(early);
    const installed: Installed =
      job.recipe.steps.length > 0 ? await this.layer(job) : { kind: "ready", layer: undefined };
    if (installed.kind !== "ready" || !wrongVersion(readings)) return installed;
    // A configured set-up may have brought the right version.
    const late = wrongVersion(await this.readings(job, installed.layer));
    return late ? unfit(late) : installed;
  }

  /** Lends a clean checkout of the job's commit. */
  inCheckout<T>(job: Job, layer: Layer | undefined, use: (checkout: Checkout) => Promise<T>): Promise<T> {
    return this.parts.workspaces.inCheckout(job.project.mirror, job.filled.commit, layer, use);
  }

  private async layer(job: Job): Promise<Installed> {
    const { project, recipe, shell, signal } = job;
    // Where the default branch needs the very same install, it is done there, and so can serve every run.
    const isShared = (await this.recipe(project, project.trunk, job.checks)).key === recipe.key;
    const name = { key: await this.fingerprint(job), owner: isShared ? null : project.runId };
    let failure: CheckResult | undefined;
    const building = this.parts.workspaces.layer(
      project.mirror,
      (isShared ? await this.fill(project, project.trunk) : job.filled).commit,
      name,
      async (checkout) => {
        for (const step of recipe.steps) {
          const result = await shell.check(checkout, step);
          if (result.exitCode === 0) continue;
          failure = result;
          return false;
        }
        return true;
      },
    );
    const layer = await unlessAborted(building, signal);
    if (layer) return { kind: "ready", layer };
    // Without a failure of its own, this job waited for another's install, and has yet to learn the cause.
    return failure ? failedInstall(failure) : this.layer(job);
  }

  /** The base says which tools and versions are needed. Version managers choose by the folder, so they run there. */
  private async readings(job: Job, layer?: Layer): Promise<Reading[]> {
    const { project, shell } = job;
    const { tools } = await this.recipe(project, project.base, job.checks);
    if (tools.length === 0) return [];
    const key = JSON.stringify([
      project.mirror.repoId,
      project.base,
      project.options.path,
      project.config.env,
      layer?.dir,
    ]);
    const known = this.probed.get(key);
    if (known) return known;
    const base = await this.trees.of(project.mirror, project.base);
    const folder = base.nearestFolder(folderOf(project.options));
    const probe = async (checkout: Checkout, tool: Tool): Promise<Reading> => {
      const ending = await shell.run(checkout, tool.probe, { folder });
      return { tool, works: ending.kind === "exited" && ending.code === 0, output: ending.stdout };
    };
    const onBase = { ...job, filled: await this.fill(project, project.base) };
    const readings = await Promise.all(
      tools.map((tool) => this.inCheckout(onBase, layer, (checkout) => probe(checkout, tool))),
    );
    // A retry must see a tool that the operator has just installed.
    if (!missingTool(readings) && !wrongVersion(readings)) this.probed.set(key, readings);
    return readings;
  }

  private async recipe(project: Project, commit: string, checks: string[]): Promise<Recipe> {
    const filled = await this.fill(project, commit);
    return readRecipe(await this.trees.of(project.mirror, filled.commit), project, checks);
  }

  private async path(): Promise<string> {
    if (this.hostPath) return this.hostPath;
    const ending = await this.parts.sandbox.run(["printenv", "PATH"], { mounts: [], cwd: "/" }, { timeoutMs: 60_000 });
    this.hostPath = ending.stdout.trim();
    if (!this.hostPath) throw new Error(`The sandbox does not start (${ending.stderr.trim() || ending.kind})`);
    return this.hostPath;
  }
}

function unfit(trouble: Trouble): Inconclusive {
  return { kind: "inconclusive", checks: [], ...trouble };
}

/** The install may be another run's, which this signal does not stop. */
async function unlessAborted<T>(work: Promise<T>, signal?: AbortSignal): Promise<T> {
  if (!signal) return work;
  const settled = new AbortController();
  const aborted = signal.aborted ? Promise.resolve() : once(signal, "abort", { signal: settled.signal });
  try {
    return await Promise.race([work, aborted.then(() => Promise.reject(signal.reason))]);
  } finally {
    settled.abort();
  }
}
