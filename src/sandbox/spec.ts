export const WORKSPACE = "/workspace";
export const HOME = "/home/agent";

// Below the ephemeral range, and not the habit of any common server.
export const GATEWAY_PORT = 28_417;
export const REGISTRY_PORT = 28_418;
export const GATEWAY_URL = `http://127.0.0.1:${GATEWAY_PORT}`;

/** Mounts apply from the outermost path inwards; of two at the same path, the later one wins. */
export type Mount = { kind: "read" | "write"; from: string; to: string } | Overlay;

/** Folders stacked bottom first. Writes land in `upper`, or vanish with the command, or are refused. */
export interface Overlay {
  kind: "overlay";
  lower: string[];
  writes: { upper: string; work: string } | "discarded" | "refused";
  to: string;
}

export interface SandboxSpec {
  mounts: Mount[];
  cwd: string;
  env?: Record<string, string>;
  /** A unix socket on the host, reachable inside at `GATEWAY_URL`. */
  gatewaySocket?: string;
  /** The unix socket of an HTTP proxy on the host; `HTTPS_PROXY` and its kin point at it. */
  registrySocket?: string;
  /** Started with `sh` and awaited on their ports. One that never comes up makes the outcome `not_started`. */
  services?: { run: string; port: number }[];
  /** The command opens no connection before it has read its input, so it may start before the sockets are reachable. */
  awaitsInput?: boolean;
}

export interface RunOptions {
  timeoutMs: number;
  /** Aborting kills everything inside, then rejects with the signal's reason. */
  signal?: AbortSignal;
  /** The command does not wait for a promised one. */
  input?: string | Uint8Array | Promise<string>;
  onLine?: (stdoutLine: string) => void;
  /** Past this, the command is killed. Half of the host's memory if absent. */
  maxMemoryBytes?: number;
}

export type Ending = { kind: "exited"; code: number } | { kind: "timed_out" } | { kind: "not_started"; cause: string };

/** Long output keeps its head and its tail. */
export type Outcome = Ending & { stdout: string; stderr: string; ms: number };
