import { posix } from "node:path";
import { type Entry, MAKEFILE_NAMES } from "../makefile.js";
import type { Calls } from "./calls.js";
import { readMakefiles, variablesIn } from "./makefiles.js";

/** Names that change how every recipe runs. */
const SWITCHES = [
  ".IGNORE",
  ".ONESHELL",
  ".DEFAULT",
  ".DEFAULT_GOAL",
  "SHELL",
  ".SHELLFLAGS",
  "MAKEFLAGS",
  "GNUMAKEFLAGS",
];

/** Notes the rules and variables that `make` reaches with these arguments, and follows their recipes. */
export async function followMake(calls: Calls, args: string[], start: string, depth: number): Promise<void> {
  const { tree } = calls;
  const { folder, files, goals } = readArguments(args, start);
  const main = files.find((path) => tree.has(path));
  if (!main) return;
  const makefiles = await readMakefiles(tree, main, folder);
  for (const { path, directives } of makefiles.sources) {
    if (directives.length === 0) continue;
    calls.define({ kind: "hook", name: "what is included or exported", path, line: 1, text: directives.join("\n") });
  }

  // It grows while it is walked, by each variable and prerequisite that is met.
  const reached = new Set([...(goals.length > 0 ? goals : [makefiles.defaultGoal]), ...SWITCHES]);
  const reach = (names: string[]): void => {
    for (const name of names) reached.add(name);
  };
  for (const name of reached) {
    const isSwitch = SWITCHES.includes(name);
    for (const { path, variables } of makefiles.sources) {
      const entry = variables.get(name);
      if (!entry) continue;
      const [line, text] = [entry.line, textOf(entry)];
      calls.define({ kind: isSwitch ? "hook" : "variable", name: `the variable ${name}`, path, line, text });
      reach(variablesIn(text));
    }
    for (const { path, name: target, entry } of makefiles.rulesFor(name)) {
      const [line, text] = [entry.line, textOf(entry)];
      const isNew = calls.define({
        kind: isSwitch ? "hook" : "target",
        name: `the target ${target}`,
        path,
        line,
        text,
      });
      if (!isNew) continue;
      // Make does nothing for a target that exists and is not phony.
      const file = posix.join(folder, name);
      if (goals.includes(name) && !makefiles.phony.has(name) && (tree.has(file) || tree.hasFolder(file))) {
        const why = `${file} exists, and ${name} is not in .PHONY`;
        calls.define({ kind: "hook", name: `whether ${name} counts as up to date`, path, line, text: why });
      }
      reach(variablesIn(`${target} ${text}`));
      reach(makefiles.expand(entry.heads.join(" ")).split(/[\s:|]+/));
      for (const command of commandsOf(entry)) {
        await calls.follow(makefiles.expand(command).replace(/^[@+-]+/, ""), folder, depth);
      }
    }
  }
}

/** Where `make` works, the files that it would try in turn, and the targets that it is given. */
function readArguments(args: string[], start: string): { folder: string; files: string[]; goals: string[] } {
  const option = (flag: string): string | undefined => args.find((_, index) => args[index - 1] === flag);
  const folder = posix.join(start, option("-C") ?? ".", ".");
  return {
    folder,
    files: [option("-f") ?? MAKEFILE_NAMES].flat().map((name) => posix.join(folder, name)),
    goals: args.filter((word, index) => !/^-|=|^\d+$/.test(word) && !/^-[Cf]$/.test(args[index - 1] ?? "")),
  };
}

/** A recipe may begin on the rule's own line, after a semicolon. */
function commandsOf({ heads, recipe }: Entry): string[] {
  return [...heads.flatMap((head) => head.split(";").slice(1)), ...recipe];
}

function textOf({ heads, recipe }: Entry): string {
  return [...heads, ...recipe].join("\n");
}
