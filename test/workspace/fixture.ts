import { execFileSync } from "node:child_process";
import type { Sandbox } from "../../src/sandbox/sandbox.js";
import type { Checkout } from "../../src/workspace/workspaces.js";
import { SYSTEM_PATH } from "../sandbox/fixture.js";

export const AUTHOR = { name: "Camus", email: "camus@localhost" };

const ENV = {
  PATH: SYSTEM_PATH,
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_AUTHOR_NAME: "Test",
  GIT_AUTHOR_EMAIL: "test@localhost",
  GIT_COMMITTER_NAME: "Test",
  GIT_COMMITTER_EMAIL: "test@localhost",
};

/** A repository worked on with plain git, which stands in for the remote. */
export class Upstream {
  readonly remote;

  constructor(readonly dir: string) {
    this.remote = { url: dir, token: "dummy-token" };
    this.sh("git init -q -b main --template=");
  }

  sh(script: string, ...args: string[]) {
    return execFileSync("bash", ["--norc", "-ec", script, "bash", ...args], { cwd: this.dir, env: ENV })
      .toString()
      .trim();
  }

  /** Commits whatever the script does to the files. */
  commit(script: string) {
    return this.sh(`{ ${script}\n} > /dev/null; git add -A; git commit -q --allow-empty -m Change; git rev-parse HEAD`);
  }
}

/** Runs a script that must succeed in a checkout, and returns what it printed. */
export async function runIn(sandbox: Sandbox, checkout: Checkout, script: string, access: "read" | "write" = "write") {
  const spec = { mounts: checkout.mounts(access), cwd: "/workspace" };
  const outcome = await sandbox.run(["bash", "-ec", script], spec, { timeoutMs: 60_000 });
  if (outcome.kind !== "exited" || outcome.code !== 0) throw new Error(JSON.stringify(outcome));
  return outcome.stdout.trim();
}
