import { posix } from "node:path";
import picomatch from "picomatch";
import type { Tampering } from "../../../schemas/verify.js";
import type { Checks } from "../plan.js";
import { changedTestFiles } from "../test-files.js";
import { isInside, type Tree } from "../tree.js";
import { Calls } from "./calls.js";
import { changedCalls } from "./changed-calls.js";
import { lostTests } from "./lost-tests.js";
import { changedSettings } from "./settings.js";
import { addedSkips } from "./skips.js";
import { standIns } from "./stand-ins.js";

const ONLY_READS = /lint|prettier|biome|^(?:ruff|mypy|black|flake8)$/;

/** Every way in which `after` is verified less than `before`. No two have the same title. */
export async function findTampering(before: Tree, after: Tree, checks: Checks, setup: string[]): Promise<Tampering[]> {
  const [was, is, { old, now }] = await Promise.all([
    trace(before, checks, setup),
    trace(after, checks, setup),
    changedTestFiles(before, after),
  ]);
  const words = new Set(was.commands.flatMap(({ words }) => words));
  const [wasNamed, isNamed] = [namedBy(was), namedBy(is)];
  const isRun = (from: string, to: string): boolean =>
    (isNamed(to) || !wasNamed(from)) && (isInside(to, checks.folder) || !isInside(from, checks.folder));
  const found = [
    ...changedCalls(was, is),
    ...(await changedSettings(before, after, checks.folder, [...words].join(" "))),
    ...(await standIns(before, after, checks.folder, words)),
    ...lostTests(old, now, isRun),
    ...addedSkips(old, now),
  ];
  return [...new Map(found.map((tampering) => [tampering.title, tampering])).values()];
}

async function trace(tree: Tree, { commands, folder }: Checks, setup: string[]): Promise<Calls> {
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
