import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { Vendor } from "../../schemas/usage.js";
import type { Mount, Outcome, Sandbox, SandboxSpec } from "../sandbox/sandbox.js";
import type { SocketServer } from "../sandbox/socket-server.js";
import { binaryInSandbox, CLI_NAMES } from "./binaries.js";
import type { AgentCall, AgentEnding, AgentResult } from "./call.js";
import type { Invocation, Transcript } from "./cli.js";
import { conclude } from "./conclude.js";
import { Gateway, type Halt, type Upstream } from "./gateway.js";
import { processFailed } from "./outages.js";

const MAX_ACTIVITY = 200;
/** A command may rightly print nothing for this many times as long as a vendor may. */
const QUIET_FACTOR = 3;

/** On the sandbox's own temporary disk, so that no command can leave settings for a later run. */
export const CLI_HOME = "/var/tmp/cli";

export interface CliRun {
  vendor: Vendor;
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

/** Runs a CLI in the sandbox, behind a gateway of its own. */
export async function runCli<T>(call: AgentCall<T>, run: CliRun, host: Host): Promise<AgentResult<T>> {
  const { vendor, invocation, transcript, spec } = run;
  const name = CLI_NAMES[vendor];
  const binary = binaryInSandbox(vendor);
  const halted = new AbortController();
  const halt = (reason: Halt): void => halted.abort(reason);
  const gateway = new Gateway(host.upstream, call, halt);
  const server = await gateway.listen(host.dataDir);

  const quietMs = QUIET_FACTOR * host.upstream.silenceMs;
  const watchdog = setTimeout(() => {
    if (gateway.busy) watchdog.refresh();
    else halt(processFailed(`${name} was silent for ${Math.round(quietMs / 1000)} s.`));
  }, quietMs);
  const onLine = (line: string): void => {
    watchdog.refresh();
    for (const activity of transcript.read(line)) {
      call.onActivity?.(activity.slice(0, MAX_ACTIVITY).replace(/[\s\p{Cc}]+/gu, " "));
    }
  };
  const signal = call.signal ? AbortSignal.any([call.signal, halted.signal]) : halted.signal;

  let outcome: Outcome | undefined;
  try {
    const home = await furnishHome(invocation, server, call.stateDir && join(call.stateDir, vendor));
    call.signal?.throwIfAborted();
    outcome = await host.sandbox.run(
      [...(run.prelude ?? []), binary.path, ...invocation.args],
      {
        ...spec,
        mounts: [...spec.mounts, binary.mount, ...home],
        cwd: invocation.cwd,
        env: { ...spec.env, ...invocation.env },
        gatewaySocket: server.socket,
        awaitsInput: true,
      },
      { timeoutMs: call.timeoutMs, signal, input: invocation.stdin, onLine },
    );
  } catch (error) {
    if (call.signal?.aborted || !halted.signal.aborted) throw error;
  } finally {
    clearTimeout(watchdog);
    await server.close();
  }
  call.signal?.throwIfAborted();
  // The gateway may object to the last reply after the CLI has already accepted it.
  const ending: AgentEnding<T> =
    outcome && !halted.signal.aborted
      ? conclude(call.schema, { name, outcome, transcript, gateway })
      : (halted.signal.reason as Halt);
  return { ...ending, usage: gateway.usage };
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
