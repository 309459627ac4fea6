import { join } from "node:path";
import { describe, expect, it } from "vitest";
import type { RunOptions, SandboxSpec } from "../../src/sandbox/sandbox.js";
import { openSandbox, pathWithoutOverlays, temporaryFolders, write } from "./fixture.js";

const folder = temporaryFolders();
const sandbox = await openSandbox(folder());

function run(command: string[], options: Partial<RunOptions> = {}, spec: Partial<SandboxSpec> = {}) {
  return sandbox.run(command, { mounts: [], cwd: "/", ...spec }, { timeoutMs: 30_000, ...options });
}

describe("start-up", () => {
  it("names the cause and the remedy when bubblewrap cannot start", async () => {
    const PATH = folder();
    write(join(PATH, "bwrap"), "#!/bin/sh\necho 'bwrap: no user namespaces' >&2; exit 1", 0o755);
    await expect(openSandbox(folder(), { PATH })).rejects.toThrow(/no user namespaces.*AppArmor.*Docker/);
  });

  it("names a toolchain folder that does not exist", async () => {
    await expect(openSandbox(folder(), {}, ["/no/such/tools"])).rejects.toThrow(/\/no\/such\/tools.*CAMUS_TOOLCHAINS/);
  });

  it("works without overlays, and says what is in force", async () => {
    const { limits } = await openSandbox(folder(), { PATH: pathWithoutOverlays(folder()) });
    const subjects = limits.map((limit) => limit.split(":")[0]);
    expect(subjects).toEqual(["Time", "Output", "Disk", "Processes", "Memory", "Workspaces"]);
    expect(limits.at(-1)).toContain("full copies");
  });
});

describe("a command", () => {
  it("gets its input and arguments untouched, and reports both streams and its code", async () => {
    const script = 'cat; printf %s "$0" > /dev/stderr; exit 7';
    const outcome = await run(["sh", "-c", script, "$(a) 'b' *\n"], { input: "é\n" });
    expect(outcome).toMatchObject({ kind: "exited", code: 7, stdout: "é\n", stderr: "$(a) 'b' *\n" });
  });

  it("may leave a large input unread", async () => {
    expect(await run(["true"], { input: Buffer.alloc(8_000_000) })).toMatchObject({ kind: "exited", code: 0 });
  });

  it("is told apart from one that never began", async () => {
    expect(await run(["absent"])).toMatchObject({ kind: "not_started", cause: "absent: command not found" });
    expect(await run(["true"], {}, { cwd: "/absent" })).toMatchObject({ kind: "not_started" });
    expect(await run(["sh", "-c", "exit 127"])).toMatchObject({ kind: "exited", code: 127 });
  });

  it("does not pass by killing everything around it", async () => {
    expect(await run(["sh", "-c", "kill -9 1 $$"])).toMatchObject({ kind: "exited", code: 137 });
  });

  it("delivers whole lines, however they were written", async () => {
    const lines: string[] = [];
    const script = "printf 'one\\n\\303'; sleep 0.05; printf '\\251\\nlast'";
    await run(["sh", "-c", script], { onLine: (line) => lines.push(line) });
    expect(lines).toEqual(["one", "é", "last"]);
  });

  it("keeps the head and the tail of a flood", async () => {
    const { stdout } = await run(["sh", "-c", "echo first; head -c 50000000 /dev/zero; echo last"]);
    expect(stdout.length).toBeLessThan(1024 ** 2 + 100);
    expect(stdout.replaceAll("\0", "")).toBe(`first\n\n[${50_000_011 - 1024 ** 2} bytes left out]\nlast\n`);
  });

  it("is killed when its processes together pass the bound on memory", async () => {
    const hog = `node -e 'const kept = Buffer.alloc(60e6, 1); setInterval(() => kept, 1000)'`;
    const outcome = await run(["sh", "-c", `${hog} & ${hog}`], { maxMemoryBytes: 100 * 1024 ** 2 });
    expect(outcome).toMatchObject({ kind: "exited", code: 137, stderr: expect.stringContaining("100 MiB of memory") });
  });

  it("is charged for its temporary files, which are held in memory", async () => {
    const script = "head -c 20M /dev/zero | tee /tmp/a > /dev/shm/b; sleep 60";
    const outcome = await run(["sh", "-c", script], { maxMemoryBytes: 30 * 1024 ** 2 });
    expect(outcome).toMatchObject({ kind: "exited", code: 137, stderr: expect.stringContaining("30 MiB of memory") });
  });

  it("is not charged again for memory that its processes share", async () => {
    const script = `kept=$(head -c 10M /dev/zero | tr '\\0' a); for i in $(seq 20); do (sleep 2; true) & done; wait`;
    expect(await run(["bash", "-c", script], { maxMemoryBytes: 100 * 1024 ** 2 })).toMatchObject({ code: 0 });
  });

  it("cannot pass or raise the limits on files and processes", async () => {
    const script = `truncate -s 9G /tmp/sparse || echo refused; ulimit -f unlimited || echo fixed
      ulimit -Hu; cat /proc/self/oom_score_adj; df --output=size -BG /tmp | tail -1 | tr -d ' '`;
    expect((await run(["bash", "-c", script])).stdout).toBe("refused\nfixed\n4096\n1000\n4G\n");
  });
});

describe("a service", () => {
  it("listens before the command begins", async () => {
    const services = [
      { run: `node -e 'net.createServer((c) => c.on("error", () => {}).end("hi")).listen(7001)'`, port: 7001 },
    ];
    const outcome = await run(["bash", "-c", "cat < /dev/tcp/127.0.0.1/7001"], {}, { services });
    expect(outcome).toMatchObject({ kind: "exited", code: 0, stdout: "hi" });
  });

  it("that fails is quoted, and the command never runs", async () => {
    const outcome = await run(["echo", "ran"], {}, { services: [{ run: "echo bad config; exit 3", port: 7001 }] });
    const cause = expect.stringMatching(/exited with 3.*7001\nbad config/);
    expect(outcome).toMatchObject({ kind: "not_started", cause, stdout: "" });
  });
});
