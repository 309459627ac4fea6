import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll } from "vitest";
import { Sandbox } from "../../src/sandbox/sandbox.js";

export const SYSTEM_PATH = "/usr/bin:/bin";

/** Makes empty folders that are deleted after the file's tests. */
export function temporaryFolders() {
  const root = mkdtempSync(join(tmpdir(), "camus-"));
  afterAll(() => {
    // Background deletions may still be at work in there.
    execFileSync("sh", ["-c", 'chmod -R u+rwX "$0"; rm -rf "$0" || rm -rf "$0"', root], { stdio: "ignore" });
  });
  return () => mkdtempSync(join(root, "t"));
}

export function write(path: string, content: string, mode = 0o644) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode });
  return path;
}

export function openSandbox(dataDir: string, env: NodeJS.ProcessEnv = {}, toolchains: string[] = []) {
  return Sandbox.open({ dataDir, toolchains, env: { PATH: SYSTEM_PATH, HOME: "/nonexistent", ...env } });
}

/** A `PATH` whose bubblewrap, like releases before 0.11, knows no overlays. */
export function pathWithoutOverlays(folder: string) {
  const script = `#!/bin/bash
mapfile -d '' flags <&4
[[ " \${flags[*]} " != *" --overlay-src "* ]] || { echo "bwrap: Unknown option --overlay-src" >&2; exit 1; }
exec bwrap "$@" 4< <(printf '%s\\0' "\${flags[@]}")`;
  write(join(folder, "bwrap"), script, 0o755);
  return `${folder}:${SYSTEM_PATH}`;
}

/** The command lines of the running processes that mention `text`. */
export function commandLinesWith(text: string) {
  return processesWith(text).map(({ line }) => line);
}

export function processesWith(text: string) {
  const commandLine = (pid: string) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8");
    } catch {
      return "";
    }
  };
  const pids = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  return pids.map((pid) => ({ pid: Number(pid), line: commandLine(pid) })).filter(({ line }) => line.includes(text));
}
