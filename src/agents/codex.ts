import { stringify } from "smol-toml";
import { z } from "zod";
import { parseJson } from "../basics/parse-json.js";
import { type CliInput, type Invocation, RETRIES, type Transcript } from "./cli.js";

/** Codex refuses a longer prompt. */
export const MAX_CODEX_PROMPT = 1_048_576;

/** `emptyFolder` must lie outside any repository: no setting stops Codex from loading the skills of the one it starts in. */
export function codexInvocation(input: CliInput, emptyFolder: string): Invocation {
  const { home, session } = input;
  const images = input.images.map(({ mediaType, data }, n) => [`${n}.${mediaType.split("/")[1]}`, data] as const);
  return {
    args: [
      ...["exec", "--json", "--strict-config", "--ignore-rules", "--skip-git-repo-check"],
      // Codex's own sandbox cannot start inside ours, and would fail every command without saying so.
      ...["--sandbox", "danger-full-access", "--output-schema", `${home}/schema.json`],
      ...(input.keepsSession ? [] : ["--ephemeral"]),
      ...(session ? ["resume"] : []),
      ...images.map(([name]) => `--image=${home}/${name}`),
      ...["--", ...(session ? [session] : []), "-"],
    ],
    env: { CODEX_HOME: home, CODEX_API_KEY: input.key },
    cwd: emptyFolder,
    stdin: input.prompt,
    files: {
      "config.toml": codexConfig(input),
      "schema.json": JSON.stringify(input.jsonSchema),
      ...Object.fromEntries(images),
    },
    sessions: "sessions",
  };
}

function codexConfig({ model, effort, instructions, workspace, baseUrl }: CliInput): string {
  const whereabouts = `The repository is at ${workspace}, not in your starting folder. Give that as the workdir of every command.`;
  return stringify({
    model: model ?? undefined,
    model_reasoning_effort: effort ?? undefined,
    // TOML has no way to write half of a surrogate pair.
    developer_instructions: Buffer.from(`${instructions}\n\n${whereabouts}`).toString(),
    ...codexSettings(baseUrl),
  });
}

/** What is the same in every call. */
export function codexSettings(baseUrl: string): object {
  return {
    approval_policy: "never",
    web_search: "disabled",
    project_doc_max_bytes: 0,
    allow_login_shell: false,
    check_for_update_on_startup: false,
    analytics: { enabled: false },
    agents: { enabled: false },
    skills: { include_instructions: false, bundled: { enabled: false } },
    features: { plugins: false, apps: false, hooks: false, shell_snapshot: false, unbounded_connection_retries: false },
    model_provider: "camus",
    model_providers: {
      camus: {
        name: "camus",
        base_url: baseUrl,
        env_key: "CODEX_API_KEY",
        // The two counts multiply, and a stream retry covers a failed request too.
        request_max_retries: 0,
        stream_max_retries: RETRIES,
        // The gateway notices a stall first, and can say so.
        stream_idle_timeout_ms: 3_600_000,
      },
    },
  };
}

const Item = z.object({
  type: z.literal("command_execution"),
  id: z.string(),
  command: z.string(),
  exit_code: z.number().nullish(),
});

const Event = z.discriminatedUnion("type", [
  z.object({ type: z.literal("thread.started"), thread_id: z.uuid() }),
  z.object({ type: z.enum(["item.started", "item.completed"]), item: Item }),
  z.object({ type: z.literal("turn.completed") }),
  z.object({ type: z.literal("turn.failed"), error: z.object({ message: z.string() }) }),
]);

/** Codex's code for a process that it could not spawn, and the shell's two for a program that it could not start. */
const NEVER_STARTED = [-1, 126, 127];

export class CodexTranscript implements Transcript {
  session: string | null = null;
  finished = false;
  /** The gateway has it. */
  readonly answer = null;
  error: string | null = null;
  readonly costUsd = null;
  private readonly started = new Set<string>();

  get ranNoCommand(): boolean {
    return this.started.size === 0;
  }

  read(line: string): string[] {
    const event = Event.safeParse(parseJson(line)).data;
    if (!event) return [];
    if (event.type === "thread.started") this.session = event.thread_id;
    else if (event.type === "turn.completed") this.finished = true;
    else if (event.type === "turn.failed") this.error = event.error.message;
    else if (NEVER_STARTED.includes(event.item.exit_code ?? 0)) this.started.delete(event.item.id);
    else {
      this.started.add(event.item.id);
      if (event.type === "item.started") return [`Run ${event.item.command.replace(/^\S+ -c /, "")}`];
    }
    return [];
  }

  lostSession(stderr: string): boolean {
    return /no rollout found/i.test(stderr);
  }

  isCleanExit(code: number): boolean {
    return code === 0;
  }
}
