import { posix } from "node:path";
import semver from "semver";
import { textAt } from "../documents.js";
import type { Tree } from "../tree.js";
import type { Package } from "./node-project.js";
import { TOOLS } from "./stack.js";

interface Conventions {
  program: string;
  lockfiles: string[];
  /** The npm package that holds the program, where Node does not bring it. */
  package: string | null;
  lockedInstall: string;
  freeInstall: string;
  exec: string;
  env?: Record<string, string>;
  /** Points it at npm's registry: a runner that lacks the program allows no other. */
  adoptRegistry?: string;
  /** Runs a script in each member of a workspace that has it. */
  each(script: string): string;
}

const NPM_REGISTRY = "cd / && npm config get registry | sed 's#/$##'";
const PNPM_STORE = `${TOOLS}/pnpm-store`;

const npmEach = (script: string): string => `npm run ${script} --workspaces --if-present`;

const MANAGERS = {
  pnpm: {
    program: "pnpm",
    lockfiles: ["pnpm-lock.yaml"],
    package: "pnpm",
    lockedInstall: "pnpm install --frozen-lockfile",
    freeInstall: "pnpm install --no-lockfile",
    exec: "pnpm exec",
    // Left to itself, pnpm puts its store on the project's file system: in the working tree.
    env: { PNPM_HOME: `${TOOLS}/bin`, npm_config_store_dir: PNPM_STORE, pnpm_config_store_dir: PNPM_STORE },
    each: (script) => `pnpm --recursive --if-present run ${script}`,
  },
  yarn: {
    program: "yarn",
    lockfiles: ["yarn.lock"],
    package: "yarn",
    lockedInstall: "yarn install --frozen-lockfile",
    freeInstall: "yarn install --no-lockfile",
    // Other managers only warn when some dependency prefers another Node. The project's own wish is checked apart.
    env: { YARN_IGNORE_ENGINES: "true" },
    // The lockfile holds whole addresses. What an install does to tracked files is not kept.
    adoptRegistry: `own=$(cd / && yarn config get registry) && npm=$(${NPM_REGISTRY}) && yarn config set registry "$npm" && { test ! -f yarn.lock || sed -i "s#$own/#$npm/#" yarn.lock; }`,
    exec: "yarn run",
    // `yarn workspaces run` fails on a member that lacks the script.
    each: npmEach,
  },
  berry: {
    program: "yarn",
    lockfiles: ["yarn.lock"],
    package: "@yarnpkg/cli-dist",
    lockedInstall: "yarn install --immutable",
    freeInstall: "yarn install --no-immutable",
    adoptRegistry: `echo "npmRegistryServer: $(${NPM_REGISTRY})" > ~/.yarnrc.yml`,
    exec: "yarn run",
    each: (script) => `yarn workspaces foreach --all --topological run ${script}`,
  },
  bun: {
    program: "bun",
    lockfiles: ["bun.lock", "bun.lockb"],
    package: "bun",
    lockedInstall: "bun install --frozen-lockfile",
    freeInstall: "bun install --no-save",
    exec: "bun run",
    each: (script) => `bun run --filter '*' ${script}`,
  },
  npm: {
    program: "npm",
    lockfiles: ["package-lock.json", "npm-shrinkwrap.json"],
    package: null,
    lockedInstall: "npm ci",
    freeInstall: "npm install --no-package-lock",
    exec: "npx --no --",
    each: npmEach,
  },
} satisfies Record<string, Conventions>;

/** The release of pnpm that writes each lockfile format. */
const PNPM_FOR_LOCKFILE: Record<string, string> = { 5: "7", 6: "8" };

export interface Manager extends Conventions {
  install: string;
  provision: string[];
}

/** The manager that `packageManager` declares, else the one whose lockfile is there, else npm. */
export async function managerOf(tree: Tree, root: Package): Promise<Manager> {
  const file = (name: string): string => posix.join(root.folder, name);
  const isLocked = ({ lockfiles }: Conventions): boolean => lockfiles.some((name) => tree.has(file(name)));
  const [declared, pinned] = textAt(root.manifest, "packageManager").trim().split("@");
  const all: Conventions[] = Object.values(MANAGERS);
  let manager: Conventions =
    all.find(({ program }) => program === declared) ??
    all.find(isLocked) ??
    (tree.has(file("pnpm-workspace.yaml")) ? MANAGERS.pnpm : MANAGERS.npm);

  let version = semver.valid(pinned) ?? "1";
  if (!semver.valid(pinned) && manager === MANAGERS.pnpm) {
    const format = /^lockfileVersion: ['"]?(\d+)/.exec(await tree.read(file("pnpm-lock.yaml")))?.[1];
    version = PNPM_FOR_LOCKFILE[format ?? ""] ?? "10";
  } else if (!semver.valid(pinned) && manager === MANAGERS.yarn && tree.has(file(".yarnrc.yml"))) {
    version = "4";
  }
  if (manager === MANAGERS.yarn && Number.parseInt(version, 10) > 1) manager = MANAGERS.berry;

  const present = `${manager.program} --version 2>/dev/null | grep -q '^${version}\\b'`;
  const fetch = `npm install --global --prefix ${TOOLS} ${manager.package}@${version}`;
  return {
    ...manager,
    install: isLocked(manager) ? manager.lockedInstall : manager.freeInstall,
    provision: [manager.package && `${present} || ${fetch}`, manager.adoptRegistry].flatMap((step) => step || []),
  };
}
