import { z } from "zod";
import type { Effort, Usage } from "../../schemas/usage.js";
import { type Inference, objectsIn, type ReplyFacts, Tokens, type VendorApi, VendorError } from "./vendor-api.js";

const Request = z.object({
  model: z.string(),
  input: z.array(z.unknown()),
  tools: z.array(z.unknown()).nullish(),
  reasoning: z.object({ effort: z.string().nullish() }).nullish(),
  text: z.object({ format: z.unknown().optional() }).nullish(),
  // These would outlive the call unmetered, or draw on what the account has stored.
  background: z.literal(false).nullish(),
  previous_response_id: z.null().optional(),
  conversation: z.null().optional(),
  prompt: z.null().optional(),
});

const LocalTools = z.array(
  z.union([
    z.object({ type: z.enum(["function", "custom", "namespace", "local_shell"]) }),
    z.object({ type: z.literal("tool_search"), execution: z.literal("client") }),
  ]),
);

const Response = z.object({
  model: z.string().optional(),
  error: VendorError.nullish(),
  usage: z
    .object({
      input_tokens: z.number(),
      output_tokens: z.number(),
      input_tokens_details: z.object({ cached_tokens: Tokens, cache_write_tokens: Tokens }).nullish(),
    })
    .nullish(),
});

const Item = z.object({
  type: z.string(),
  name: z.string().nullish(),
  input: z.string().nullish(),
  content: z.array(z.object({ text: z.string().optional() })).nullish(),
});

const Reply = Response.extend({
  ...VendorError.shape,
  response: Response.optional(),
  item: Item.optional(),
});

export const OPENAI: VendorApi = {
  name: "OpenAI",
  keyVariable: "OPENAI_API_KEY",
  urlVariable: "OPENAI_BASE_URL",
  path: "/responses",
  stockUrl: "https://api.openai.com/v1",
  modelsPath: "/models",
  versionHeaders: {},
  authorize: (key: string) => ({ authorization: `Bearer ${key}` }),
  readRequest,
  readReply,
  honoursEffort: (asked: Effort, sent: string | null) => sent === asked,
};

function readRequest(body: unknown): Inference | null {
  const request = Request.safeParse(body).data;
  if (!request) return null;
  // Tools are also declared inside input items and namespaces.
  for (const part of objectsIn(request, ["parameters", "format"])) {
    if (part.tools && !LocalTools.safeParse(part.tools).success) return null;
    if (part.file_url || part.file_id) return null;
    if (part.image_url && !(typeof part.image_url === "string" && part.image_url.startsWith("data:"))) return null;
  }
  return { model: request.model, effort: request.reasoning?.effort ?? null, wantsAnswer: !!request.text?.format };
}

function readReply(payload: unknown): ReplyFacts {
  const reply = Reply.safeParse(payload).data;
  if (!reply) return {};
  const { model, usage, error } = reply.response ?? reply;
  const isMessage = reply.type === "response.output_item.done" && reply.item?.type === "message";
  return {
    model,
    answer: isMessage ? reply.item?.content?.map(({ text }) => text).join("") : undefined,
    error: error ?? (reply.type === "error" ? reply : undefined),
    complete: !!usage,
    usage: usage ? usageOf(usage) : undefined,
    // Current models reach the shell through a JavaScript tool.
    command: reply.item?.name === "exec_command" || reply.item?.input?.includes("exec_command("),
  };
}

function usageOf(usage: NonNullable<z.infer<typeof Response>["usage"]>): Usage {
  const cacheRead = usage.input_tokens_details?.cached_tokens ?? 0;
  const cacheWrite = usage.input_tokens_details?.cache_write_tokens ?? 0;
  const input = Math.max(0, usage.input_tokens - cacheRead - cacheWrite);
  return { input, output: usage.output_tokens, cacheRead, cacheWrite };
}
