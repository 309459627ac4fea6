import { z } from "zod";
import { parseJson } from "../basics/parse-json.js";
import { type CliInput, type Invocation, RETRIES, type Transcript } from "./cli.js";

const TOOLS = { read: "Bash,Read,Grep,Glob", write: "Bash,Read,Edit,Write,Grep,Glob" };
/** The sandbox is the boundary. In any other mode Claude may not write such files as `.npmrc` or `.husky/pre-commit`. */
const PERMISSIONS = { read: "dontAsk", write: "bypassPermissions" };

export function claudeInvocation(input: CliInput, access: "read" | "write"): Invocation {
  const { home, model, effort, session } = input;
  const images = input.images.map(({ mediaType, data }) => ({
    type: "image",
    source: { type: "base64", media_type: mediaType, data: data.toString("base64") },
  }));
  // Claude would take a leading slash for one of its own commands.
  const text = input.prompt.replace(/^\s*\//, "Request:\n$&");
  return {
    args: [
      ...["-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"],
      // Without these, the repository's settings, hooks, MCP servers and skills would apply.
      ...["--setting-sources", "", "--strict-mcp-config", "--disable-slash-commands"],
      ...["--permission-mode", PERMISSIONS[access], "--tools", TOOLS[access], "--allowedTools", TOOLS[access]],
      ...["--json-schema", JSON.stringify(input.jsonSchema)],
      ...["--append-system-prompt-file", `${home}/instructions.md`],
      ...(model ? [`--model=${model}`] : []),
      ...(effort ? [`--effort=${effort}`] : []),
      ...(session ? [`--resume=${session}`] : []),
    ],
    env: {
      CLAUDE_CONFIG_DIR: home,
      ANTHROPIC_BASE_URL: input.baseUrl,
      ANTHROPIC_API_KEY: input.key,
      CLAUDE_CODE_MAX_RETRIES: String(RETRIES),
      DISABLE_AUTOUPDATER: "1",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      // Otherwise `@path` in an issue's text inlines that file.
      CLAUDE_CODE_DISABLE_ATTACHMENTS: "1",
      // The host commits. Otherwise each start waits for `git status`, whose output no prompt cache would hold.
      CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS: "1",
      // Otherwise git scans the whole checkout before and after each command.
      CLAUDE_CODE_BASH_EDIT_DIFF: "0",
      // It speaks plain HTTP to the gateway, and would read every certificate of the system at each start.
      CLAUDE_CODE_CERT_STORE: "bundled",
      CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
      CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
    },
    cwd: input.workspace,
    stdin: `${JSON.stringify({ type: "user", message: { role: "user", content: [...images, { type: "text", text }] } })}\n`,
    files: { "instructions.md": input.instructions },
    sessions: "projects",
  };
}

const ToolInput = z.object({ command: z.string(), file_path: z.string(), pattern: z.string() }).partial();

const Event = z.discriminatedUnion("type", [
  z.object({ type: z.literal("system"), subtype: z.literal("init"), session_id: z.uuid() }),
  z.object({
    type: z.literal("assistant"),
    message: z.object({ content: z.array(z.object({ name: z.string().optional(), input: ToolInput.optional() })) }),
  }),
  z.object({
    type: z.literal("result"),
    subtype: z.string(),
    is_error: z.boolean(),
    result: z.string().optional(),
    errors: z.array(z.string()).default([]),
    structured_output: z.unknown().optional(),
    total_cost_usd: z.number().optional(),
  }),
]);

export class ClaudeTranscript implements Transcript {
  session: string | null = null;
  finished = false;
  answer: string | null = null;
  error: string | null = null;
  costUsd: number | null = null;
  readonly ranNoCommand = false;
  private gaveUpOnSchema = false;

  read(line: string): string[] {
    const event = Event.safeParse(parseJson(line)).data;
    if (event?.type === "system") this.session = event.session_id;
    if (event?.type === "result") {
      this.gaveUpOnSchema = event.subtype === "error_max_structured_output_retries";
      // An API error comes with the subtype "success", so only `is_error` counts.
      this.finished = !event.is_error || this.gaveUpOnSchema;
      this.error = event.is_error ? event.errors.join(" ") || (event.result ?? event.subtype) : null;
      this.answer = event.is_error || !event.structured_output ? null : JSON.stringify(event.structured_output);
      this.costUsd = event.total_cost_usd ?? null;
    }
    if (event?.type !== "assistant") return [];
    return event.message.content.flatMap(({ name, input }) => {
      const subject = input?.command ?? input?.file_path ?? input?.pattern;
      return subject ? [`${name === "Bash" ? "Run" : name} ${subject}`] : [];
    });
  }

  lostSession(stderr: string): boolean {
    return /No conversation found/.test(`${this.error} ${stderr}`);
  }

  isCleanExit(code: number): boolean {
    return code === (this.gaveUpOnSchema ? 1 : 0);
  }
}
