import { posix } from "node:path";
import type { Checklist, Trouble } from "../../schemas/verify.js";
import type { Project } from "./project.js";
import { STACKS } from "./stacks/all.js";
import { makeChecks } from "./stacks/make.js";
import type { Tree } from "./tree.js";

export type Plan = ({ kind: "checks" } & Checklist) | { kind: "off" } | ({ kind: "no_verifier" } & Trouble);

const NAME_A_CHECK =
  'Name a check with `/camus retry --verify "COMMAND"` or with `verify` in .github/camus.yml. ' +
  "To go without, set `verify: none` there.";

/** The checks from `--verify`, else from the configuration, else from what the base commit holds. */
export async function planChecks(
  base: Tree,
  { config, options }: Pick<Project, "config" | "options">,
  change: Tree = base,
): Promise<Plan> {
  const folder = folderOf(options);
  const named = [options.verify?.trim() || config.verify || []].flat();
  if (named.length === 1 && named[0]?.toLowerCase() === "none") return { kind: "off" };
  const commands = named.length > 0 ? named : await detectChecks(base, folder, change);
  if (commands.length > 0) return { kind: "checks", commands, folder };
  if (folder !== "." && !base.hasFolder(folder)) {
    return { kind: "no_verifier", cause: `The repository has no folder ${folder}.`, remedy: "Correct `--path`." };
  }
  const place = folder === "." ? "at the repository's root" : `in ${folder}`;
  const cause = `Camus found no Node, Python, Rust, Go, Foundry or Make checks ${place}.`;
  return { kind: "no_verifier", cause, remedy: NAME_A_CHECK };
}

export function folderOf({ path = "." }: Project["options"]): string {
  return posix.resolve("/", path.trim()).slice(1) || ".";
}

/** Whether a check only reads the code: it runs no test, and leaves nothing that a later check needs. */
export function isStatic(command: string): boolean {
  return (
    /^[\w -]*\b(?:lint|type-?check|check[-:]types|tsc --noEmit|mypy|pyright)\b[\w .-]*$/.test(command) &&
    !/test/.test(command)
  );
}

export function runsTests(command: string): boolean {
  return /\b(?:py)?test\b(?!:types)/.test(command);
}

async function detectChecks(base: Tree, folder: string, change: Tree): Promise<string[]> {
  const found = (await Promise.all(STACKS.map((stack) => stack.checks(base, folder, change)))).flat();
  return found.some(runsTests) ? found : [...found, ...(await makeChecks(base, folder))];
}
