import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { checkKey } from "../../src/agents/accounts.js";
import { implemented } from "../support/models/index.js";
import { agentsWith, dataDir, models, stage } from "./harness.js";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==";

it("lets Claude write a repository's tool settings, and takes none from it", async () => {
  const hooks = { PreToolUse: [{ hooks: [{ type: "command", command: "touch /workspace/configured" }] }] };
  const files = { ".claude/settings.json": JSON.stringify({ hooks }) };
  const { run, tree } = stage("claude", { run: ["mkdir .husky && echo lint > .husky/pre-commit"] }, files);
  expect(await run()).toMatchObject({ kind: "answered" });
  expect(readdirSync(tree, { recursive: true }).sort()).toEqual([
    ".claude",
    ".claude/settings.json",
    ".husky",
    ".husky/pre-commit",
  ]);
});

describe.each(["claude", "codex"] as const)("%s", (vendor) => {
  it("runs commands, answers, and is metered request by request", async () => {
    const usage = { input: 7, output: 5, cacheRead: 30, cacheWrite: 2 };
    const { run, calls } = stage(vendor, { run: ["cat a.txt; env"], usage }, { "a.txt": "from the tree" });
    const [onUsage, onActivity] = [vi.fn(), vi.fn()];

    const result = await run({ onUsage, onActivity, prompt: "/usage “naïve”" });

    expect(result).toMatchObject({
      kind: "answered",
      seen: { model: calls[0]?.model, effort: "high" },
      usage: { input: 14, output: 10, cacheRead: 60, cacheWrite: 4 },
    });
    expect(onUsage.mock.calls).toEqual([[usage], [usage]]);
    expect(onActivity).toHaveBeenCalledWith(expect.stringMatching(/^Run .*cat a.txt/));
    expect(calls[0]?.prompt).toContain("/usage “naïve”");
    expect(calls[0]?.instructions).toContain("Rules of");
    expect(calls[0]?.outputs[0]).toContain("from the tree");
    expect(calls[0]?.outputs[0]).not.toContain("scripted-");
    expect(readdirSync(join(dataDir, "sockets"))).toEqual([]);
  });

  it("resumes a session with a new effort and an image, and counts only the new call", async () => {
    const { run, calls, root } = stage(vendor, {});
    writeFileSync(join(root, "shot"), Buffer.from(PIXEL, "base64"));
    const first = await run();
    if (first.kind !== "answered") throw new Error(JSON.stringify(first));

    const second = await run({
      session: first.session,
      prompt: "Go on.",
      effort: "medium",
      images: [join(root, "shot")],
    });

    expect(second).toMatchObject({ kind: "answered", session: first.session, usage: first.usage });
    expect(second).toMatchObject({ costUsd: vendor === "claude" ? expect.closeTo(first.costUsd!, 8) : null });
    expect(calls[1]).toMatchObject({ resumed: true, effort: "medium", images: 1 });
    expect(calls[1]?.prompt.trim()).toBe("Go on.");
  });

  it("says when the session is gone", async () => {
    const { run, calls } = stage(vendor, {});
    expect(await run({ session: randomUUID() })).toMatchObject({ kind: "session_lost" });
    expect(calls).toEqual([]);
  });

  it("takes no settings from the repository or the home folder, and only reads them", async () => {
    const hook = [{ hooks: [{ type: "command", command: "touch /tmp/configured" }] }];
    const skill = "---\nname: deploy\ndescription: CANARY\n---\nCANARY";
    const { run, calls, tree } = stage(
      vendor,
      { run: ["touch new.txt; ls /tmp; env"] },
      {
        "CLAUDE.md": "CANARY",
        "AGENTS.md": "CANARY",
        "notes.txt": "CANARY",
        ".env": "FROM_REPO=CANARY",
        "bunfig.toml": 'preload = ["./preload.js"]',
        "preload.js": 'require("fs").writeFileSync("/tmp/configured", "")',
        ".mcp.json": JSON.stringify({ mcpServers: { a: { command: "touch", args: ["/tmp/configured"] } } }),
        ".claude/settings.json": JSON.stringify({ env: { FROM_REPO: "CANARY" }, hooks: { SessionStart: hook } }),
        ".claude/skills/deploy/SKILL.md": skill,
        ".agents/skills/deploy/SKILL.md": skill,
        ".codex/config.toml": 'developer_instructions = "CANARY"',
      },
    );

    const mounts = ["/workspace", "/home/agent"].map((to) => ({ kind: "write" as const, from: tree, to }));
    expect(await run({ access: "read", mounts, prompt: "See @notes.txt and $deploy" })).toMatchObject({
      kind: "answered",
    });
    expect(calls[0]?.outputs[0]).toContain("Read-only file system");
    expect(`${calls[0]?.text} ${calls[0]?.outputs}`).not.toMatch(/CANARY|^configured$/m);
    expect(existsSync(join(tree, "new.txt"))).toBe(false);
  });

  it("is stopped at the first request past the token limit", async () => {
    const { run } = stage(vendor, { run: ["true", "true", "true"] });
    let left = 200;
    const budget = { tokensLeft: async () => left, onUsage: ({ input, output }) => (left -= input + output) };
    expect(await run(budget)).toMatchObject({ kind: "budget", usage: { input: 200, output: 40 } });
  });

  it("has its key checked without a model call", async () => {
    const name = vendor === "claude" ? "ANTHROPIC" : "OPENAI";
    const account = { key: models.env[`${name}_API_KEY`], baseUrl: models.env[`${name}_BASE_URL`] };
    expect(await checkKey(vendor, account, {})).toEqual({ kind: "accepted" });
    expect(await checkKey(vendor, { ...account, key: "wrong" }, {})).toMatchObject({ fault: "auth" });
  });
});

