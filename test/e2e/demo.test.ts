import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { execa } from "execa";
import { afterAll, describe, expect, it } from "vitest";
import { bareEnv } from "../support/camus.js";
import { implemented, startModels } from "../support/models/index.js";

const dir = mkdtempSync(join(tmpdir(), "demo-"));
afterAll(() => rmSync(dir, { recursive: true }));

function demo(args: string[], env = {}, cwd = dir) {
  const options = { cwd, env: { ...bareEnv(dir), ...env }, extendEnv: false, reject: false };
  return execa(resolve("node_modules/.bin/tsx"), [resolve("demo/main.ts"), ...args], options);
}

describe.concurrent("the demo", () => {
  it("shows a finding, its fix and a ready pull request, says that the models were scripted, and tidies up", async () => {
    const TMPDIR = mkdtempSync(join(dir, "tmp-"));
    const running = demo(["--studio"], { TMPDIR });
    running.stdout.on("data", (chunk) => String(chunk).includes("Ctrl-C") && running.kill("SIGINT"));
    const { exitCode, stdout } = await running;
    expect(readdirSync(TMPDIR).filter((name) => name.startsWith("camus-"))).toEqual([]);
    expect(stdout).toMatch(/Claude is fixing.*\(ready for review\).*\(resolved\).*✗ Camus review.*✓ Camus review/s);
    expect(stdout).toContain("The models were scripted");
    expect(exitCode).toBe(0);
  });

  it("works on a copy of the user's repository with their keys, and leaves a patch that applies", async () => {
    const cwd = mkdtempSync(join(dir, "repo-"));
    const git = execa({ cwd, env: bareEnv(dir), extendEnv: false });
    writeFileSync(join(cwd, "Makefile"), "test:\n\ttest -f Makefile\n");
    await git`git init -q -b trunk`;
    await git`git add .`;
    await git`git -c user.name=maintainer -c user.email=maintainer@example.com commit -qm Begin`;
    const models = await startModels();
    models.script("Say hello", { implement: implemented({ "hello.txt": "hello \n\n" }) });

    const { exitCode } = await demo(["--live", "--repo", ".", "Say hello"], models.env, cwd).finally(() =>
      models.close(),
    );
    expect(exitCode).toBe(0);
    expect((await git`git branch --format=%(refname:short)`).stdout).toBe("trunk");
    await git`git apply ${readdirSync(cwd).find((name) => name.endsWith(".patch"))}`;
    expect(readFileSync(join(cwd, "hello.txt"), "utf8")).toBe("hello \n\n");
  });

  it("refuses a folder that is no repository", async () => {
    const nowhere = { ANTHROPIC_BASE_URL: "http://127.0.0.1:1", OPENAI_BASE_URL: "http://127.0.0.1:1/v1" };
    const keys = { ANTHROPIC_API_KEY: "dummy", OPENAI_API_KEY: "dummy", ...nowhere };
    const stderr = "error: . is not in a git repository with a commit";
    expect(await demo(["--live", "--repo", ".", "Say hello"], keys)).toMatchObject({ exitCode: 1, stderr });
  });

  it("names the keys that a live run lacks", async () => {
    const stderr = "error: --live needs ANTHROPIC_API_KEY and OPENAI_API_KEY";
    expect(await demo(["--live", "--repo", ".", "Say hello"])).toMatchObject({ exitCode: 1, stderr });
  });
});
