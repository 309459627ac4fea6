import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type { Vendor } from "../../schemas/usage.js";

const require = createRequire(import.meta.url);
export const PACKAGES = { claude: "@anthropic-ai/claude-code", codex: "@openai/codex" };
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

export function versionOf(vendor: Vendor): string {
  return (require(`${PACKAGES[vendor]}/package.json`) as { version: string }).version;
}
