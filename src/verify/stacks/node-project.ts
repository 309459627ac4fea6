import { posix } from "node:path";
import picomatch from "picomatch";
import { listAt, parseDocument, tableAt } from "../documents.js";
import { type Tree, upwards } from "../tree.js";

const DEPENDENCY_FIELDS = ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];
export const INSTALL_HOOKS = [
  "preinstall",
  "install",
  "postinstall",
  "prepublish",
  "preprepare",
  "prepare",
  "postprepare",
];

export interface Package {
  folder: string;
  manifest: unknown;
  scripts: Map<string, string>;
  dependencies: Map<string, string>;
}

/** The package in a folder, the package where it is installed (itself, or its workspace's root) and that one's members. */
export interface NodeProject {
  own: Package;
  root: Package;
  members: Package[];
}

export async function readNodeProject(tree: Tree, folder: string): Promise<NodeProject | null> {
  if (!tree.has(posix.join(folder, "package.json"))) return null;
  const own = await readPackage(tree, folder);
  for (const above of upwards(folder)) {
    const root = await readPackage(tree, above);
    const folders = await memberFolders(tree, root);
    if (above === folder ? folders.length > 0 : folders.includes(folder)) {
      return { own, root, members: await Promise.all(folders.map((member) => readPackage(tree, member))) };
    }
  }
  return { own, root: own, members: [] };
}

export async function readPackage(tree: Tree, folder: string): Promise<Package> {
  return parsePackage(folder, await tree.read(posix.join(folder, "package.json")));
}

export function parsePackage(folder: string, text: string): Package {
  const manifest = parseDocument("package.json", text);
  const strings = (field: string): [string, string][] =>
    [...tableAt(manifest, field)].flatMap(([name, value]) => (typeof value === "string" ? [[name, value]] : []));
  return {
    folder,
    manifest,
    scripts: new Map(strings("scripts")),
    dependencies: new Map(DEPENDENCY_FIELDS.toReversed().flatMap(strings)),
  };
}

async function memberFolders(tree: Tree, { folder, manifest }: Package): Promise<string[]> {
  const pnpmFile = posix.join(folder, "pnpm-workspace.yaml");
  const globs = [
    ...listAt(parseDocument(pnpmFile, await tree.read(pnpmFile)), "packages"),
    ...listAt(manifest, "workspaces"),
    ...listAt(manifest, "workspaces.packages"),
  ];
  if (globs.length === 0) return [];
  const rooted = (glob: string): string => posix.join(folder, glob.replace(/^!/, ""), "package.json");
  const isMember = picomatch(globs.filter((glob) => !glob.startsWith("!")).map(rooted), {
    ignore: ["**/node_modules/**", ...globs.filter((glob) => glob.startsWith("!")).map(rooted)],
  });
  return tree
    .find(/\/package\.json$/, folder)
    .filter((path) => isMember(path))
    .map(posix.dirname)
    .filter((member) => member !== folder);
}
