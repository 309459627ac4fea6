// What Camus would do in one repository. None of its code is run.
import type { Config } from "../../schemas/config.js";
import type { Repo } from "../../schemas/request.js";
import type { GitHubApp } from "../github/app.js";
import { findRepo, readConfig } from "../github/repository.js";
import { budgetUnder, type Ceilings } from "../loop/budget.js";
import { planChecks } from "../verify/plan.js";
import { readRecipe } from "../verify/recipe.js";
import { Trees } from "../verify/trees.js";
import type { Workspaces } from "../workspace/workspaces.js";
import { REACH_GITHUB } from "./app.js";
import { type Check, check, type Diagnosis, failed, ok, warning } from "./check.js";

/** Null is for what could not be found out. */
export interface Effective {
  name: string;
  config: Config | null;
  setup: string[] | null;
  verify: string[] | null;
}

export interface Examiner {
  github: GitHubApp;
  /** Null where the sandbox does not work. */
  workspaces: Workspaces | null;
  ceilings: Ceilings;
}

export async function checkRepository(name: string, parts: Examiner): Promise<{ check: Check; effective: Effective }> {
  const effective: Effective = { name, config: null, setup: null, verify: null };
  const diagnosis = await check(name, REACH_GITHUB, async () => {
    const [owner = "", ownName = ""] = name.split("/");
    const repo = (await findRepo(parts.github, { owner, name: ownName }))?.repo;
    if (!repo) {
      return failed({
        cause: "The App is not installed there.",
        remedy: "Check the name, or add it to the installation.",
      });
    }
    const parsed = await readConfig(parts.github.client(repo), repo);
    if (parsed.kind === "invalid") {
      return failed({
        cause: parsed.problems.join(" "),
        remedy: `Correct .github/camus.yml on ${repo.defaultBranch}.`,
      });
    }
    effective.config = { ...parsed.config, budget: budgetUnder(parts.ceilings, parsed.config) };
    const { diagnosis, ...commands } = await findCommands(repo, parsed.config, parts);
    Object.assign(effective, commands);
    return diagnosis;
  });
  return { check: diagnosis, effective };
}

async function findCommands(
  repo: Repo,
  config: Config,
  { github, workspaces }: Examiner,
): Promise<{ diagnosis: Diagnosis; setup?: string[]; verify?: string[] }> {
  if (!workspaces)
    return { diagnosis: warning({ cause: "Its files were not read.", remedy: "Repair the sandbox first." }) };
  const [mirror, ref] = [await workspaces.mirror(repo.id), `refs/heads/${repo.defaultBranch}`];
  const tip = (await github.withGitToken(repo, (token) => mirror.fetch({ url: repo.cloneUrl, token }, [ref])))[ref];
  if (!tip) return { diagnosis: failed({ cause: "It is empty.", remedy: "Push a first commit." }) };
  const [tree, project] = [await new Trees().of(mirror, tip), { config, options: {} }];
  const plan = await planChecks(tree, project);
  if (plan.kind === "no_verifier") {
    const remedy = "Name a check with `verify` in .github/camus.yml, or set `verify: none` there.";
    return { diagnosis: failed({ cause: plan.cause, remedy }), verify: [] };
  }
  if (plan.kind === "off") return { diagnosis: ok("verification is off, so work is marked unverified"), verify: [] };
  const { steps } = await readRecipe(tree, project, plan.commands);
  const diagnosis = ok(`${config.verify ? "configured" : "detected"} checks, at ${tip.slice(0, 7)}`);
  return { diagnosis, setup: steps, verify: plan.commands };
}
