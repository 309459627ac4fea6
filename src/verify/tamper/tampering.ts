import { posix } from "node:path";
import picomatch from "picomatch";
import type { Checklist, Tampering } from "../../../schemas/verify.js";
import { uniqueBy } from "../../basics/unique-by.js";
import { changedTestFiles, isNamedAsTest } from "../test-files.js";
import { isInside, type Tree } from "../tree.js";
import { Calls } from "./calls.js";
import { changedCalls } from "./changed-calls.js";
import { lostTests } from "./lost-tests.js";
import { pairTests } from "./pairing.js";
import { changedSettings, pytestPaths } from "./settings.js";
import { silencedFiles } from "./silenced-files.js";
import { addedSkips } from "./skips.js";
import { standIns } from "./stand-ins.js";

const ONLY_READS = /lint|prettier|biome|^(?:ruff|mypy|black|flake8)$/;
/** Where runners do not look, and the Go files that are built for another system. */
const PASSED_OVER =
  /(?:^|\/)(?:\.[^/]+|dist|build)\/|(?:^|\/)[._].*\.go$|_(?:windows|darwin|\w+bsd|js|wasm|plan9)_test\.go$/;

/** Every way in which `after` is verified less than `before`. No two have the same title. */
export async function findTampering(
  before: Tree,
  after: Tree,
  checks: Checklist,
  setup: string[],
): Promise<Tampering[]> {
  const [was, is, files, searched] = await Promise.all([
    trace(before, checks, setup),
    trace(after, checks, setup),
    changedTestFiles(before, after),
    pytestPaths(after, checks.folder),
  ]);
  const words = new Set(was.commands.flatMap(({ words }) => words));
  const reached = [...words].join(" ");
  const [wasNamed, isNamed] = [namedBy(was), namedBy(is)];
  const waysToBeFound = [
    isNamedAsTest,
    (path: string) => !PASSED_OVER.test(path),
    (path: string) => isInside(path, checks.folder),
    (path: string) => searched.some((folder) => isInside(path, folder)),
  ];
  const canMove = (from: string, to: string): boolean =>
    from === to || ((isNamed(to) || !wasNamed(from)) && waysToBeFound.every((finds) => finds(to) || !finds(from)));
  const suite = { ...files, canMove };
  const forebears = pairTests(suite);
  const found = [
    ...changedCalls(was, is),
    ...(await changedSettings(before, after, checks.folder, reached)),
    ...(await standIns(before, after, checks.folder, words)),
    ...(await silencedFiles(before, after, reached)),
    ...lostTests(suite, forebears),
    ...addedSkips(suite, forebears),
  ];
  return uniqueBy(found, ({ title }) => title);
}

async function trace(tree: Tree, { commands, folder }: Checklist, setup: string[]): Promise<Calls> {
  const calls = new Calls(tree);
  for (const command of commands) await calls.follow(command, folder);
  for (const command of setup) await calls.follow(command, ".");
  await calls.followInstallHooks(folder);
  return calls;
}

/** Whether some command names a path: itself, through a glob or by a folder above it. */
function namedBy({ commands }: Calls): (path: string) => boolean {
  const globs = commands
    .filter(({ words }) => !words.some((word) => ONLY_READS.test(word)))
    .flatMap(({ folder, words }) =>
      words
        .filter(
          (word, index) =>
            /^[\w.*]/.test(word) &&
            word.length < 200 &&
            !/^(?:run|npm|pnpm|yarn|bun|make|go|cargo|forge)$/.test(words[index - 1] ?? ""),
        )
        .map((word) => posix.join(folder, word.replace(/\/(?:\.\.\.)?$/, ""))),
    );
  let matches: ((path: string) => boolean) | undefined;
  return (path) => {
    matches ??= picomatch([...new Set(globs)].flatMap((glob) => [glob, `${glob}/**`, `${glob}.*`]));
    return matches(path);
  };
}
