// The built `camus` command as a child process, with an environment made by hand.
import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { execa } from "execa";

export const CAMUS_BIN = fileURLToPath(new URL("../../dist/bin/camus.js", import.meta.url));
export type Env = Record<string, string | undefined>;
export type CamusProcess = Awaited<ReturnType<typeof startCamus>>;

/** Node, the system's tools and an empty home: nothing of the developer's own. */
export function bareEnv(dir: string): Env {
  const home = join(dir, "home");
  mkdirSync(home, { recursive: true });
  return { PATH: `${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`, HOME: home };
}

export function runCamus(args: string[], env: Env, bin = CAMUS_BIN) {
  return execa(process.execPath, [bin, ...args], { env, extendEnv: false, reject: false });
}

/**
 * Starts `camus serve` or `camus runner`, and resolves once it takes work or asks for set-up.
 * A `wrapper` must `exec` its arguments.
 */
export async function startCamus(args: string[], env: Env, bin = CAMUS_BIN, wrapper: string[] = []) {
  const [program, ...words] = [...wrapper, process.execPath, bin, ...args];
  const child = execa(program!, words, {
    env,
    extendEnv: false,
    reject: false,
    buffer: false,
    all: true,
  });
  const log: string[] = [];
  let port = 0;
  await new Promise<void>((resolve, reject) => {
    createInterface({ input: child.all }).on("line", (line) => {
      log.push(line);
      const entry = line.startsWith("{") ? JSON.parse(line) : {};
      if (entry.msg === "Listening") port = entry.address.port;
      if (entry.msg === "Camus is ready" || line.startsWith("To set Camus up")) resolve();
    });
    void child.then(() => reject(new Error(`camus ${args[0]} ended:\n${log.join("\n")}`)));
  });
  return {
    pid: child.pid!,
    port,
    url: `http://127.0.0.1:${port}`,
    log,
    /** Resolves with the exit code. */
    async stop(signal: NodeJS.Signals = "SIGTERM") {
      child.kill(signal);
      return (await child).exitCode;
    },
  };
}
