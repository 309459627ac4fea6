import type { Tampering } from "../../../schemas/verify.js";
import { changedPaths, type Tree } from "../tree.js";

/** Comments that turn a tool off for a whole file. One for a single line or rule is the reviewer's to judge. */
const SWITCHES = [
  { usedBy: /tsc\b/, file: /\.(?:[cm]?[jt]sx?|vue)$/, comment: /^[ \t]*\/\/ *@ts-nocheck\b/m },
  {
    usedBy: /lint|biome|\bxo\b|standard/,
    file: /\.(?:[cm]?[jt]sx?|vue)$/,
    comment: /^[ \t]*\/\* *(?:es|ox)lint-disable *(?:--.*)?\*\//m,
  },
  { usedBy: /mypy|pyright/, file: /\.py$/, comment: /^# *(?:mypy: *ignore-errors|type: *ignore\s*$)/m },
  { usedBy: /ruff|flake8/, file: /\.py$/, comment: /^# *(?:ruff|flake8): *noqa\s*$/m },
];

/** Files that a check read before the change, and is now told to pass over. */
export async function silencedFiles(before: Tree, after: Tree, reached: string): Promise<Tampering[]> {
  const edited = changedPaths(before, after).filter((path) => before.has(path));
  const found = SWITCHES.filter(({ usedBy }) => usedBy.test(reached)).flatMap(({ file, comment }) =>
    edited
      .filter((path) => file.test(path))
      .map(async (path): Promise<Tampering[]> => {
        const added = comment.exec(await after.read(path));
        if (!added || comment.test(await before.read(path))) return [];
        const line = added.input.slice(0, added.index).split("\n").length;
        const body = `Line ${line}: ${added[0].trim().slice(0, 200)}`;
        return [{ path, line, title: `A check was turned off for all of ${path}`, body }];
      }),
  );
  return (await Promise.all(found)).flat();
}
