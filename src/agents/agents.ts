import { existsSync } from "node:fs";
import { NO_USAGE, type Vendor } from "../../schemas/usage.js";
import { openOutbound } from "../sandbox/outbound.js";
import { GATEWAY_URL, type Mount, type Sandbox } from "../sandbox/sandbox.js";
import { type Account, endpointOf } from "./accounts.js";
import { versionOf } from "./binaries.js";
import type { AgentCall, AgentResult, ClaudeCall, ClaudeSetting, Limits } from "./call.js";
import { ClaudeTranscript, claudeInvocation } from "./claude.js";
import { type CliInput, PLACEHOLDER_KEY } from "./cli.js";
import { CodexTranscript, codexInvocation, MAX_CODEX_PROMPT } from "./codex.js";
import { CodexDatabases } from "./codex-databases.js";
import { costSinceLastAnswer } from "./cost.js";
import type { Upstream } from "./gateway.js";
import { readImage } from "./images.js";
import { jsonSchemaOf } from "./json-schema.js";
import { OPENAI } from "./openai-api.js";
import { refused } from "./outages.js";
import { CLI_HOME, Cli, type CliRun } from "./run-cli.js";

export type { ClaudeCall } from "./call.js";

const SILENCE_MS = 5 * 60_000;
/** A repository's `env` is for its own commands; these names would steer Claude itself. */
const CLAUDE_SETTING = /^(CLAUDE|ANTHROPIC_|BUN_OPTIONS$|BUN_BE_BUN$)/;
/** Codex runs this slow script twice at each start. Without it, it reads the same facts from a file. */
const LSB_RELEASE = "/usr/bin/lsb_release";

export interface AgentsOptions {
  sandbox: Sandbox;
  dataDir: string;
  anthropic: Account;
  openai: Account;
  /** How long a vendor may send nothing. */
  silenceMs?: number;
  /** Read for the host's proxy and certificate settings. */
  env?: NodeJS.ProcessEnv;
}

/** Runs the pinned Claude Code and Codex in the sandbox. A model's failure is a result, never an exception. */
export class Agents {
  readonly versions: Record<Vendor, string> = { claude: versionOf("claude"), codex: versionOf("codex") };
  readonly endpoints: Record<Vendor, "stock" | "custom">;
  private readonly upstreams: Record<Vendor, Upstream>;
  private readonly codexDatabases: CodexDatabases;
  private readonly hiddenFromCodex: Mount[] = existsSync(LSB_RELEASE)
    ? [{ kind: "read", from: "/dev/null", to: LSB_RELEASE }]
    : [];

  constructor(private readonly options: AgentsOptions) {
    this.codexDatabases = new CodexDatabases(options.sandbox);
    const shared = { dispatcher: openOutbound(options.env ?? {}), silenceMs: options.silenceMs ?? SILENCE_MS };
    const upstream = (vendor: Vendor, account: Account): Upstream => ({ ...shared, ...endpointOf(vendor, account) });
    const endpoint = ({ api, baseUrl }: Upstream): "stock" | "custom" =>
      baseUrl === api.stockUrl ? "stock" : "custom";
    this.upstreams = { claude: upstream("claude", options.anthropic), codex: upstream("codex", options.openai) };
    this.endpoints = { claude: endpoint(this.upstreams.claude), codex: endpoint(this.upstreams.codex) };
  }

  /** Starts Claude ahead of its prompt. A call that differs in nothing else can use it; the caller dismisses it. */
  async standBy(setting: ClaudeSetting<unknown>): Promise<Cli> {
    return this.start(await claudeRun({ ...setting, prompt: "" }));
  }

  async claude<T>(call: ClaudeCall<T>, standby?: Cli): Promise<AgentResult<T>> {
    const run = await claudeRun(call);
    const ready = standby?.standsFor(run) ? standby : undefined;
    // A checkout takes one writer at a time.
    if (!ready) await standby?.dismiss();
    const result = await (ready ?? this.start(run)).ask(call, run.invocation.stdin);
    if (result.kind !== "answered" || result.costUsd === null) return result;
    return { ...result, costUsd: await costSinceLastAnswer(call.stateDir, result.session, result.costUsd) };
  }

  /** Nothing that Codex writes to a mount reaches the host. */
  async codex<T>(call: AgentCall<T>): Promise<AgentResult<T>> {
    if (call.prompt.length > MAX_CODEX_PROMPT) {
      const error = { code: "context_length_exceeded", message: `the prompt is over ${MAX_CODEX_PROMPT} characters.` };
      return { ...refused(OPENAI, { status: null, error, retryAfterMs: null }), usage: NO_USAGE };
    }
    const invocation = codexInvocation(await inputOf(call), "/tmp");
    const cli = this.start({
      vendor: "codex",
      asked: { model: call.model, effort: call.effort },
      stateDir: call.stateDir,
      ...(await this.codexDatabases.supply(invocation)),
      transcript: new CodexTranscript(),
      // An install script may have left skills in the usual home.
      spec: { mounts: [...call.mounts.map(readOnly), ...this.hiddenFromCodex], env: { HOME: "/var/tmp" } },
    });
    return cli.ask(call, invocation.stdin);
  }

  private start(run: CliRun): Cli {
    const { sandbox, dataDir } = this.options;
    return new Cli(run, { sandbox, dataDir, upstream: this.upstreams[run.vendor] });
  }
}

async function claudeRun(call: Omit<ClaudeCall<unknown>, keyof Limits>): Promise<CliRun> {
  const { access, registrySocket, services, model, effort, stateDir } = call;
  const env = Object.fromEntries(Object.entries(call.env ?? {}).filter(([name]) => !CLAUDE_SETTING.test(name)));
  const mounts = access === "read" ? call.mounts.map(readOnly) : call.mounts;
  return {
    vendor: "claude",
    asked: { model, effort },
    stateDir,
    invocation: claudeInvocation(await inputOf(call), access),
    transcript: new ClaudeTranscript(),
    spec: { mounts, env, registrySocket, services },
  };
}

async function inputOf(call: Omit<AgentCall<unknown>, keyof Limits>): Promise<CliInput> {
  return {
    prompt: call.prompt,
    instructions: call.instructions,
    jsonSchema: jsonSchemaOf(call.schema),
    model: call.model,
    effort: call.effort ?? null,
    session: call.session,
    keepsSession: call.stateDir !== null,
    workspace: call.cwd,
    images: (await Promise.all((call.images ?? []).map(readImage))).filter((image) => image !== null),
    home: CLI_HOME,
    baseUrl: GATEWAY_URL,
    key: PLACEHOLDER_KEY,
  };
}

function readOnly(mount: Mount): Mount {
  if (mount.kind !== "overlay") return { ...mount, kind: "read" };
  if (typeof mount.writes === "string") return mount;
  return { ...mount, lower: [...mount.lower, mount.writes.upper], writes: "discarded" };
}
