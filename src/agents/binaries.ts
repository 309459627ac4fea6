import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type { Vendor } from "../../schemas/usage.js";
import type { Mount } from "../sandbox/spec.js";

const require = createRequire(import.meta.url);
export const PACKAGES = { claude: "@anthropic-ai/claude-code", codex: "@openai/codex" };
export const CLI_NAMES = { claude: "Claude Code", codex: "Codex" };
const FOLDER_IN_SANDBOX = "/run/camus/cli";
const PROGRAMS = {
  claude: "claude",
  codex: `vendor/${process.arch === "arm64" ? "aarch64" : "x86_64"}-unknown-linux-musl/bin/codex`,
};

/** The pinned native program, without npm's launcher: `program` is its path inside `folder`. */
export function binaryOf(vendor: Vendor): { folder: string; program: string } {
  const native = `${PACKAGES[vendor]}-linux-${process.arch}`;
  try {
    const fromLauncher = createRequire(require.resolve(`${PACKAGES[vendor]}/package.json`));
    return { folder: dirname(fromLauncher.resolve(join(native, "package.json"))), program: PROGRAMS[vendor] };
  } catch (cause) {
    throw new Error(`${native} is not installed. Run \`npm ci\` without omitting optional packages.`, { cause });
  }
}

/** The mount that shows a sandbox the program, and its path there. */
export function binaryInSandbox(vendor: Vendor): { mount: Mount; path: string } {
  const { folder, program } = binaryOf(vendor);
  return { mount: { kind: "read", from: folder, to: FOLDER_IN_SANDBOX }, path: join(FOLDER_IN_SANDBOX, program) };
}

export function versionOf(vendor: Vendor): string {
  return (require(`${PACKAGES[vendor]}/package.json`) as { version: string }).version;
}
