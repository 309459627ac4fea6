import { type Mirror, SCAFFOLDER } from "../workspace/mirror.js";
import { STACKS } from "./stacks/all.js";
import { belongsToTests, changedTestFiles, isNamedAsTest, isTestFile } from "./test-files.js";
import { changedPaths, type Tree } from "./tree.js";

const SCAFFOLD = { message: "New tests on the old code", author: SCAFFOLDER };

/** The files that gained tests. Tests inside a source file are not `separable`: they cannot run without it. */
export async function newTests(before: Tree, after: Tree): Promise<{ tests: string[]; separable: boolean }> {
  const { old, now } = await changedTestFiles(before, after);
  const oldCode = new Map(old.map(({ path, code }) => [path, code]));
  const moved = new Set(oldCode.values());
  const known = new Set(old.flatMap(({ tests }) => tests.map(({ body }) => body.replace(/\s/g, ""))));
  const gained = now
    .filter(({ path, code, tests }) =>
      tests.length > 0
        ? tests.some(({ body }) => !known.has(body.replace(/\s/g, "")))
        : isNamedAsTest(path) && !moved.has(code) && code.length > (oldCode.get(path)?.length ?? 0),
    )
    .map(({ path }) => path);
  const apart = gained.filter(isTestFile);
  return { tests: apart.length > 0 ? apart : gained, separable: apart.length > 0 };
}

/** A commit with the code of `from`, and the tests and dependencies of `to`. */
export async function commitTestsOnly(
  mirror: Mirror,
  from: string,
  to: string,
  before: Tree,
  after: Tree,
): Promise<string> {
  const paths = changedPaths(before, after).filter(
    (path) => belongsToTests(path) || STACKS.some(({ inputs }) => inputs.test(path)),
  );
  return mirror.commit({ ...SCAFFOLD, tree: await mirror.graft(from, to, paths), parents: [from] });
}
