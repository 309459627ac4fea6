import { fileURLToPath } from "node:url";
import { GATEWAY_PORT, HOME, type Mount, REGISTRY_PORT, type SandboxSpec } from "./spec.js";
import { STARTED } from "./supervise.js";
import { MAX_PROCESSES } from "./watch.js";

export const MAX_FILE_BYTES = 8 * 1024 ** 3;
const SERVICE_WAIT_MS = 60_000;
const BRIDGE = "/run/camus/bridge.cjs";

/**
 * The first process inside. Nothing in the sandbox can kill it, its exit code is the command's, and the kernel ends
 * every other process when it exits. `ulimit -p` is dash's name for the process limit, and `-u` is bash's. The command
 * waits for Camus to answer the report with a line on stdin. `$1` says when the bridge starts: never, before the
 * command, or beside it, in which case the command gets its input only once the bridge is up.
 */
const LAUNCHER = `
{ ulimit -c 0; ulimit -f ${MAX_FILE_BYTES / 512}; ulimit -u ${MAX_PROCESSES} || ulimit -p ${MAX_PROCESSES}
  echo 1000 > /proc/self/oom_score_adj; } 2> /dev/null
bridge() {
  set -- "$(printf %s "$CAMUS_BRIDGE" 3>&- | (exec /usr/bin/env -i "$0" ${BRIDGE} 3>&-) &)"
  [ "$1" = ready ] || { printf %s "$1"; exit 1; }
}
relay() { { bridge >&2; exec /bin/cat; } <&4 & }
run() { unset CAMUS_BRIDGE; shift; exec "$@"; }
[ "$1" != before ] || bridge >&3
command -v -- "$2" > /dev/null || { printf '%s: command not found' "$2" >&3; exit 1; }
printf ${STARTED} >&3
exec 3>&-
read -r _ || exit 1
if [ "$1" = beside ]; then relay 4<&0 | run "$@"; else (run "$@"); fi
exit $?`;

export interface Launch {
  argv: string[];
  env: Record<string, string>;
  mounts: Mount[];
}

/** How to start `command` inside: behind the launcher, with a bridge only if a socket or a service needs one. */
export function planLaunch(
  command: string[],
  spec: SandboxSpec,
  hostEnv: Record<string, string>,
  timeoutMs: number,
): Launch {
  const argv = (bridge: "never" | "before" | "beside"): string[] => [
    ...["/bin/sh", "-c", LAUNCHER, process.execPath, bridge],
    ...command,
  ];
  const env = {
    HOME,
    USER: "agent",
    LOGNAME: "agent",
    LANG: "C.UTF-8",
    ...hostEnv,
    ...(spec.registrySocket ? proxyVariables() : {}),
    ...spec.env,
  };
  const routes = [
    { from: spec.gatewaySocket, port: GATEWAY_PORT, socket: "/run/camus/gateway.sock" },
    { from: spec.registrySocket, port: REGISTRY_PORT, socket: "/run/camus/registry.sock" },
  ].flatMap(({ from, ...forward }) => (from ? [{ from, forward }] : []));
  const services = spec.services ?? [];
  if (routes.length + services.length === 0) return { argv: argv("never"), env, mounts: [] };

  const orders = {
    forwards: routes.map(({ forward }) => forward),
    services,
    env,
    // Well inside the deadline, so that a dead service is never mistaken for a slow command.
    serviceWaitMs: Math.min(SERVICE_WAIT_MS, timeoutMs / 2),
  };
  return {
    // A service that does not come up is reported as the reason why the command never started.
    argv: argv(spec.awaitsInput && services.length === 0 ? "beside" : "before"),
    env: { ...env, CAMUS_BRIDGE: JSON.stringify(orders) },
    mounts: [
      { kind: "read", from: fileURLToPath(new URL("./bridge.cjs", import.meta.url)), to: BRIDGE },
      ...routes.map(({ from, forward }): Mount => ({ kind: "read", from, to: forward.socket })),
    ],
  };
}

function proxyVariables(): Record<string, string> {
  const proxy = `http://127.0.0.1:${REGISTRY_PORT}`;
  const direct = "localhost,127.0.0.1,::1";
  return {
    HTTPS_PROXY: proxy,
    https_proxy: proxy,
    HTTP_PROXY: proxy,
    http_proxy: proxy,
    YARN_HTTPS_PROXY: proxy,
    YARN_HTTP_PROXY: proxy,
    NO_PROXY: direct,
    no_proxy: direct,
  };
}
