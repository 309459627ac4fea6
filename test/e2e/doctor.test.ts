import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, connect } from "node:net";
import { describe, expect, it, onTestFinished } from "vitest";
import { type Env, runCamus } from "../support/camus.js";
import { useStage } from "../support/use-stage.js";

const stage = useStage({ args: ["serve", "--no-runner"] });

/** The checks that are not well, by name, each as one line. */
async function complaints(env: Env, ...args: string[]) {
  const { stdout, stderr, exitCode } = await runCamus(["doctor", "--json", ...args], { ...stage.env, ...env });
  const { ok, checks } = JSON.parse(stdout);
  expect({ ok, stderr, exitCode }).toEqual({ ok: false, stderr: "", exitCode: 1 });
  const unwell = checks.filter(({ name, status }) => status !== "ok" && name !== "Disk");
  return Object.fromEntries(unwell.map(({ name, detail, remedy }) => [name, `${detail} → ${remedy}`]));
}

/** An outbound proxy that leads its own address to the simulator, so that only a client that uses it finds GitHub there. */
async function startProxy() {
  const server = createServer((_, response) => response.writeHead(502).end()).on("connect", (request, socket) => {
    const asked = Number(request.url!.split(":").at(-1));
    const onward = connect(asked === port ? Number(new URL(stage.github.url).port) : asked, "127.0.0.1").on(
      "error",
      () => socket.destroy(),
    );
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    socket
      .on("error", () => onward.destroy())
      .pipe(onward)
      .pipe(socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  onTestFinished(() => void server.close());
  return { url: `http://127.0.0.1:${port}` };
}

describe("camus doctor", () => {
  it("passes a sound machine, and shows the limits, the configuration and the checks of a repository", async () => {
    const { repo } = await stage.project(
      {},
      {
        ".github/camus.yml": 'rounds: 2\nmaker: { instructions: "\\e[2Jbe brief" }\n',
        "package.json": JSON.stringify({ scripts: { lint: "eslint .", test: "node --test" } }),
      },
    );
    const env = { ...stage.env, CAMUS_MAX_RUN_TOKENS: "1000" };
    const { stdout, exitCode } = await runCamus(["doctor", ` ${stage.github.url}/${repo.fullName}.git `], env);

    expect(exitCode, stdout).toBe(0);
    const names = ["Redis", "Sandbox", "git", "Claude Code", "Codex", "Anthropic key", "OpenAI key", "GitHub App"];
    for (const name of [...names, "Permissions", "Events", "Deliveries"]) expect(stdout).toContain(`✓ ${name} `);
    expect(stdout).toMatch(/ Disk .* GiB free/);
    expect(stdout).toMatch(/Processes: \d+ a sandbox.*\n *Memory: /);
    expect(stdout).toMatch(/Effective configuration\n {2}rounds: 2\n[\s\S]*run_tokens: 1000\n/);
    expect(stdout).toMatch(/Checks that would run\n {2}npm run lint\n {2}npm (run )?test\n/);
    expect(stdout).not.toContain("\x1b");
  });

  it("finds every fault at once, each with its remedy", async () => {
    const { github } = stage;
    const { repo } = await stage.project({}, { ".github/camus.yml": "round: 2\n" });
    await github.settled();
    const { permissions, events, secret } = github.app;
    onTestFinished(() => void Object.assign(github.app, { permissions, events, secret }));
    const { actions, ...others } = permissions;
    Object.assign(github.app, {
      permissions: others,
      events: events.filter((event) => event !== "merge_group"),
      secret: "rotated",
    });
    repo.openIssue({ title: "Lost" });
    await github.settled();

    const env = { REDIS_URL: `redis://:hunter2@${new URL(github.url).host}`, ANTHROPIC_API_KEY: "wrong" };
    const found = await complaints(
      { ...env, OPENAI_API_KEY: "", CAMUS_REGISTRIES: "[{ token: hunter2 }]" },
      repo.fullName,
    );
    expect(found).toEqual({
      Redis: expect.stringMatching(/^Cannot reach Redis.* → .*REDIS_URL/s),
      "Anthropic key": expect.stringMatching(/rejected the API key.* → .*ANTHROPIC_API_KEY/),
      "OpenAI key": "There is none. → Set OPENAI_API_KEY, or finish set-up.",
      Registries: expect.stringMatching(/^CAMUS_REGISTRIES is not valid/),
      Permissions: expect.stringMatching(/lacks actions: read\. → Grant/),
      Events: expect.stringMatching(/merge_group\. → Subscribe/),
      Deliveries: expect.stringMatching(/^1 of the last \d+ never arrived.* → .*WEBHOOK_SECRET/),
      [repo.fullName]: expect.stringMatching(/Line 1: .*Did you mean rounds\? → Correct/),
    });
    expect(JSON.stringify(found)).not.toContain("hunter2");
  });

  it("goes on without a sandbox, and asks GitHub through the host's proxy", async () => {
    const { url } = await startProxy();
    const env = { CAMUS_TOOLCHAINS: `${stage.dir}/absent`, GITHUB_API_URL: url, HTTP_PROXY: url };
    expect(await complaints(env, "acme/elsewhere")).toMatchObject({
      Sandbox: expect.stringContaining("Correct CAMUS_TOOLCHAINS"),
      Codex: "It was not run. → Repair the sandbox first.",
      "acme/elsewhere": expect.stringMatching(/^The App is not installed there\. → /),
    });
  });
});