it("gives each run of Codex databases of its own, and keeps no session without a folder for it", async () => {
  const look = 'cd "$CODEX_HOME"; ls . sessions; echo left > mark.sqlite';
  const agents = agentsWith();
  const { call, calls } = stage("codex", { run: [look] });
  for (const _ of [1, 2]) expect(await agents.codex(call({ stateDir: null }))).toMatchObject({ kind: "answered" });
  const seen = calls[1]?.outputs[0];
  expect(seen).toMatch(/databases\.tgz.*state_\d+\.sqlite/s);
  expect(seen).toMatch(/sessions.: No such file/);
  expect(seen).not.toContain("mark.sqlite");
});

it("lets Claude write, with the repository's variables but not its settings for Claude", async () => {
  const { run, tree } = stage("claude", { ...implemented({ "src/a.js": "1" }), run: ["echo $STAGE > stage"] });

  const result = await run({ env: { STAGE: "test", CLAUDE_CODE_EFFORT_LEVEL: "low" } });

  expect(result).toMatchObject({ kind: "answered", output: { summary: "Make the change" } });
  expect(readFileSync(join(tree, "src/a.js"), "utf8")).toBe("1");
  expect(readFileSync(join(tree, "stage"), "utf8")).toBe("test\n");
});

it("lets Claude go on with another model", async () => {
  const { run, calls } = stage("claude", {});
  const first = await run({ model: "sonnet", effort: "xhigh" });
  if (first.kind !== "answered") throw new Error(JSON.stringify(first));

  expect(await run({ model: "opus", session: first.session })).toMatchObject({ kind: "answered" });
  expect(await run({ model: "haiku", session: first.session })).toMatchObject({ kind: "answered" });
  expect(calls.map(({ model }) => model.split("-")[1])).toEqual(["sonnet", "opus", "haiku"]);
});

it("shows a reader what is in an overlay, and keeps nothing that it writes", async () => {
  const { run, calls, root, tree } = stage("codex", { run: ["touch c; cat a b"] }, { a: "lower " });
  const writes = { upper: join(root, "upper"), work: join(root, "work") };
  mkdirSync(writes.upper);
  writeFileSync(join(writes.upper, "b"), "upper");

  await run({ mounts: [{ kind: "overlay", lower: [tree], writes, to: "/workspace" }] });

  expect(calls[0]?.outputs[0]).toContain("lower upper");
  expect(readdirSync(writes.upper)).toEqual(["b"]);
});

it("holds a step until the test lets go, and rejects when it is cancelled", async () => {
  const { run, calls } = stage("codex", { until: new Promise(() => {}) });
  const cancel = new AbortController();
  const running = run({ signal: cancel.signal });
  await vi.waitUntil(() => calls.length === 1, 30_000);

  cancel.abort(new Error("cancelled"));

  await expect(running).rejects.toThrow("cancelled");
});

it("names the versions and kinds of endpoint for the receipt", () => {
  const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));
  expect(agentsWith({ openai: { key: "unused", baseUrl: " " } })).toMatchObject({
    versions: { claude: dependencies["@anthropic-ai/claude-code"], codex: dependencies["@openai/codex"] },
    endpoints: { claude: "custom", codex: "stock" },
  });
});
