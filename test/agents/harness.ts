import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll } from "vitest";
import { ImplementReply, ReviewReply } from "../../schemas/replies.js";
import { Agents, type AgentsOptions, type ClaudeCall } from "../../src/agents/agents.js";
import { Sandbox, WORKSPACE } from "../../src/sandbox/sandbox.js";
import { startModels, type Turn } from "../support/models/index.js";

export const dataDir = mkdtempSync(join(tmpdir(), "camus-agents-"));
export const models = await startModels();
const sandbox = await Sandbox.open({ dataDir, toolchains: [], env: { PATH: "/usr/bin:/bin", HOME: dataDir } });

afterAll(async () => {
  await models.close();
  rmSync(dataDir, { recursive: true });
});

export function agentsWith(options: Partial<AgentsOptions> = {}) {
  return new Agents({
    sandbox,
    dataDir,
    anthropic: { key: models.env.ANTHROPIC_API_KEY, baseUrl: models.env.ANTHROPIC_BASE_URL },
    openai: { key: models.env.OPENAI_API_KEY, baseUrl: models.env.OPENAI_BASE_URL },
    ...options,
  });
}

/** A folder of `files`, and a way to run one vendor's CLI on it while the model plays `turns`. */
export function stage(vendor: "claude" | "codex", turns: Turn | Turn[], files: Record<string, string> = {}) {
  const root = mkdtempSync(join(dataDir, "case-"));
  const tree = join(root, "tree");
  mkdirSync(tree);
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(tree, path)), { recursive: true });
    writeFileSync(join(tree, path), content);
  }
  const { calls } = models.script(root, { implement: turns, review: turns });
  const call = (overrides: Partial<ClaudeCall<unknown>> = {}): ClaudeCall<unknown> => ({
    prompt: "Do the work.",
    instructions: `Rules of ${root}`,
    schema: vendor === "claude" ? ImplementReply : ReviewReply,
    model: vendor === "claude" ? "opus" : null,
    effort: "high",
    access: "write",
    mounts: [{ kind: "write", from: tree, to: WORKSPACE }],
    cwd: WORKSPACE,
    stateDir: join(root, "state"),
    session: null,
    tokensLeft: async () => 1_000_000,
    timeoutMs: 60_000,
    ...overrides,
  });
  const run = (overrides: Partial<ClaudeCall<unknown>> = {}, options: Partial<AgentsOptions> = {}) =>
    agentsWith(options)[vendor](call(overrides));
  return { root, tree, calls, call, run };
}
