import { posix } from "node:path";
import { type Entry, type Makefile, parseMakefile } from "../makefile.js";
import type { Tree } from "../tree.js";

const REFERENCE = /\$[({](?:call )?([\w.-]+)(?:[:,][^(){}]*)?[)}]/g;
const EXPANSIONS = 3;
const EXPANDED_LENGTH = 20_000;

type Source = Makefile & { path: string };

interface Rule {
  path: string;
  /** The target as it is written, which may be a pattern or hold variables. */
  name: string;
  entry: Entry;
}

/** A Makefile and those that it includes, read as one. */
export class Makefiles {
  readonly phony: Set<string>;
  private readonly byTarget = new Map<string, Rule[]>();
  private readonly patterns: Rule[];

  constructor(readonly sources: Source[]) {
    const declared = this.entries("targets", ".PHONY").flatMap(({ heads }) => heads);
    this.phony = new Set(this.expand(declared.join(" ")).split(/[\s:]+/));
    const rules = sources.flatMap(({ path, targets }) => [...targets].map(([name, entry]) => ({ path, name, entry })));
    for (const rule of rules) {
      for (const name of this.expand(rule.name).split(" "))
        this.byTarget.set(name, [...(this.byTarget.get(name) ?? []), rule]);
    }
    this.patterns = rules.filter(({ name }) => name.includes("%"));
  }

  /** What `make` builds when it is given no target. */
  get defaultGoal(): string {
    const first = [...(this.sources[0]?.targets.keys() ?? [])].find((name) => !/^\.|%/.test(name));
    return this.assigned(".DEFAULT_GOAL").trim() || (first ?? "");
  }

  rulesFor(target: string): Rule[] {
    return this.byTarget.get(target) ?? this.patterns.filter(({ name }) => fits(target, name));
  }

  /** The text with its variables replaced, a few levels deep. */
  expand(text: string): string {
    let expanded = text;
    for (let pass = 0; pass < EXPANSIONS && expanded.length < EXPANDED_LENGTH; pass++) {
      expanded = expanded.replace(REFERENCE, (_, name) => this.assigned(name).slice(0, EXPANDED_LENGTH));
    }
    return expanded;
  }

  /** All that is ever assigned to a variable, whatever the conditions. */
  private assigned(name: string): string {
    if (name === "MAKE") return "make";
    return this.entries("variables", name)
      .flatMap(({ heads, recipe }) => [...heads.map((head) => head.replace(/^[^=]*=?/, "")), ...recipe])
      .join(" ");
  }

  private entries(table: "targets" | "variables", name: string): Entry[] {
    return this.sources.flatMap((source) => source[table].get(name) ?? []);
  }
}

export async function readMakefiles(tree: Tree, main: string, folder: string): Promise<Makefiles> {
  const paths = new Set([main]);
  const sources: Source[] = [];
  for (const path of paths) {
    const makefile = parseMakefile(await tree.read(path));
    sources.push({ ...makefile, path });
    const included = makefile.directives.flatMap((line) => /\bs?include (.*)/.exec(line)?.[1]?.split(" ") ?? []);
    for (const name of included) if (tree.has(posix.join(folder, name))) paths.add(posix.join(folder, name));
  }
  return new Makefiles(sources);
}

export function variablesIn(text: string): string[] {
  return [...text.matchAll(REFERENCE)].map(([, name = ""]) => name);
}

function fits(name: string, pattern: string): boolean {
  const [prefix = "", suffix = ""] = pattern.split("%");
  return prefix + suffix !== "" && name.startsWith(prefix) && name.endsWith(suffix);
}
