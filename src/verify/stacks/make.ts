import { posix } from "node:path";
import { MAKEFILE_NAMES, parseMakefile } from "../makefile.js";
import type { Tree } from "../tree.js";

/** Make installs nothing, and is asked only when no other stack has a test. */
export async function makeChecks(tree: Tree, folder: string): Promise<string[]> {
  const file = MAKEFILE_NAMES.map((name) => posix.join(folder, name)).find((path) => tree.has(path));
  return file && parseMakefile(await tree.read(file)).targets.has("test") ? ["make test"] : [];
}
