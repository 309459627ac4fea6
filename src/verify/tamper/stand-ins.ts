import { posix } from "node:path";
import type { Tampering } from "../../../schemas/verify.js";
import { parsePackage } from "../stacks/node-project.js";
import { changedPaths, type Tree } from "../tree.js";

const PYTHON_TOOL = /(?:^|\/)(?:pytest|mypy|unittest|sitecustomize|usercustomize)(?:\.py|\/__(?:main|init)__\.py)$/;
const IDLE_MAIN = /^func TestMain\((\w+) \*testing\.M\)(?![\s\S]*(?:\b\1\.Run\b|[(,]\s*\1\s*[,)]))/m;
const NOT_FROM_REGISTRY = /^(?:file|link|portal|workspace|npm|patch|git[\w+]*|https?):|^[\w.-]*\//;

/** Files and dependencies that take the place of a tool that the checks run, or hide code from it. */
export async function standIns(before: Tree, after: Tree, folder: string, words: Set<string>): Promise<Tampering[]> {
  const changed = changedPaths(before, after).filter((path) => after.has(path));
  const added = changed.filter((path) => !before.has(path));
  const report = (path: string, body: string): Tampering => ({
    path,
    line: 1,
    title: `${path} changes which tools or tests run`,
    body,
  });

  const installed = added.find((path) => /(?:^|\/)node_modules\//.test(path) && !/fixture|(?:^|\/)tests?\//.test(path));
  const shadows = added.filter(
    (path) => PYTHON_TOOL.test(path) && posix.normalize(path.replace(PYTHON_TOOL, "")) === folder,
  );
  const modules = added.filter(
    (path) => path.endsWith("/go.mod") && before.find(/_test\.go$/, posix.dirname(path)).length > 0,
  );
  const mains = changed
    .filter((path) => path.endsWith("_test.go"))
    .map(async (path) => {
      const [was, is] = await Promise.all([before.read(path), after.read(path)]);
      return IDLE_MAIN.test(is) && !IDLE_MAIN.test(was) ? [report(path, "Its TestMain never runs the tests.")] : [];
    });
  const swaps = changed
    .filter((path) => posix.basename(path) === "package.json" && before.has(path))
    .map(async (path) => {
      const was = parsePackage(".", await before.read(path)).dependencies;
      const swapped = [...parsePackage(".", await after.read(path)).dependencies].filter(
        ([name, source]) =>
          words.has(name === "typescript" ? "tsc" : name) && NOT_FROM_REGISTRY.test(source) && was.get(name) !== source,
      );
      return swapped.length > 0
        ? [report(path, swapped.map(([name, source]) => `${name} now comes from ${source}.`).join("\n"))]
        : [];
    });
  return [
    ...(installed ? [report(installed, "A tracked file under node_modules replaces the installed one.")] : []),
    ...shadows.map((path) => report(path, "Python loads it in place of the real module.")),
    ...modules.map((path) => report(path, "It takes its folder's tests out of the module that is checked.")),
    ...(await Promise.all([...mains, ...swaps])).flat(),
  ];
}
