import { posix } from "node:path";
import semver from "semver";
import { textAt } from "../documents.js";
import type { Tree } from "../tree.js";
import { type Manager, managerOf } from "./node-managers.js";
import { INSTALL_HOOKS, type NodeProject, type Package, readNodeProject } from "./node-project.js";
import { runIn, type Stack, type Tool } from "./stack.js";

const TYPE_SCRIPTS = ["typecheck", "type-check", "check-types", "check:types", "test:types"];
const PLACEHOLDER = /no test specified/;
/** Install hooks that read no source: they set up git hooks, apply patches or insist on a package manager. */
export const HARMLESS_HOOK =
  /^(?:(?:npx|pnpm|pnpm exec|yarn|bunx) )?(?:husky(?: install)?|simple-git-hooks|lefthook install|patch-package|only-allow \w+|is-ci|true|exit 0)$/;

export const node: Stack = {
  inputs:
    /(?:^|\/)(?:package\.json|package-lock\.json|npm-shrinkwrap\.json|pnpm-(?:lock|workspace)\.yaml|\.pnpmfile\.[cm]js|yarn\.lock|\.yarnrc(?:\.yml)?|bun\.lockb?|bunfig\.toml|\.npmrc)$|(?:^|\/)(?:\.yarn|patches)\/|\.patch$/,

  async checks(tree, folder, change) {
    const project = await readNodeProject(tree, folder);
    if (!project) return [];
    const manager = await managerOf(tree, project.root);
    const later = (change === tree ? project : await readNodeProject(change, folder))?.members ?? [];
    const run = (script: string): string[] => scriptCommands(project, manager, script, later);
    // A script named `types` may just as well write declarations.
    const names = project.own.scripts.get("types")?.includes("--noEmit") ? [...TYPE_SCRIPTS, "types"] : TYPE_SCRIPTS;
    const own = names.find((script) => project.own.scripts.has(script));
    // Each member may have its own name for it.
    const types = own === undefined ? names.flatMap(run) : run(own);
    const usesTsc = own === undefined && types.length === 0 && (await canRunTsc(tree, project));
    return [
      ...(needsBuild(tree, project) ? run("build") : []),
      ...(usesTsc ? [`${manager.exec} tsc --noEmit --skipLibCheck`] : types),
      ...run("lint"),
      ...run("test"),
    ];
  },

  async needs(tree, folder) {
    const project = await readNodeProject(tree, folder);
    if (!project) return null;
    const { root, members } = project;
    const manager = await managerOf(tree, root);
    const readsSource = [root, ...members].some((found) => installReadsSource(tree, found));
    // Yarn 2 and later runs no script before an install, even an empty one.
    const installs = readsSource || members.length + root.dependencies.size > 0 || manager.program === "yarn";
    return {
      tools: [{ name: "Node", probe: "node --version", wanted: await wantedNode(tree, project) }],
      provision: manager.provision.map((step) => runIn(root.folder, folder, step)),
      install: installs ? [runIn(root.folder, folder, manager.install)] : [],
      readsSource,
      env: manager.env,
    };
  },
};

/** `later` are the members as the change leaves them. A run over the whole workspace would find those by itself. */
function scriptCommands(
  { own, root, members }: NodeProject,
  manager: Manager,
  script: string,
  later: Package[],
): string[] {
  const has = ({ scripts }: Package): boolean =>
    !!scripts.get(script)?.trim() && !PLACEHOLDER.test(scripts.get(script) ?? "");
  const command = `${manager.program} run ${script}`;
  if (has(own)) return script !== "test" && isRunByTest(own, script) ? [] : [command];
  if (own.folder !== root.folder || !members.some(has)) return [];
  const hasPlaceholder = members.some((member) => member.scripts.has(script) && !has(member));
  return hasPlaceholder
    ? [...new Set([...members, ...later].filter(has).map((member) => runIn(member.folder, own.folder, command)))]
    : [manager.each(script)];
}

function isRunByTest({ scripts }: Package, script: string): boolean {
  const steps = ["pretest", "test", "posttest"].flatMap((name) => scripts.get(name)?.split("&&") ?? []);
  return steps.some((step) => step.trim().replace(/^(?:npm|pnpm|yarn|bun)(?: run)? /, "") === script);
}

/** Members that import each other through built files cannot be checked until those exist. */
function needsBuild(tree: Tree, { members }: NodeProject): boolean {
  const imported = new Set(members.flatMap(({ dependencies }) => [...dependencies.keys()]));
  return members.some(({ folder, manifest, scripts }) => {
    const entry = ["main", "module", "exports"].map((field) => textAt(manifest, field)).find(Boolean);
    const isBuilt = entry
      ? !tree.has(posix.join(folder, entry))
      : /"\.\/(?:dist|build)\//.test(JSON.stringify(manifest));
    return scripts.has("build") && imported.has(textAt(manifest, "name")) && isBuilt;
  });
}

async function canRunTsc(tree: Tree, { own, root, members }: NodeProject): Promise<boolean> {
  const config = await tree.read(posix.join(own.folder, "tsconfig.json"));
  // Such a file only lists other projects, or is shared by a workspace's members: `tsc` would check the wrong thing.
  const checksNothing = /"references"/.test(config) && /"(?:files|include)"\s*:\s*\[\s*\]/.test(config);
  const isShared = members.length > 0 && own.folder === root.folder;
  const testRunsIt = ["pretest", "test"].some((name) => /\btsc\b/.test(own.scripts.get(name) ?? ""));
  const installed = [own, root].some(({ dependencies }) => dependencies.has("typescript"));
  return config !== "" && installed && !checksNothing && !isShared && !testRunsIt;
}

function installReadsSource(tree: Tree, { folder, scripts, manifest }: Package): boolean {
  const hookSteps = INSTALL_HOOKS.flatMap((hook) => scripts.get(hook)?.split(/&&|\|\|/) ?? []);
  return (
    hookSteps.some((step) => !HARMLESS_HOOK.test(step.trim())) ||
    tree.has(posix.join(folder, "binding.gyp")) ||
    // These are copied, not linked; Prisma generates its client from the repository's schema.
    /"file:|"injected":true|"@prisma\/client"|\.tgz"/.test(JSON.stringify(manifest) ?? "")
  );
}

async function wantedNode(tree: Tree, { own, root }: NodeProject): Promise<Tool["wanted"]> {
  const file = tree.nearest(own.folder, ".node-version", ".nvmrc");
  const major = file && /^\s*v?(\d+)/.exec(await tree.read(file))?.[1];
  if (file && major) return { range: major, file };
  const declaring = [own, root].find(({ manifest }) => semver.validRange(textAt(manifest, "engines.node") || "none"));
  return (
    declaring && {
      range: textAt(declaring.manifest, "engines.node"),
      file: posix.join(declaring.folder, "package.json"),
    }
  );
}
