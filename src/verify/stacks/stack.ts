import { posix } from "node:path";
import { HOME } from "../../sandbox/spec.js";
import type { Tree } from "../tree.js";

/** One language's or build tool's conventions. Every command runs in `folder`. */
export interface Stack {
  /** The files, at any depth, that decide what an install produces. */
  inputs: RegExp;
  /** `tree` decides what is run. `change` can only add workspace members to run it in. */
  checks(tree: Tree, folder: string, change: Tree): Promise<string[]>;
  /** Null where the stack is not in use. */
  needs(tree: Tree, folder: string, checks: string[]): Promise<Needs | null>;
}

export interface Needs {
  tools: Tool[];
  /** Fetches a package manager or makes an environment. It runs before a configured set-up too. */
  provision: string[];
  install: string[];
  /** Whether installing builds or copies the repository's own source, so that the result fits one tree only. */
  readsSource: boolean;
  /** Other files that a manifest names, without which the install may fail. */
  named?: string[];
  env?: Record<string, string>;
}

export interface Tool {
  name: string;
  /** Prints the version, and fails if the tool is missing. */
  probe: string;
  /** A semver range, and the file that asks for it. */
  wanted?: { range: string; file: string };
}

// In the sandbox's home, so that a layer keeps them and the working tree stays clean.
export const TOOLS = `${HOME}/.tools`;
export const VENV = `${HOME}/.venv`;

export function quote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** `command`, for a shell that starts in `folder`, to be run in `target`. */
export function runIn(target: string, folder: string, command: string): string {
  return target === folder ? command : `cd ${quote(posix.relative(`/${folder}`, `/${target}`))} && ${command}`;
}
