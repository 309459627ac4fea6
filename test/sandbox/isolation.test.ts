import { spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { readdirSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo, ListenOptions } from "node:net";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { GATEWAY_URL, type RunOptions, type SandboxSpec } from "../../src/sandbox/sandbox.js";
import { commandLinesWith, openSandbox, SYSTEM_PATH, temporaryFolders, write } from "./fixture.js";

const folder = temporaryFolders();
const sandbox = await openSandbox(folder(), { WEBHOOK_SECRET: "dummy-secret" });

function sh(script: string, spec: Partial<SandboxSpec> = {}, options: Partial<RunOptions> = {}, box = sandbox) {
  return box.run(["sh", "-c", script], { mounts: [], cwd: "/", ...spec }, { timeoutMs: 30_000, ...options });
}

async function listen(address: ListenOptions) {
  const server = createServer((request, response) => response.end(`reached ${request.url}`));
  await once(server.listen(address), "listening");
  onTestFinished(() => void server.close());
  return server;
}

async function get(target: string, spec: Partial<SandboxSpec> = {}) {
  const script = `http.get(${target}, (r) => r.pipe(process.stdout)).on("error", (e) => console.log(e.code))`;
  return (await sh('node -e "$SCRIPT"', { ...spec, env: { SCRIPT: script } })).stdout.trim();
}

describe("what a command can see", () => {
  it("has only the variables that it was given, in every process inside", async () => {
    vi.stubEnv("RUNNER_ONLY", "dummy-secret");
    onTestFinished(() => void vi.unstubAllEnvs());
    const { stdout } = await sh("env; cat /proc/[0-9]*/environ", { env: { GIVEN: "yes" } });
    expect(stdout).toContain("GIVEN=yes");
    expect(stdout).not.toContain("dummy-secret");
  });

  it("reads a mounted folder, and not the key file beside it", async () => {
    const root = folder();
    const key = write(join(root, "key.pem"), "dummy-secret");
    write(join(root, "shown/file"), "shown");
    const mounts = [{ kind: "read" as const, from: join(root, "shown"), to: "/workspace" }];
    const { stdout } = await sh(`cat /workspace/file ${key} /workspace/../key.pem /proc/1/root${key}`, { mounts });
    expect(stdout).toBe("shown");
  });

  it("covers the data folder, the App's key and credentials that lie inside a toolchain", async () => {
    const tools = folder();
    const files = ["data/journal", "app.pem", ".npmrc"].map((name) => write(join(tools, name), "dummy-secret"));
    write(join(tools, "readme"), "shown");
    const box = await openSandbox(join(tools, "data"), { PRIVATE_KEY_PATH: join(tools, "app.pem") }, [tools]);
    expect((await sh(`cat ${tools}/readme ${files.join(" ")}`, {}, {}, box)).stdout).toBe("shown");
  });

  it("runs toolchains from a home folder without showing the rest of that home", async () => {
    const home = folder();
    const tool = (path: string, body: string) => write(join(home, path), `#!/bin/sh\n${body}`, 0o755);
    tool(".nvm/versions/node/v1/lib/cli", "echo nvm");
    tool(".nvm/versions/node/v1/bin/from-nvm", 'exec "$(dirname "$0")/../lib/cli"');
    tool(".pyenv/versions/3/bin/real", "echo pyenv");
    tool(".pyenv/pyenv.d/exec/pip-rehash.bash", "echo cannot rehash; exit 1");
    tool(".pyenv/shims/from-pyenv", '. "$PYENV_ROOT"/pyenv.d/exec/*.bash; exec "$PYENV_ROOT/versions/3/bin/real"');
    tool(".rustup/toolchains/stable/bin/real", "echo rustup");
    tool(".cargo/bin/from-rustup", 'exec "$RUSTUP_HOME/toolchains/stable/bin/real"');
    tool(".local/bin/from-local", "echo local");
    const personal = [".ssh/id", ".npmrc", ".cargo/credentials.toml", ".local/share/notes", "project/file"];
    for (const path of personal) write(join(home, path), "dummy-secret");
    const onPath = [".nvm/versions/node/v1/bin", ".pyenv/shims", ".cargo/bin", ".local/bin", "."];
    const PATH = [...onPath.map((path) => join(home, path)), SYSTEM_PATH].join(":");
    const box = await openSandbox(folder(), { HOME: home, PATH });

    const script = `from-nvm; from-pyenv; from-rustup; from-local; grep -r dummy-secret ${home}`;
    expect((await sh(script, {}, {}, box)).stdout).toBe("nvm\npyenv\nrustup\nlocal\n");
  });

  it("holds no capability, makes no namespace and writes only to its scratch folders", async () => {
    const { stdout } = await sh(`grep CapEff /proc/self/status; unshare -U true && echo namespace
      for place in / /usr /etc /dev /tmp "$HOME"; do [ -w $place ] && echo $place; done`);
    expect(stdout).toBe("CapEff:\t0000000000000000\n/tmp\n/home/agent\n");
  });

  it("refuses a mount point that became a symlink", async () => {
    const [tree, outside] = [folder(), folder()];
    symlinkSync(outside, join(tree, "link"));
    const mounts = [
      { kind: "write" as const, from: tree, to: "/workspace" },
      { kind: "read" as const, from: folder(), to: "/workspace/link/inner" },
    ];
    expect(await sh("true", { mounts })).toMatchObject({
      kind: "not_started",
      cause: expect.stringContaining("symbolic link"),
    });
    expect(readdirSync(outside)).toEqual([]);
  });

  it("refuses a variable that would smuggle in a flag", async () => {
    const outcome = await sh("echo ran", { env: { NAME: "x\0--setenv\0OTHER\0y" } });
    expect(outcome).toMatchObject({ kind: "not_started", stdout: "" });
  });
});

describe("what a command can reach", () => {
  it("does not reach a server on the host's loopback", async () => {
    const { port } = (await listen({ host: "127.0.0.1", port: 0 })).address() as AddressInfo;
    expect(await get(`"http://127.0.0.1:${port}"`)).toBe("ECONNREFUSED");
  });

  it("reaches the gateway and the registry proxy, and not a socket beside them", async () => {
    const root = folder();
    const [gatewaySocket, registrySocket, store] = ["gateway", "registry", "store"].map((name) => join(root, name));
    for (const path of [gatewaySocket, registrySocket, store]) await listen({ path });
    expect(await get(`"${GATEWAY_URL}/v1"`, { gatewaySocket })).toBe("reached /v1");
    expect(await get("process.env.HTTPS_PROXY", { registrySocket })).toBe("reached /");
    expect(await get(`"${GATEWAY_URL}"`, { registrySocket })).toBe("ECONNREFUSED");
    expect(await get(`{ socketPath: "${store}" }`, { gatewaySocket })).toBe("ENOENT");
  });
});

describe("a command that awaits its input", () => {
  it("reaches the gateway as soon as it has that input", async () => {
    const gatewaySocket = join(folder(), "gateway");
    await listen({ path: gatewaySocket });
    const script = `read -r path; exec 5<>/dev/tcp/${new URL(GATEWAY_URL).host.replace(":", "/")}
      printf 'GET %s HTTP/1.0\\r\\n\\r\\n' "$path" >&5; tail -n 1 <&5; env | grep CAMUS`;
    const spec = { mounts: [], cwd: "/", gatewaySocket, awaitsInput: true };
    const outcome = await sandbox.run(["bash", "-c", script], spec, { timeoutMs: 30_000, input: "/v1\n" });
    expect(outcome).toMatchObject({ stdout: "reached /v1", stderr: "" });
  });

  it("ends the sandbox when it exits, though the input never came", async () => {
    const gatewaySocket = join(folder(), "gateway");
    await listen({ path: gatewaySocket });
    const outcome = await sh("exit 3", { gatewaySocket, awaitsInput: true }, { input: new Promise(() => {}) });
    expect(outcome).toMatchObject({ kind: "exited", code: 3 });
  });
});

describe("how long a command lives", () => {
  const daemon = (seconds: string) => `setsid sh -c 'trap "" TERM HUP; exec sleep ${seconds}' & sleep 0.05; echo up`;
  const unique = () => `60.${randomInt(2 ** 40)}`;

  it.each([
    ["exited", "true", {}],
    ["timed_out", "wait", { timeoutMs: 500 }],
  ])("leaves no process once it has %s", async (kind, last, options) => {
    const seconds = unique();
    expect(await sh(`${daemon(seconds)}; ${last}`, {}, options)).toMatchObject({ kind });
    expect(commandLinesWith(seconds)).toEqual([]);
  });

  it("leaves no process once it is cancelled", async () => {
    const seconds = unique();
    const cancel = new AbortController();
    const onLine = () => cancel.abort(new Error("cancelled"));
    await expect(sh(`${daemon(seconds)}; wait`, {}, { signal: cancel.signal, onLine })).rejects.toThrow("cancelled");
    expect(commandLinesWith(seconds)).toEqual([]);
  });

  it("dies with a runner that is killed", async () => {
    const seconds = unique();
    const script = `const { Sandbox } = await import("./src/sandbox/sandbox.ts");
      const sandbox = await Sandbox.open({ dataDir: process.env.DATA, toolchains: [], env: {} });
      await sandbox.run(["sh", "-c", process.env.SCRIPT], { mounts: [], cwd: "/" }, { timeoutMs: 60000, onLine: console.log });`;
    const env = { DATA: folder(), SCRIPT: `${daemon(seconds)}; wait` };
    const runner = spawn(process.execPath, ["--import=tsx", "--input-type=module", "-e", script], { env });
    onTestFinished(() => void runner.kill("SIGKILL"));
    await once(runner.stdout, "data");
    expect(commandLinesWith(seconds)).not.toEqual([]);
    runner.kill("SIGKILL");
    await expect.poll(() => commandLinesWith(seconds), { timeout: 10_000 }).toEqual([]);
  });

  it.each([0, 1, 2, 4])("leaves no process when its runner is killed %d ms after starting it", async (ms) => {
    const seconds = unique();
    const script = `const { Sandbox } = await import("./src/sandbox/sandbox.ts");
      const sandbox = await Sandbox.open({ dataDir: process.env.DATA, toolchains: [], env: {} });
      for (let count = 0; count < 10; count++) {
        void sandbox.run(["sleep", process.env.SECONDS], { mounts: [], cwd: "/" }, { timeoutMs: 60000 });
        await new Promise((resolve) => setTimeout(resolve, ${ms}));
      }
      process.kill(process.pid, "SIGKILL");`;
    const env = { DATA: folder(), SECONDS: seconds };
    const runner = spawn(process.execPath, ["--import=tsx", "--input-type=module", "-e", script], { env });
    expect(await once(runner, "exit")).toEqual([null, "SIGKILL"]);
    await expect.poll(() => commandLinesWith(seconds), { timeout: 10_000 }).toEqual([]);
  });
});
