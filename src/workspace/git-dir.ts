import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Mount, type Outcome, type Sandbox, WORKSPACE } from "../sandbox/sandbox.js";
import { GIT_ENV, NEUTRAL_ATTRIBUTES } from "./git.js";
import type { Mirror } from "./mirror.js";

export const GIT_DIR = "/git";
const OBJECTS = "/mirror/objects";
const DEADLINE_MS = 15 * 60_000;

const CONFIG = `[core]
repositoryformatversion = 0
bare = false
fsync = none
[gc]
auto = 0
[checkout]
workers = 0
[user]
name = Camus
email = camus@localhost
`;

/** Writes a git directory that borrows the mirror's objects. Once a sandbox has had it, the host never opens it. */
export function writeGitDir(folder: string, head: string, excluded: string[] = []): void {
  writeFiles(folder, {
    HEAD: `${head}\n`,
    config: CONFIG,
    "info/attributes": NEUTRAL_ATTRIBUTES,
    "info/exclude": Buffer.from(excluded.join("\n"), "latin1"),
    "objects/info/alternates": `${OBJECTS}\n`,
  });
  mkdirSync(join(folder, "refs"));
}

export function gitMounts(folder: string, mirror: Mirror): Mount[] {
  return [
    { kind: "write", from: folder, to: GIT_DIR },
    { kind: "read", from: join(mirror.git.dir, "objects"), to: OBJECTS },
  ];
}

/** Runs one of Camus's own git scripts in a sandbox, where whatever a tree may trigger can do no harm. */
export function runGitScript(sandbox: Sandbox, script: string, args: string[], mounts: Mount[]): Promise<Outcome> {
  return sandbox.run(
    ["/bin/bash", "--norc", "-euo", "pipefail", "-c", script, "bash", ...args],
    { mounts, cwd: WORKSPACE, env: { ...GIT_ENV, GIT_DIR, GIT_WORK_TREE: WORKSPACE } },
    { timeoutMs: DEADLINE_MS },
  );
}

export function assertSucceeded(outcome: Outcome, doing: string): void {
  if (outcome.kind === "exited" && outcome.code === 0) return;
  const cause = outcome.kind === "not_started" ? outcome.cause : outcome.stderr.trim().slice(-2000) || outcome.kind;
  throw new Error(`Could not ${doing}: ${cause}`);
}

export function writeFiles(folder: string, files: Record<string, string | Buffer>): void {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}
