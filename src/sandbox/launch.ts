import { fileURLToPath } from "node:url";
import { GATEWAY_PORT, HOME, type Mount, REGISTRY_PORT, type SandboxSpec } from "./spec.js";
import { STARTED } from "./supervise.js";
import { MAX_PROCESSES } from "./watch.js";

export const MAX_FILE_BYTES = 8 * 1024 ** 3;
const SERVICE_WAIT_MS = 60_000;
const BRIDGE = "/run/camus/bridge.mjs";

/**
 * The first process inside. Nothing in the sandbox can kill it, its exit code is the command's, and the kernel ends
 * every other process when it exits. `ulimit -p` is dash's name for the process limit, and `-u` is bash's. The command
 * waits for Camus to answer the report with a line on stdin.
 */
const LAUNCHER = `
{ ulimit -c 0; ulimit -f ${MAX_FILE_BYTES / 512}; ulimit -u ${MAX_PROCESSES} || ulimit -p ${MAX_PROCESSES}
  echo 1000 > /proc/self/oom_score_adj; } 2> /dev/null
if [ -n "$CAMUS_BRIDGE" ]; then
  bridge=$(printf %s "$CAMUS_BRIDGE" 3>&- | (exec /usr/bin/env -i "$0" ${BRIDGE} 3>&-) &)
  [ "$bridge" = ready ] || { printf %s "$bridge" >&3; exit 1; }
  unset CAMUS_BRIDGE
fi
command -v -- "$1" > /dev/null || { printf '%s: command not found' "$1" >&3; exit 1; }
printf ${STARTED} >&3
exec 3>&-
read -r _ || exit 1
(exec "$@")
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
  const argv = ["/bin/sh", "-c", LAUNCHER, process.execPath, ...command];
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
  if (routes.length + services.length === 0) return { argv, env, mounts: [] };

  const orders = {
    forwards: routes.map(({ forward }) => forward),
    services,
    env,
    // Well inside the deadline, so that a dead service is never mistaken for a slow command.
    serviceWaitMs: Math.min(SERVICE_WAIT_MS, timeoutMs / 2),
  };
  return {
    argv,
    env: { ...env, CAMUS_BRIDGE: JSON.stringify(orders) },
    mounts: [
      { kind: "read", from: fileURLToPath(new URL("./bridge.mjs", import.meta.url)), to: BRIDGE },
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
