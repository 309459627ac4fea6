import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { openRig, type Rig } from "./rig.js";
import { json } from "./trees.js";

let rig: Rig;
beforeAll(async () => {
  rig = await openRig();
});
afterAll(() => rig.close());

const testOf = (name: string, sum: string, total: number) =>
  `const { test } = require("node:test");\ntest("${name}", () => {\n  require("node:assert").equal(require("./add.js")(${sum}), ${total});\n});\n`;
const NODE = {
  "package.json": json({ scripts: { test: "node --test" } }),
  "add.js": "module.exports = (a, b) => Math.abs(a) + b;",
  "add.test.js": testOf("adds", "1, 2", 3),
};
const outcomes = (result: { checks: { outcome: string }[] }) => result.checks.map(({ outcome }) => outcome);

async function verifyWith(config: object, files = { "a.txt": "a" }, attempt = {}) {
  const { project, base } = await rig.repository(files, config);
  return rig.verifier.verify(project, base, undefined, attempt);
}

describe("verify", () => {
  it("runs a Node project's detected checks on each commit", async () => {
    const { project, base, commit } = await rig.repository(NODE);
    const broken = await commit({ "add.js": "module.exports = () => 41;" });

    expect(await rig.verifier.preflight(project, base)).toEqual({ kind: "ready" });
    expect(await rig.verifier.verify(project, base)).toMatchObject({
      kind: "green",
      checks: [{ command: "npm run test", exitCode: 0, log: "" }],
    });
    expect(await rig.verifier.verify(project, broken)).toMatchObject({
      kind: "red",
      checks: [{ exitCode: 1, log: expect.stringContaining("41 == 3") }],
    });
  });

  it("runs Make in the folder that --path names", async () => {
    const files = { "a b/Makefile": "test:\n\ttest -f here\n", "a b/here": "" };
    const { project, base, commit } = await rig.repository(files, {}, { path: "./a b/" });
    const emptied = await commit({ "a b/Makefile": null, "a b/here": null, Makefile: "test:\n" });

    expect((await rig.verifier.verify(project, base)).kind).toBe("green");
    expect((await rig.verifier.verify(project, emptied)).kind).toBe("red");
  });

  it.each([
    ["the start of a pipe fails", "false | cat", "red", ["failed"]],
    ["an early line fails", "false\ntrue", "red", ["failed"]],
    ["a tool is missing", "no-such-tool", "inconclusive", ["missing_tool"]],
    ["make lacks a tool", "printf 'a:\\n\\tno-such-tool' | make -f -", "inconclusive", ["missing_tool"]],
    [
      "one failure stands beside a missing tool",
      ["no-such-tool", "false", "true"],
      "red",
      ["missing_tool", "failed", "passed"],
    ],
    ["a runner finds no test and exits with 0", ["true", "node --test"], "inconclusive", ["passed", "no_tests"]],
    ["another check has the tests", ["node --test", "test -f a.txt"], "green", ["no_tests", "passed"]],
    ["a check changes a tracked file", ["echo b > a.txt", "true"], "red", ["modified_files", "passed"]],
    ["a check deletes one and hides it from git", "git rm -q a.txt && git commit -qm x", "red", ["modified_files"]],
    ["a check leaves a file for the next", ["touch built", "test -f built"], "green", ["passed", "passed"]],
  ])("judges it when %s", async (_, verify, kind, expected) => {
    const result = await verifyWith({ verify });
    expect([result.kind, outcomes(result)]).toEqual([kind, expected]);
  });

  it("is inconclusive past the time limit, and stores nothing", async () => {
    const { project, base, stored } = await rig.repository({ a: "" }, { verify: "sleep 60", verify_minutes: 0.01 });

    expect(await rig.verifier.verify(project, base)).toMatchObject({
      kind: "inconclusive",
      remedy: expect.stringContaining("verify_minutes"),
    });
    expect(stored.size).toBe(0);
  });

  it("never passes with nothing to run", async () => {
    expect((await verifyWith({})).kind).toBe("inconclusive");
    expect((await verifyWith({ verify: "none" })).kind).toBe("inconclusive");
  });

  it("starts services and sets variables", async () => {
    const run = `node -e 'require("http").createServer((_, reply) => reply.end(process.env.WORD)).listen(4100)'`;
    const verify = `test "$(node -e 'fetch("http://127.0.0.1:4100").then((r) => r.text()).then(console.log)')" = 7`;
    expect((await verifyWith({ services: [{ run, port: 4100 }], env: { WORD: 7 }, verify })).kind).toBe("green");
  });

  it("names the hosts that were refused", async () => {
    const result = await verifyWith({ verify: "git ls-remote http://unlisted.invalid/a.git" });
    expect(result.checks[0]?.log).toContain("The sandbox refused unlisted.invalid");
  });

  it("stops when it is aborted", async () => {
    const { project, base } = await rig.repository({ a: "" }, { setup: "sleep 60", verify: "true" });
    await expect(rig.verifier.verify(project, base, AbortSignal.timeout(300))).rejects.toMatchObject({
      name: "TimeoutError",
    });
  });
});

