import { blocksOf, type Move, textOf, type Wire } from "./wire.js";

const ADDED_BY_CLAUDE = /^(<system-reminder>|\[Image: )/;
const ERROR_TYPES = {
  400: "invalid_request_error",
  401: "authentication_error",
  404: "not_found_error",
  429: "rate_limit_error",
  500: "api_error",
  529: "overloaded_error",
};

export const anthropic: Wire = {
  key: "scripted-anthropic-key",
  keyOf: (headers) => headers["x-api-key"],

  read(body, headers) {
    const fromUser = body.messages.filter((m: any) => m.role === "user").flatMap((m: any) => blocksOf(m.content));
    const prompts = fromUser.filter((b: any) => b.type === "text" && !ADDED_BY_CLAUDE.test(b.text));
    return {
      vendor: "claude",
      model: body.model,
      effort: body.output_config?.effort ?? null,
      prompt: prompts.at(-1)?.text ?? "",
      instructions: textOf(body.system),
      text: [body.system, ...body.messages.map((m: any) => m.content)].map(textOf).join("\n"),
      session: String(headers["x-claude-code-session-id"]),
      resumed: body.messages.some((m: any) => m.role === "assistant"),
      images: fromUser.filter((b: any) => b.type === "image").length,
      schema: body.tools?.find((tool: any) => tool.name === "StructuredOutput")?.input_schema,
      results: fromUser
        .filter((b: any) => b.type === "tool_result")
        .map((b: any) => ({ id: b.tool_use_id, text: textOf(b.content) })),
    };
  },

  events(move) {
    const { content, stop_reason, usage, ...message } = messageOf(move);
    const [block] = content;
    const [start, delta] =
      "text" in block
        ? [
            { ...block, text: "" },
            { type: "text_delta", text: block.text },
          ]
        : [
            { ...block, input: {} },
            { type: "input_json_delta", partial_json: JSON.stringify(block.input) },
          ];
    return [
      { type: "message_start", message: { ...message, content: [], usage: { ...usage, output_tokens: 1 } } },
      { type: "content_block_start", index: 0, content_block: start },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: usage.output_tokens } },
      { type: "message_stop" },
    ];
  },

  whole: messageOf,

  refusal(fault, key) {
    const error = (status: keyof typeof ERROR_TYPES, message: string) => ({
      status,
      body: { type: "error", error: { type: ERROR_TYPES[status], message } },
    });
    if (fault === "no_credit") return error(400, "Your credit balance is too low to access the Anthropic API.");
    if (fault === "overflow") return error(400, "prompt is too long: 1200000 tokens > 1000000 maximum");
    return error(fault, `Scripted failure for ${key}`);
  },
};

function messageOf(move: Move) {
  const block = blockOf(move);
  return {
    id: `msg_${move.id}`,
    type: "message",
    role: "assistant",
    model: move.model,
    content: [block] as const,
    stop_reason: "text" in block ? "end_turn" : "tool_use",
    usage: {
      input_tokens: move.usage.input,
      output_tokens: move.usage.output,
      cache_read_input_tokens: move.usage.cacheRead,
      cache_creation_input_tokens: move.usage.cacheWrite,
    },
  };
}

function blockOf(
  move: Move,
): { type: string; text: string } | { type: string; id: string; name: string; input: object } {
  const id = `toolu_${move.id}`;
  if (move.kind === "command") return { type: "tool_use", id, name: "Bash", input: { command: move.command } };
  if (typeof move.reply === "string") return { type: "text", text: move.reply };
  return { type: "tool_use", id, name: "StructuredOutput", input: move.reply };
}
