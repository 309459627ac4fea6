import type { CheckResult } from "../../schemas/verify.js";
import type { RegistrySession } from "../sandbox/registry-proxy.js";
import { HOME, type Outcome, type Sandbox, WORKSPACE } from "../sandbox/sandbox.js";
import type { Checkout } from "../workspace/workspaces.js";
import { checkResultOf } from "./outcome.js";
import type { Project } from "./project.js";
import { runIn, TOOLS, VENV } from "./stacks/stack.js";

/** No prompts, watch modes, colours, git hooks or calls home. */
const UNATTENDED = {
  CI: "true",
  HUSKY: "0",
  npm_config_audit: "false",
  npm_config_fund: "false",
  npm_config_update_notifier: "false",
  npm_config_prefix: TOOLS,
  PIP_DISABLE_PIP_VERSION_CHECK: "1",
};
// As in CI, a failing line or a failing start of a pipe fails the command.
const BASH = ["/bin/bash", "--norc", "-eo", "pipefail", "-c"];
const NAMED_HOSTS = 10;

/** Runs a project's commands in the sandbox, with its variables and its way to the package registries. */
export class Shell {
  readonly env: Record<string, string>;

  constructor(
    private readonly sandbox: Sandbox,
    private readonly config: Project["config"],
    readonly session: RegistrySession,
    toolEnv: { PATH: string },
    /** What the checkout lacks, for the log of a failure. */
    private readonly absence: string,
    private readonly signal?: AbortSignal,
  ) {
    const configured = Object.entries(config.env).map(([name, value]) => [name, String(value)]);
    // Outside an environment, pip finds the toolchain read-only and installs into the home folder.
    const PATH = `${VENV}/bin:${TOOLS}/bin:${HOME}/.local/bin:${toolEnv.PATH}`;
    this.env = { ...UNATTENDED, ...toolEnv, PATH, ...session.env, ...Object.fromEntries(configured) };
  }

  /** Both streams arrive as `stdout`, in the order written. */
  run(checkout: Checkout, command: string, { folder = ".", services = false } = {}): Promise<Outcome> {
    const enter = folder === "." ? "" : `${runIn(folder, ".", "true")} || exit`;
    return this.sandbox.run(
      [...BASH, `exec 2>&1; ${enter}\n${command}`],
      {
        mounts: [...checkout.mounts("write"), ...this.session.mounts],
        cwd: WORKSPACE,
        env: this.env,
        registrySocket: this.session.socket,
        services: services ? this.config.services : [],
      },
      { timeoutMs: this.config.verify_minutes * 60_000, signal: this.signal },
    );
  }

  async check(checkout: Checkout, command: string, place?: Parameters<Shell["run"]>[2]): Promise<CheckResult> {
    const ending = await this.run(checkout, command, place);
    const hosts = this.session.refused().slice(0, NAMED_HOSTS).join(", ");
    const refusal = `The sandbox refused ${hosts}. To allow downloads from a host, list it under \`network\` in .github/camus.yml.`;
    return checkResultOf(command, ending, [hosts && refusal, this.absence]);
  }
}
