import { z } from "zod";
import type { Effort } from "../../schemas/usage.js";
import { type Inference, objectsIn, type ReplyFacts, Tokens, type VendorApi, VendorError } from "./vendor-api.js";

/** Sources that the vendor would fetch, and its own tools when they are added in mid-conversation. */
const REACHES_OUT = /^(url$|file$|container_|web_|mcp_|code_execution)/;

const Request = z.object({
  model: z.string(),
  messages: z.array(z.object({ output_config: z.object({ effort: z.string().optional() }).optional() }).loose()),
  system: z.unknown().optional(),
  output_config: z.object({ effort: z.string().optional() }).optional(),
  // Every tool that runs at the vendor has a type of its own.
  tools: z.array(z.object({ name: z.string(), type: z.literal("custom").optional() })).default([]),
  mcp_servers: z.never().optional(),
  container: z.never().optional(),
});

const Message = z.object({
  model: z.string().optional(),
  usage: z
    .object({
      input_tokens: Tokens,
      output_tokens: Tokens,
      cache_read_input_tokens: Tokens,
      cache_creation_input_tokens: Tokens,
    })
    .nullish(),
});

const Reply = Message.extend({ type: z.string(), message: Message.optional(), error: VendorError.optional() });

export const ANTHROPIC: VendorApi = {
  name: "Anthropic",
  keyVariable: "ANTHROPIC_API_KEY",
  urlVariable: "ANTHROPIC_BASE_URL",
  path: "/v1/messages",
  stockUrl: "https://api.anthropic.com",
  modelsPath: "/v1/models",
  versionHeaders: { "anthropic-version": "2023-06-01" },
  authorize: (key: string) => ({ "x-api-key": key }),
  readRequest,
  readReply,
  // Older models have no effort setting, and the CLI then sends none.
  honoursEffort: (asked: Effort, sent: string | null) => sent === null || sent === asked,
};

function readRequest(body: unknown): Inference | null {
  const request = Request.safeParse(body).data;
  if (!request) return null;
  // A tool call's `input` is the model's own text, which the vendor does not act on.
  for (const { type } of objectsIn([request.system, request.messages], ["input", "input_schema"])) {
    if (typeof type === "string" && REACHES_OUT.test(type)) return null;
  }
  const perTurn = request.messages.findLast((message) => message.output_config?.effort);
  return {
    model: request.model,
    effort: (perTurn ?? request).output_config?.effort ?? null,
    wantsAnswer: request.tools.some(({ name }) => name === "StructuredOutput"),
  };
}

function readReply(payload: unknown): ReplyFacts {
  const reply = Reply.safeParse(payload).data;
  if (!reply) return {};
  const { model, usage } = reply.message ?? reply;
  return {
    model,
    error: reply.error,
    complete: reply.type === "message_stop" || reply.type === "message",
    usage: {
      input: usage?.input_tokens,
      output: usage?.output_tokens,
      cacheRead: usage?.cache_read_input_tokens,
      cacheWrite: usage?.cache_creation_input_tokens,
    },
  };
}
