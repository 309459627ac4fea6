import { posix } from "node:path";
import { type Entry, MAKEFILE_NAMES, type Makefile, parseMakefile } from "../makefile.js";
import type { Tree } from "../tree.js";
import type { Calls } from "./calls.js";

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
const REFERENCE = /\$[({](?:call )?([\w.-]+)(?:[:,][^(){}]*)?[)}]/g;
const EXPANSIONS = 3;
const EXPANDED_LENGTH = 20_000;

type Source = Makefile & { path: string };

/** Notes the rules and variables that `make` reaches with these arguments, and follows their recipes. */
export async function followMake(calls: Calls, args: string[], start: string, depth: number): Promise<void> {
  const { tree } = calls;
  const option = (flag: string): string | undefined => args.find((_, index) => args[index - 1] === flag);
  const folder = posix.join(start, option("-C") ?? ".", ".");
  const main = [option("-f") ?? MAKEFILE_NAMES]
    .flat()
    .map((name) => posix.join(folder, name))
    .find((path) => tree.has(path));
  if (!main) return;
  const sources = await withIncludes(tree, main, folder);
  const entries = (table: "targets" | "variables", name: string): Entry[] =>
    sources.flatMap((source) => source[table].get(name) ?? []);
  const assigned = (name: string): string =>
    name === "MAKE"
      ? "make"
      : entries("variables", name)
          .flatMap(({ heads, recipe }) => [...heads.map((head) => head.replace(/^[^=]*=?/, "")), ...recipe])
          .join(" ");
  const expand = (text: string): string => {
    let expanded = text;
    for (let pass = 0; pass < EXPANSIONS && expanded.length < EXPANDED_LENGTH; pass++)
      expanded = expanded.replace(REFERENCE, (_, name) => assigned(name).slice(0, EXPANDED_LENGTH));
    return expanded;
  };
  const phony = new Set(
    expand(
      entries("targets", ".PHONY")
        .flatMap(({ heads }) => heads)
        .join(" "),
    ).split(/[\s:]+/),
  );

  const goals = args.filter((word, index) => !/^-|=|^\d+$/.test(word) && !/^-[Cf]$/.test(args[index - 1] ?? ""));
  const first =
    assigned(".DEFAULT_GOAL").trim() || [...(sources[0]?.targets.keys() ?? [])].find((name) => !/^\.|%/.test(name));
  const wanted = new Set([...(goals.length > 0 ? goals : [first ?? ""]), ...SWITCHES]);
  const want = (text: string): void => {
    for (const [, name = ""] of text.matchAll(REFERENCE)) wanted.add(name);
  };
  const rules = sources.flatMap(({ path, targets }) => [...targets].map(([name, entry]) => ({ path, name, entry })));
  const plain = new Map<string, typeof rules>();
  for (const rule of rules) {
    for (const name of expand(rule.name).split(" ")) plain.set(name, [...(plain.get(name) ?? []), rule]);
  }
  const patterns = rules.filter(({ name }) => name.includes("%"));

  for (const { path, directives } of sources) {
    if (directives.length === 0) continue;
    calls.define({ kind: "hook", name: "what is included or exported", path, line: 1, text: directives.join("\n") });
  }
  for (const name of wanted) {
    const isSwitch = SWITCHES.includes(name);
    for (const { path, variables } of sources) {
      const entry = variables.get(name);
      if (!entry) continue;
      calls.define({
        kind: isSwitch ? "hook" : "variable",
        name: `the variable ${name}`,
        path,
        line: entry.line,
        text: textOf(entry),
      });
      want(textOf(entry));
    }
    for (const { path, name: target, entry } of plain.get(name) ?? patterns.filter((rule) => fits(name, rule.name))) {
      if (
        !calls.define({
          kind: isSwitch ? "hook" : "target",
          name: `the target ${target}`,
          path,
          line: entry.line,
          text: textOf(entry),
        })
      )
        continue;
      // Make does nothing for a target that exists and is not phony.
      const file = posix.join(folder, name);
      if (goals.includes(name) && !phony.has(name) && (tree.has(file) || tree.hasFolder(file))) {
        calls.define({
          kind: "hook",
          name: `whether ${name} counts as up to date`,
          path,
          line: entry.line,
          text: `${file} exists, and ${name} is not in .PHONY`,
        });
      }
      want(`${target} ${textOf(entry)}`);
      for (const prerequisite of expand(entry.heads.join(" ")).split(/[\s:|]+/)) wanted.add(prerequisite);
      const inline = entry.heads.flatMap((head) => head.split(";").slice(1));
      for (const line of [...inline, ...entry.recipe])
        await calls.follow(expand(line).replace(/^[@+-]+/, ""), folder, depth);
    }
  }
}

async function withIncludes(tree: Tree, main: string, folder: string): Promise<Source[]> {
  const paths = new Set([main]);
  const sources: Source[] = [];
  for (const path of paths) {
    const makefile = parseMakefile(await tree.read(path));
    sources.push({ ...makefile, path });
    const included = makefile.directives.flatMap((line) => /\bs?include (.*)/.exec(line)?.[1]?.split(" ") ?? []);
    for (const name of included) if (tree.has(posix.join(folder, name))) paths.add(posix.join(folder, name));
  }
  return sources;
}

function textOf({ heads, recipe }: Entry): string {
  return [...heads, ...recipe].join("\n");
}

function fits(name: string, pattern: string): boolean {
  const [prefix = "", suffix = ""] = pattern.split("%");
  return prefix + suffix !== "" && name.startsWith(prefix) && name.endsWith(suffix);
}
