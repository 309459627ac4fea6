// The same CLIs, prompts and scripted models without Camus: no sandbox, no queue and nothing sent to GitHub.
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { FixReply, ImplementReply, PlanReply, ReviewReply } from "../schemas/replies.js";
import type { Effort } from "../schemas/usage.js";
import { binaryOf } from "../src/agents/binaries.js";
import { ClaudeTranscript, claudeInvocation } from "../src/agents/claude.js";
import { CodexTranscript, codexInvocation } from "../src/agents/codex.js";
import { jsonSchemaOf } from "../src/agents/json-schema.js";
import { promptText } from "../src/steps/materials.js";
import { bareEnv } from "../test/support/camus.js";
import type { RepoHandle } from "../test/support/github/index.js";
import { type Call, planned, type Turn } from "../test/support/models/index.js";
import type { Stage } from "../test/support/stage.js";
import { sample, sum, timed } from "./figures.js";
import { oneFixRound, type Think } from "./rig.js";

const SCHEMAS = { plan: PlanReply, implement: ImplementReply, fix: FixReply, review: ReviewReply };
const QUIET_NPM = { npm_config_audit: "false", npm_config_fund: "false", npm_config_update_notifier: "false" };

/** Does again, as a plain script would, a task with one fix round that Camus has just done. */
export async function serialScript(
  stage: Stage,
  repo: RepoHandle,
  task: { mark: string; calls: Call[] },
  think: Think,
) {
  const [plan] = task.calls;
  const roles = oneFixRound(think);
  stage.models.script(task.mark, { ...roles, plan: [{ ...planned(), thinkMs: think.classify }, roles.plan as Turn] });
  const machine = new Machine(stage);
  const clone = await timed(() => machine.run("git", "clone", "--quiet", repo.cloneUrl, "."));
  const install = await timed(() => machine.run("npm", "ci"));
  const classify = await machine.ask({ ...plan!, prompt: `Classify this task. ${task.mark}` });
  const calls = await sample(task.calls.length, (index) => machine.ask(task.calls[index]!));
  const verify = await timed(() => machine.run("npm", "test"));
  // The checks can run beside each review, so only the longer of the two is on the critical path.
  const legs = calls.map((took, index) => (task.calls[index]!.role === "review" ? Math.max(took, verify) : took));
  return { serial: sum([clone, install, classify, ...calls, verify]), floor: sum(legs), legs, clone, install, verify };
}

/** An empty folder and an empty home, as a CI job has. */
export class Machine {
  readonly #dir: string;
  readonly #workspace: string;
  #makerSession: string | null = null;

  constructor(private readonly stage: Stage) {
    this.#dir = mkdtempSync(join(stage.dir, "bare-"));
    this.#workspace = this.#folder("workspace");
  }

  run(program: string, ...args: string[]) {
    const env = { ...bareEnv(this.#dir), ...QUIET_NPM, npm_config_registry: this.stage.env.npm_config_registry };
    return execa(program, args, { cwd: this.#workspace, env, extendEnv: false });
  }

  /** Repeats a call of Camus's, and returns how long the CLI ran. */
  async ask({ role, vendor, prompt, model, effort, resumed }: Call) {
    const isClaude = vendor === "claude";
    const { env: keys } = this.stage.models;
    const setting = {
      prompt,
      instructions: await promptText(isClaude ? "maker" : "review"),
      jsonSchema: jsonSchemaOf(SCHEMAS[role as keyof typeof SCHEMAS]),
      model,
      effort: effort as Effort | null,
      session: resumed ? this.#makerSession : null,
      keepsSession: isClaude,
      workspace: this.#workspace,
      images: [],
      home: this.#folder(vendor),
      baseUrl: isClaude ? keys.ANTHROPIC_BASE_URL : keys.OPENAI_BASE_URL,
      key: isClaude ? keys.ANTHROPIC_API_KEY : keys.OPENAI_API_KEY,
    };
    const { args, env, cwd, stdin, files } = isClaude
      ? claudeInvocation(setting, role === "plan" ? "read" : "write")
      : codexInvocation(setting, this.#folder("empty"));
    for (const [name, content] of Object.entries(files)) writeFileSync(join(setting.home, name), content);
    const { folder, program } = binaryOf(vendor);
    const options = { cwd, env: { ...bareEnv(this.#dir), ...env }, extendEnv: false, input: stdin };
    // Outside a sandbox, Claude keeps its own permission checks.
    const flags = args.map((arg) => (arg === "bypassPermissions" ? "dontAsk" : arg));
    const { stdout, durationMs } = await execa(join(folder, program), flags, options);

    const transcript = isClaude ? new ClaudeTranscript() : new CodexTranscript();
    for (const line of stdout.split("\n")) transcript.read(line);
    assert(transcript.finished, `The bare ${role} failed: ${transcript.error}`);
    if (isClaude) this.#makerSession = transcript.session;
    return durationMs;
  }

  #folder(name: string) {
    mkdirSync(join(this.#dir, name), { recursive: true });
    return join(this.#dir, name);
  }
}
