import { blocksOf, type Move, textOf, type Wire } from "./wire.js";

const ERROR_CODES = {
  400: "invalid_value",
  401: "invalid_api_key",
  404: "model_not_found",
  429: "rate_limit_exceeded",
  500: "server_error",
  529: "server_error",
};

export const openai: Wire = {
  key: "scripted-openai-key",
  keyOf: (headers) => headers.authorization?.replace("Bearer ", ""),

  read(body, headers) {
    const said = (role: string) =>
      body.input.filter((i: any) => i.role === role).flatMap((i: any) => blocksOf(i.content));
    return {
      vendor: "codex",
      model: body.model,
      effort: body.reasoning?.effort ?? null,
      prompt: said("user").findLast((b: any) => b.type === "input_text")?.text ?? "",
      instructions: textOf(said("developer")),
      text: body.input.map((item: any) => textOf(item.content ?? item.output)).join("\n"),
      session: String(headers["thread-id"]),
      resumed: said("assistant").length > 0,
      images: said("user").filter((b: any) => b.type === "input_image").length,
      schema: body.text?.format?.schema,
      results: body.input
        .filter((item: any) => item.type?.endsWith("_call_output"))
        .map((item: any) => ({ id: item.call_id, text: textOf(item.output) })),
    };
  },

  events(move) {
    const response = responseOf(move);
    return [
      { type: "response.created", response: { id: response.id, model: move.model } },
      { type: "response.output_item.done", item: response.output[0] },
      { type: "response.completed", response },
    ];
  },

  whole: responseOf,

  refusal(fault, key) {
    const error = (status: number, code: string, message: string) => ({
      status,
      body: { error: { type: code, code, message } },
    });
    if (fault === "no_credit") return error(429, "insufficient_quota", "You exceeded your current quota.");
    if (fault === "overflow") return error(400, "context_length_exceeded", "Your input exceeds the context window.");
    return error(fault, ERROR_CODES[fault], `Scripted failure for ${key}`);
  },
};

function responseOf(move: Move) {
  const { input, output, cacheRead, cacheWrite } = move.usage;
  const allInput = input + cacheRead + cacheWrite;
  return {
    id: `resp_${move.id}`,
    model: move.model,
    status: "completed",
    output: [itemOf(move)],
    usage: {
      input_tokens: allInput,
      input_tokens_details: { cached_tokens: cacheRead, cache_write_tokens: cacheWrite },
      output_tokens: output,
      total_tokens: allInput + output,
    },
  };
}

function itemOf(move: Move) {
  if (move.kind === "command") {
    const args = JSON.stringify({ cmd: move.command, workdir: move.workdir });
    const input = `text(await tools.exec_command(${args}));`;
    if (move.fromScript) return { type: "custom_tool_call", call_id: `call_${move.id}`, name: "exec", input };
    return { type: "function_call", call_id: `call_${move.id}`, name: "exec_command", arguments: args };
  }
  const text = typeof move.reply === "string" ? move.reply : JSON.stringify(move.reply);
  return { type: "message", id: `msg_${move.id}`, role: "assistant", content: [{ type: "output_text", text }] };
}
