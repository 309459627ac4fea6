import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { diskUse } from "../../src/workspace/cache.js";
import { type Checkout, Workspaces } from "../../src/workspace/workspaces.js";
import { openSandbox, SYSTEM_PATH, temporaryFolders } from "../sandbox/fixture.js";
import { runIn, Upstream } from "./fixture.js";

const folder = temporaryFolders();
const sandbox = await openSandbox(folder());
const upstream = new Upstream(folder());
const base = upstream.commit("echo 1 > a");

async function runner(dataDir = folder(), repoId = 1) {
  const workspaces = new Workspaces(dataDir, sandbox);
  const mirror = await workspaces.mirror(repoId);
  await mirror.fetch(upstream.remote, ["main"]);
  const install = vi.fn(async (checkout: Checkout) => {
    await runIn(sandbox, checkout, "mkdir -p deps ~/cache/locked; echo 1 > deps/x; chmod -R a-w deps ~/cache");
    return true;
  });
  const layer = (key: string, owner: string | null = null) => workspaces.layer(mirror, base, { key, owner }, install);
  const list = (name: string) => readdirSync(join(dataDir, "workspaces", name));
  return { dataDir, workspaces, mirror, install, layer, list };
}

function age(path: string, days: number) {
  const then = Date.now() / 1000 - days * 24 * 3600;
  utimesSync(path, then, then);
}

describe("layers", () => {
  it("are built once for each key and repository, however many ask", async () => {
    const { dataDir, layer, install } = await runner();
    const [first, second] = await Promise.all([layer("a"), layer("a")]);
    expect([second, await layer("a", "run-1")]).toEqual([first, first]);
    expect(install).toHaveBeenCalledTimes(1);
    expect(await layer("b")).not.toEqual(first);
    expect(await (await runner(dataDir, 2)).layer("a")).not.toEqual(first);
  });

  it("end up as one when two runners build them at once", async () => {
    const one = await runner();
    const other = await runner(one.dataDir);
    const [first, second] = await Promise.all([one.layer("a"), other.layer("a")]);
    expect(second).toEqual(first);
    expect(readdirSync(first?.files ?? "")).toEqual(["deps"]);
  });

  it("that a run owns are never shared, and go when it is released", async () => {
    const { workspaces, layer, install } = await runner();
    const layers = [await layer("a", "run-1"), await layer("a", "run-2"), await layer("a")];
    expect(install).toHaveBeenCalledTimes(3);
    await workspaces.release("run-1");
    expect(layers.map((built) => existsSync(built?.dir ?? ""))).toEqual([false, true, true]);
  });

  it("are not kept after a failed or cancelled install", async () => {
    const { layer, install } = await runner();
    install.mockResolvedValueOnce(false).mockRejectedValueOnce(new Error("cancelled"));
    expect(await layer("a")).toBeNull();
    const [cancelled, waiting] = await Promise.allSettled([layer("a"), layer("a")]);
    expect([cancelled, waiting]).toMatchObject([{ status: "rejected" }, { value: { dir: expect.any(String) } }]);
  });
});

describe("a sweep", () => {
  it("drops what is old or past the ceiling, and nothing in use", async () => {
    const { workspaces, mirror, layer, list } = await runner();
    const [held, recent, stale] = [await layer("held"), await layer("recent"), await layer("stale")];
    const checkout = await workspaces.checkout(mirror, base, { layer: held });
    const dirs = [held, recent, stale].map((built) => built?.dir ?? "");
    for (const [index, dir] of dirs.entries()) age(dir, index === 1 ? 1 : 15);

    await workspaces.sweep();
    expect(dirs.map(existsSync)).toEqual([true, true, false]);
    await workspaces.sweep(0);
    expect(dirs.map(existsSync)).toEqual([true, false, false]);
    expect(await runIn(sandbox, checkout, "cat a deps/x")).toBe("1\n1");
    await checkout.dispose();
    await workspaces.sweep(0);
    expect(dirs.map(existsSync)).toEqual([false, false, false]);
    await expect.poll(() => list("trash"), { timeout: 10_000 }).toEqual([]);
  });

  it("drops the least recently used mirrors past the ceiling, and none that a step may be using", async () => {
    const { dataDir, workspaces, mirror, list } = await runner();
    const [second] = [await runner(dataDir, 2), await runner(dataDir, 3)];
    age(join(mirror.git.dir, "HEAD"), 3);
    age(join(second.mirror.git.dir, "HEAD"), 2);
    await workspaces.sweep(2.5 * (await diskUse(mirror.git.dir)));
    expect(list("mirrors")).toEqual(["2.git", "3.git"]);
    await workspaces.sweep(0);
    expect(list("mirrors")).toEqual(["3.git"]);
  });

  it("drops a mirror that nothing has used for a month", async () => {
    const { dataDir, workspaces, mirror, list } = await runner();
    await runner(dataDir, 2);
    age(join(mirror.git.dir, "HEAD"), 31);
    await workspaces.sweep();
    expect(list("mirrors")).toEqual(["2.git"]);
  });
});

it("clears a killed runner's checkouts at start-up, and leaves a living one's", async () => {
  const { dataDir, workspaces, list } = await runner();
  const own = list("scratch");
  const script = `const { Sandbox } = await import("./src/sandbox/sandbox.ts");
    const { Workspaces } = await import("./src/workspace/workspaces.ts");
    const dataDir = process.env.DATA;
    const workspaces = new Workspaces(dataDir, await Sandbox.open({ dataDir, toolchains: [], env: {} }));
    await workspaces.checkout(await workspaces.mirror(1), "${base}");
    console.log("ready");
    process.stdin.resume();`;
  const env = { DATA: dataDir };
  const other = spawn(process.execPath, ["--import=tsx", "--input-type=module", "-e", script], { env });
  onTestFinished(() => void other.kill("SIGKILL"));
  await once(other.stdout, "data");
  await workspaces.sweep();
  expect(list("scratch")).toHaveLength(2);

  other.kill("SIGKILL");
  await once(other, "exit");
  await runner(dataDir);
  expect(list("scratch")).toEqual(own);
  await expect.poll(() => list("trash"), { timeout: 10_000 }).toEqual([]);
});

it("names a full disk as the cause, and works again once there is room", () => {
  const source = new Upstream(folder());
  source.commit("echo 1 > a");
  source.commit("git branch base; echo 2 > a");
  const dataDir = folder();
  const smallDisk = ["--dev-bind", "/", "/", "--size", String(32 * 1024 ** 2), "--tmpfs", dataDir];
  const command = [process.execPath, "--import=tsx", "test/workspace/full-disk.ts", dataDir, source.dir];
  const printed = execFileSync("bwrap", [...smallDisk, ...command], { env: { PATH: SYSTEM_PATH } });
  const full = expect.stringMatching(/^DiskFull: .*data folder is full/);
  expect(`${printed}`.trim().split("\n")).toEqual([full, full, full, full, "ok", "ok"]);
});
