import { posix } from "node:path";
import picomatch from "picomatch";
import { HARMLESS_HOOK } from "../stacks/node.js";
import { INSTALL_HOOKS, type NodeProject, type Package, readNodeProject, readPackage } from "../stacks/node-project.js";
import { withoutComments } from "../test-files.js";
import type { Tree } from "../tree.js";
import { followMake } from "./make-calls.js";

const SCRIPT_RUNNER = /^(?:npm|pnpm|yarn|bun|turbo|lerna|nx|run-[sp]|npm-run-all2?|concurrently|--run)$/;
const ACROSS_MEMBERS = /^(?:turbo|lerna|nx|workspaces?|-(?:r|F|w|ws)|--(?:recursive|filter|workspaces?)(?:=.*)?)$/;
const INTERPRETER = /^(?:\.|source|(?:ba|z|da)?sh|node|tsx|ts-node|bun|deno|zx|python[\d.]*|ruby|perl)$/;
/** A check may start the product too, and changing that is the task. */
const TOOLING =
  /(?:^|\/)(?:scripts?|tools?|\.?ci|\.github|hack|tests?)\/|(?:^|[/._-])(?:tests?|checks?|lint|verify|ci|run)(?:[._-][^/]*)?$/;
const MAX_DEPTH = 30;

/** Something in the repository that decides what a command does. */
export interface Definition {
  /** A `hook` takes effect merely by existing. */
  kind: "script" | "hook" | "target" | "variable" | "file";
  /** As in "the test script". */
  name: string;
  path: string;
  line: number;
  text: string;
}

/** Follows commands into the package scripts, Make rules and script files that they call. */
export class Calls {
  readonly definitions = new Map<string, Definition>();
  /** Every simple command on the way, as words. */
  readonly commands: { folder: string; words: string[] }[] = [];
  private readonly projects = new Map<string, NodeProject | null>();

  constructor(readonly tree: Tree) {}

  /** Notes a definition, and says whether it is new. */
  define(definition: Definition): boolean {
    const key = `${definition.path} ${definition.name}`;
    if (this.definitions.has(key)) return false;
    this.definitions.set(key, definition);
    return true;
  }

  async follow(text: string, start: string, depth = 0): Promise<void> {
    if (depth > MAX_DEPTH) return;
    let folder = start;
    for (const command of text.replaceAll("\\\n", " ").split(/[;|&\n`]|\$\((?=\w+ )|(?<!\$)\((?=\w+ )/)) {
      const words = command
        .replace(/["']/g, "")
        .split(/\s+/)
        .map((word) => word.replace(/^[@(]|(?<!\(.*)\)$/g, ""))
        .filter(Boolean);
      this.commands.push({ folder, words });
      if (words[0] === "cd" && words[1] && this.tree.hasFolder(posix.join(folder, words[1], ".")))
        folder = posix.join(folder, words[1], ".");
      const make = words.indexOf("make");
      const runner = words.findIndex((word) => SCRIPT_RUNNER.test(word));
      if (make !== -1) await followMake(this, words.slice(make + 1), folder, depth + 1);
      if (runner !== -1) await this.followScripts(words.slice(runner), folder, depth + 1);
      await this.followFile(words, folder, depth + 1);
    }
  }

  /** These run before every check, and can replace any installed tool. */
  async followInstallHooks(folder: string): Promise<void> {
    const project = await this.project(folder);
    for (const found of project ? [project.root, ...project.members] : []) {
      for (const name of INSTALL_HOOKS) {
        if (!HARMLESS_HOOK.test(found.scripts.get(name) ?? "true")) await this.defineScript("hook", found, name);
      }
    }
  }

  private async followScripts(words: string[], folder: string, depth: number): Promise<void> {
    const project = await this.project(folder);
    const values = words.map((word) => word.replace(/^(?:--[\w-]+=|npm:)/, "").replace(/^t$/, "test"));
    const named = values
      .map((value) => posix.join(folder, value, "package.json"))
      .filter((path) => this.tree.has(path));
    const packages = [
      ...(project ? [project.own] : []),
      ...(project && words.some((word) => ACROSS_MEMBERS.test(word)) ? project.members : []),
      ...(await Promise.all(named.map((path) => readPackage(this.tree, posix.dirname(path))))),
    ];
    const isWanted = picomatch(values.filter((value) => /^\w/.test(value)));
    for (const found of packages) {
      for (const script of [...found.scripts.keys()].filter((name) => isWanted(name))) {
        for (const name of [`pre${script}`, script, `post${script}`]) {
          const text = await this.defineScript(name === script ? "script" : "hook", found, name);
          if (text) await this.follow(text, found.folder, depth);
        }
      }
    }
  }

  /** The script's text, if it exists and was not met before. */
  private async defineScript(
    kind: "script" | "hook",
    { folder, scripts }: Package,
    name: string,
  ): Promise<string | undefined> {
    const text = scripts.get(name);
    if (text === undefined) return undefined;
    const path = posix.join(folder, "package.json");
    const source = await this.tree.read(path);
    const line = source
      .slice(0, Math.max(0, source.indexOf(`"${name}"`, source.indexOf('"scripts"'))))
      .split("\n").length;
    return this.define({ kind, name: `the ${name} script`, path, line, text }) ? text : undefined;
  }

  private async followFile(words: string[], folder: string, depth: number): Promise<void> {
    const program = words.findIndex((word) => !/=|^(?:if|then|else|do|exec|time|env|!)$/.test(word));
    const interpreter = words.findIndex((word, index) => INTERPRETER.test(word) && (word !== "." || index === program));
    const candidates = [
      words[program]?.includes("/") ? words[program] : "",
      ...(interpreter === -1 ? [] : words.slice(interpreter + 1)),
    ];
    const path = candidates
      .map((word = "") => posix.join(folder, word))
      .flatMap((named) => [named, `${named}.js`])
      .find((named) => this.tree.has(named));
    const isTheCheck = depth === 1 && path?.endsWith(".sh");
    if (!path || !(isTheCheck || (TOOLING.test(path) && !/^(?:src|lib|app)\//.test(path)))) return;
    const text = withoutComments(path, await this.tree.read(path));
    const isShell = path.endsWith(".sh") || /^#!.*sh\b/.test(text);
    if (!this.define({ kind: "file", name: "the script", path, line: 1, text }) || !isShell) return;
    const here = posix.relative(`/${folder}`, `/${posix.dirname(path)}`) || ".";
    await this.follow(text.replace(/\$\(dirname "?\$\{?(?:0|BASH_SOURCE[^)"]{0,4})\}?"?\)/g, here), folder, depth);
  }

  private async project(folder: string): Promise<NodeProject | null> {
    const home = posix.dirname(this.tree.nearest(folder, "package.json") ?? "package.json");
    if (!this.projects.has(home)) this.projects.set(home, await readNodeProject(this.tree, home));
    return this.projects.get(home) ?? null;
  }
}
