import { addAbortListener } from "node:events";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Vendor } from "../../schemas/usage.js";
import { DAY_MS } from "../basics/time.js";
import type { Mount, Outcome, Sandbox, SandboxSpec } from "../sandbox/sandbox.js";
import type { SocketServer } from "../sandbox/socket-server.js";
import { binaryInSandbox, CLI_NAMES } from "./binaries.js";
import type { AgentCall, AgentEnding, AgentResult } from "./call.js";
import type { Invocation, Transcript } from "./cli.js";
import { conclude } from "./conclude.js";
import { type Allowance, Gateway, type Halt, type Upstream } from "./gateway.js";
import { processFailed } from "./outages.js";

const MAX_ACTIVITY = 200;
/** A command may rightly print nothing for this many times as long as a vendor may. */
const QUIET_FACTOR = 3;
/** A call's own deadline counts from its prompt and comes first: no run may work for more than a day. */
const LONGEST_LIFE_MS = 2 * DAY_MS;

/** On the sandbox's own temporary disk, so that no command can leave settings for a later run. */
export const CLI_HOME = "/var/tmp/cli";

export interface CliRun {
  vendor: Vendor;
  asked: Pick<Allowance, "model" | "effort">;
  stateDir: AgentCall<unknown>["stateDir"];
  invocation: Invocation;
  transcript: Transcript;
  spec: Omit<SandboxSpec, "cwd">;
  /** A command that makes the home ready, and then becomes the CLI. */
  prelude?: string[];
}

export interface Host {
  sandbox: Sandbox;
  dataDir: string;
  upstream: Upstream;
}

/** One run of a CLI, in the sandbox and behind a gateway of its own. It starts at once, and then waits to be asked. */
export class Cli {
  private readonly halted = new AbortController();
  private readonly halt = (reason: Halt | { kind: "timed_out" }): void => this.halted.abort(reason);
  private readonly gateway: Gateway;
  private readonly ended: Promise<Outcome | null>;
  private call: AgentCall<unknown> | undefined;
  private watchdog: NodeJS.Timeout | undefined;
  private send = (_stdin: string): void => {};

  constructor(
    private readonly run: CliRun,
    private readonly host: Host,
  ) {
    const allowance: Allowance = {
      ...run.asked,
      tokensLeft: async () => this.call?.tokensLeft() ?? 0,
      onUsage: (usage) => this.call?.onUsage?.(usage),
    };
    this.gateway = new Gateway(host.upstream, allowance, this.halt);
    const stdin = new Promise<string>((resolve) => {
      this.send = resolve;
    });
    this.ended = this.live(stdin);
    // A failure belongs to whoever asks. A run that ends before it is asked stands for nothing.
    void this.ended.catch(() => {}).then(() => this.call ?? this.halted.abort());
  }

  /** Whether this is still waiting, and was started exactly as `run` would be. */
  standsFor(run: CliRun): boolean {
    const start = ({ invocation, ...rest }: CliRun): object => ({ ...rest, ...invocation, stdin: null });
    return !this.call && !this.halted.signal.aborted && isDeepStrictEqual(start(this.run), start(run));
  }

  async ask<T>(call: AgentCall<T>, stdin: string): Promise<AgentResult<T>> {
    const { gateway, halted } = this;
    const name = CLI_NAMES[this.run.vendor];
    const quietMs = QUIET_FACTOR * this.host.upstream.silenceMs;
    const deadline = setTimeout(this.halt, call.timeoutMs, { kind: "timed_out" });
    const aborting = call.signal && addAbortListener(call.signal, () => halted.abort());
    this.watchdog = setTimeout(() => {
      if (gateway.busy) this.watchdog?.refresh();
      else this.halt(processFailed(`${name} was silent for ${Math.round(quietMs / 1000)} s.`));
    }, quietMs);
    this.call = call;
    this.send(stdin);

    const outcome = await this.ended.finally(() => {
      clearTimeout(deadline);
      clearTimeout(this.watchdog);
      aborting?.[Symbol.dispose]();
    });
    call.signal?.throwIfAborted();
    // The gateway may object to the last reply after the CLI has already accepted it.
    const ending: AgentEnding<T> =
      outcome && !halted.signal.aborted
        ? conclude(call.schema, { name, outcome, transcript: this.run.transcript, gateway })
        : halted.signal.reason;
    return { ...ending, usage: gateway.usage };
  }

  /** Ends a run that nobody will ask. When this settles, its sandbox is gone. */
  async dismiss(): Promise<void> {
    this.halted.abort();
    await this.ended.catch(() => {});
  }

  /** Null if it was halted. */
  private async live(input: Promise<string>): Promise<Outcome | null> {
    const { vendor, invocation, spec, stateDir, prelude = [] } = this.run;
    const { signal } = this.halted;
    const binary = binaryInSandbox(vendor);
    const server = await this.gateway.listen(this.host.dataDir);
    try {
      const home = await furnishHome(invocation, server, stateDir && join(stateDir, vendor));
      return await this.host.sandbox.run(
        [...prelude, binary.path, ...invocation.args],
        {
          ...spec,
          mounts: [...spec.mounts, binary.mount, ...home],
          cwd: invocation.cwd,
          env: { ...spec.env, ...invocation.env },
          gatewaySocket: server.socket,
          awaitsInput: true,
        },
        { timeoutMs: LONGEST_LIFE_MS, signal, input, onLine: (line) => this.read(line) },
      );
    } catch (error) {
      if (signal.aborted) return null;
      throw error;
    } finally {
      await server.close();
    }
  }

  private read(line: string): void {
    this.watchdog?.refresh();
    for (const activity of this.run.transcript.read(line)) {
      this.call?.onActivity?.(activity.slice(0, MAX_ACTIVITY).replace(/[\s\p{Cc}]+/gu, " "));
    }
  }
}

async function furnishHome(
  { files, sessions }: Invocation,
  server: SocketServer,
  kept: string | null,
): Promise<Mount[]> {
  const inHome = Object.entries(files).map(([name, content]) => [join(CLI_HOME, name), content]);
  const placed = await server.place(Object.fromEntries(inHome));
  if (kept === null) return placed;
  await mkdir(kept, { recursive: true });
  return [{ kind: "write", from: kept, to: join(CLI_HOME, sessions) }, ...placed];
}
