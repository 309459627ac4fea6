import { digest } from "../basics/digest.js";
import { folderOf } from "./plan.js";
import type { Project } from "./project.js";
import { STACKS } from "./stacks/all.js";
import { type Needs, runIn, type Tool } from "./stacks/stack.js";
import { type Tree, upwards } from "./tree.js";

/** Commands whose result depends on manifests and lockfiles alone. Any other set-up may read any file. */
const PLAIN_INSTALL =
  /^(?:npm (?:ci|install|i)|(?:pnpm|bun) (?:install|i)|yarn(?: install)?|uv sync|poetry install|cargo fetch|go mod download|(?:python3? -m )?pip3? install -r requirements[\w-]*\.txt|true)(?: --(?:(?:frozen|no)-lockfile|immutable|locked|frozen|ignore-scripts|no-audit|no-fund|prefer-offline|legacy-peer-deps|all-extras|no-interaction))*$/;

/** How to make a commit ready for its checks. */
export interface Recipe {
  tools: Tool[];
  /** Shell commands, each started at the repository's root. */
  steps: string[];
  env: Record<string, string>;
  /** Equal for two commits only if following the recipe gives the same result on both. */
  key: string;
}

/** Unlike the checks, this is read from the commit itself, which may add a dependency or an install script. */
export async function readRecipe(
  tree: Tree,
  { config, options }: Pick<Project, "config" | "options">,
  checks: string[],
): Promise<Recipe> {
  const setup = [config.setup ?? []].flat();
  const used = await stacksInUse(tree, folderOf(options), checks);
  const needs = used.map(({ needs }) => needs);
  const detected = used.flatMap(({ needs, folder }) =>
    [...needs.provision, ...(setup.length > 0 ? [] : needs.install)].map((step) =>
      runIn(folder, ".", folder === "." ? step : `{ ${step}; }`),
    ),
  );
  const steps = [...detected, ...setup];
  const isPlain =
    setup.flatMap((step) => step.split("&&")).every((step) => PLAIN_INSTALL.test(step.trim())) &&
    !needs.some(({ readsSource }) => readsSource) &&
    (setup.length === 0 || folderOf(options) === ".");
  const inputs = isPlain
    ? STACKS.flatMap(({ inputs }) => tree.find(inputs)).map((path) => [path, tree.blobs.get(path)])
    : tree.id;
  const env = Object.assign({}, ...needs.map(({ env }) => env));
  return {
    tools: needs.flatMap(({ tools }) => tools),
    steps,
    env,
    key: digest([
      steps,
      env,
      config.env,
      config.network,
      config.services,
      inputs,
      ...needs.flatMap(({ named }) => named ?? []),
    ]),
  };
}

/** A folder that is no project of its own belongs to the nearest one above it. */
async function stacksInUse(tree: Tree, start: string, checks: string[]): Promise<{ folder: string; needs: Needs }[]> {
  for (const folder of upwards(start)) {
    const all = await Promise.all(STACKS.map((stack) => stack.needs(tree, folder, checks)));
    const used = all.flatMap((needs) => (needs ? [{ folder, needs }] : []));
    if (used.length > 0) return used;
  }
  return [];
}