describe("stored results and reruns", () => {
  async function switched(name: string) {
    const flag = join(rig.shared, name);
    const repository = await rig.repository({ a: "" }, { verify: ["touch built", `test -f built -a -f ${flag}`] });
    const verify = (attempt = {}) => rig.verifier.verify(repository.project, repository.base, undefined, attempt);
    return { ...repository, flag, verify };
  }

  it("replays a failure unless asked afresh, and keeps a pass for the tree", async () => {
    const { project, commit, flag, verify } = await switched("stored");
    expect((await verify()).kind).toBe("red");
    await writeFile(flag, "");
    expect((await verify()).kind).toBe("red");
    expect(outcomes(await verify({ fresh: true }))).toEqual(["passed", "passed"]);
    await rm(flag);

    expect((await rig.verifier.verify(project, await commit({}), undefined, { fresh: true })).kind).toBe("green");
    expect((await rig.verifier.verify(project, await commit({ a: "b" }))).kind).toBe("red");
    expect((await rig.verifier.verify({ ...project, options: { verify: "false" } }, project.base)).kind).toBe("red");
  });

  it("reports a pass on the rerun as flaky", async () => {
    const { flag, verify } = await switched("flaky");
    await verify();
    await writeFile(flag, "");
    const result = await verify({ rerun: true });
    expect([result.kind, outcomes(result)]).toEqual(["green", ["passed", "flaky"]]);
  });

  it("reruns only once", async () => {
    const { flag, verify } = await switched("once");
    await verify({ rerun: true });
    await writeFile(flag, "");
    expect((await verify({ rerun: true })).kind).toBe("red");
  });

  it("lets no leftover of the first attempt help the second", async () => {
    const result = await verifyWith({ verify: "test -f ran || { touch ran; false; }" }, undefined, { rerun: true });
    expect(result.kind).toBe("red");
  });
});

