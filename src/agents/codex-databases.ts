import { stringify } from "smol-toml";
import { GATEWAY_URL, type Sandbox } from "../sandbox/sandbox.js";
import { binaryInSandbox } from "./binaries.js";
import type { Invocation } from "./cli.js";
import { codexSettings } from "./codex.js";
import type { CliRun } from "./run-cli.js";

const ARCHIVE = "databases.tgz";
const DEADLINE_MS = 30_000;

// Given its settings but no prompt, Codex makes its databases and exits.
const MAKE = `
mkdir -p "$CODEX_HOME" && cd "$CODEX_HOME" && cat > config.toml
"$0" exec --skip-git-repo-check --ephemeral - >&2
tar -cz -- *.sqlite* | base64`;
const UNPACK = `tar -xzf "$CODEX_HOME/${ARCHIVE}" -C "$CODEX_HOME" && exec "$0" "$@"`;

/**
 * Codex spends half of its start on making empty databases. They are made once, in a sandbox that holds nothing of
 * any repository, and each call gets a copy of its own.
 */
export class CodexDatabases {
  private archive: Buffer | undefined;

  constructor(private readonly sandbox: Sandbox) {}

  async supply(invocation: Invocation): Promise<Pick<CliRun, "invocation" | "prelude">> {
    this.archive ??= await this.make(invocation.env);
    // The call itself will say what is wrong with Codex or the sandbox.
    if (!this.archive) return { invocation };
    const files = { ...invocation.files, [ARCHIVE]: this.archive };
    return { invocation: { ...invocation, files }, prelude: ["/bin/sh", "-c", UNPACK] };
  }

  private async make(env: Invocation["env"]): Promise<Buffer | undefined> {
    const { path, mount } = binaryInSandbox("codex");
    const outcome = await this.sandbox.run(
      ["/bin/bash", "--norc", "-o", "pipefail", "-c", MAKE, path],
      { mounts: [mount], cwd: "/", env },
      { timeoutMs: DEADLINE_MS, input: stringify(codexSettings(GATEWAY_URL)) },
    );
    return outcome.kind === "exited" && outcome.code === 0 ? Buffer.from(outcome.stdout, "base64") : undefined;
  }
}
