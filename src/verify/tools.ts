import semver from "semver";
import type { Trouble } from "../../schemas/verify.js";
import { logExcerpt } from "./log-excerpt.js";
import { INSTALL_TOOL, withLog } from "./outcome.js";
import type { Tool } from "./stacks/stack.js";

/** What a tool's probe printed. */
export interface Reading {
  tool: Tool;
  works: boolean;
  output: string;
}

export function missingTool(readings: Reading[]): Trouble | undefined {
  const missing = readings.find(({ works }) => !works);
  if (!missing) return undefined;
  const cause = withLog(`The project needs ${missing.tool.name}, which does not run here.`, logExcerpt(missing.output));
  return { cause, remedy: INSTALL_TOOL };
}

export function wrongVersion(readings: Reading[]): Trouble | undefined {
  for (const { tool, works, output } of readings) {
    const version = semver.coerce(/\d+\.\d+(?:\.\d+)?/.exec(output.trim().split("\n").at(-1) ?? "")?.[0]);
    if (!works || !tool.wanted || !version || semver.satisfies(version, tool.wanted.range)) continue;
    return {
      cause: `${tool.wanted.file} asks for ${tool.name} ${tool.wanted.range}, and the runner has ${version}.`,
      remedy: INSTALL_TOOL,
    };
  }
  return undefined;
}

/** The program that a command starts with, if it is one to be found on the `PATH`. */
export function programOf(command: string): string | undefined {
  return /^(?:(?!PATH=)\w+=[\w./:,-]* +)*(\w[\w.+-]*)(?:\s|$)/.exec(command)?.[1];
}