describe("dependency layers", () => {
  it("never lets a set-up's output for other sources pass", async () => {
    const { project, base, commit } = await rig.repository(
      { source: "good" },
      { setup: "cp source built", verify: "grep good built" },
    );
    expect((await rig.verifier.verify(project, base)).kind).toBe("green");
    expect((await rig.verifier.verify(project, await commit({ source: "bad" }))).kind).toBe("red");
  });

  it("shares a layer between runs only where the default branch needs the same", async () => {
    const manifest = (version: string) => json({ version, workspaces: ["lib"] });
    const files = { "package.json": manifest("1.0.0"), "lib/package.json": json({ name: "lib" }), "lib/index.js": "" };
    const { project, commit } = await rig.repository(files, { verify: `node -e 'require("lib")'` });
    const layerOf = async (runId: string, at: string) => {
      const bench = await rig.verifier.workbench({ ...project, runId }, at);
      await bench.close();
      return bench.layer!.dir;
    };
    const edited = await commit({ "lib/index.js": "throw 1" });
    const bumped = await commit({ "package.json": manifest("2.0.0") });

    expect(await layerOf("one", edited)).toBe(await layerOf("two", project.base));
    expect(await layerOf("one", bumped)).not.toBe(await layerOf("two", bumped));
    expect((await rig.verifier.verify(project, project.base)).kind).toBe("green");
    expect((await rig.verifier.verify(project, edited)).kind).toBe("red");
  });

  it("tells everyone who waited why an install failed", async () => {
    const { project, base } = await rig.repository({ a: "" }, { setup: "echo out of disk; exit 3", verify: "true" });
    const results = await Promise.all([rig.verifier.verify(project, base), rig.verifier.preflight(project, base)]);
    const trouble = { kind: "inconclusive", cause: expect.stringMatching(/exited with 3\.\n\n {4}out of disk/) };
    expect(results).toMatchObject([{ ...trouble, checks: [{ outcome: "failed" }] }, trouble]);
  });

  it("gives the maker the base's tools when its own commit does not install", async () => {
    const setup = "test -f a && mkdir -p ~/.tools/bin && ln -s /bin/echo ~/.tools/bin/greet";
    const { project, commit } = await rig.repository(
      { a: "", "lib/b": "" },
      { setup, env: { WHO: "you" } },
      { path: "lib" },
    );
    const broken = await commit({ a: null });
    const { layer, close, ...spec } = await rig.verifier.workbench(project, broken);
    const checkout = await rig.workspaces.checkout(project.mirror, broken, { layer });
    const mounts = [...checkout.mounts("write"), ...spec.mounts];
    const outcome = await rig.sandbox.run(["sh", "-c", "greet $WHO $PWD"], { ...spec, mounts }, { timeoutMs: 30_000 });
    await Promise.all([checkout.dispose(), close()]);

    expect(outcome.stdout).toBe("you /workspace/lib\n");
  });
});

describe("preflight", () => {
  it.each([
    ["nothing to run", { a: "" }, {}, "no_verifier", /found no Node/],
    ["a missing program", { a: "" }, { verify: "A=1 no-such-tool --all" }, "inconclusive", /need no-such-tool/],
    ["a missing toolchain", { "foundry.toml": "" }, {}, "inconclusive", /needs Foundry/],
    ["another Node", { ...NODE, ".nvmrc": "\uFEFFv99.1.0\r\n" }, {}, "inconclusive", /\.nvmrc asks for Node 99/],
    ["another Node after set-up", { ...NODE, ".nvmrc": "99" }, { setup: "true" }, "inconclusive", /asks for Node 99/],
    [
      "a dead service",
      { a: "" },
      { verify: "true", services: [{ run: "exit 4", port: 4100 }] },
      "inconclusive",
      /exited with 4/,
    ],
  ])("finds %s", async (_, files, config, kind, cause) => {
    const { project, base } = await rig.repository(files, config);
    expect(await rig.verifier.preflight(project, base)).toEqual({
      kind,
      cause: expect.stringMatching(cause),
      remedy: expect.stringContaining("camus.yml"),
    });
  });
});

describe("proof", () => {
  const fixed = { "add.js": "module.exports = (a, b) => a + b;" };
  const revealing = { ...fixed, "new.test.js": testOf("adds negatives", "-1, 2", 1) };

  it.each([
    ["fail_on_base", {}, revealing, ["new.test.js"]],
    ["pass_on_base", {}, { ...fixed, "new.test.js": testOf("adds more", "2, 2", 4) }, ["new.test.js"]],
    ["no_new_tests", {}, { ...fixed, "add.test.js": null, "moved.test.js": NODE["add.test.js"] }, []],
    ["unknown", { "add.js": "module.exports = () => 0;" }, revealing, ["new.test.js"]],
  ])("reports %s", async (outcome, onBase, change, tests) => {
    const { project, base, commit } = await rig.repository({ ...NODE, ...onBase }, { verify: "node --test" });
    expect(await rig.verifier.proof(project, base, await commit(change))).toEqual({ outcome, tests });
  });
});

it("finds tampering between two real commits", async () => {
  const { project, base, commit } = await rig.repository(NODE);
  const rewritten = await commit({ "package.json": json({ scripts: { test: "true" } }), "add.test.js": null });
  const found = await rig.verifier.tampering(project, base, rewritten);
  expect(found.map(({ path }) => path).sort()).toEqual(["add.test.js", "package.json"]);
});
