import { randomUUID } from "node:crypto";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import getStream, { getStreamAsBuffer } from "get-stream";
import { type Dispatcher, errors, request as send } from "undici";
import { addUsage, type Effort, NO_USAGE, type Usage } from "../../schemas/usage.js";
import { parseJson } from "../basics/parse-json.js";
import { pick } from "../sandbox/headers.js";
import { type SocketServer, serveOnSocket } from "../sandbox/socket-server.js";
import { Meter } from "./meter.js";
import { isSameModel, isSubstitute } from "./model-names.js";
import { brokenStream, mismatched, type Outage, refused, retryAfterMs, unreachable } from "./outages.js";
import type { Inference, VendorApi, VendorError } from "./vendor-api.js";

/** Above what either vendor accepts. */
const MAX_BODY_BYTES = 64 * 1024 * 1024;
/** Each request in flight holds its body in memory, and may overshoot the budget. */
const MAX_IN_FLIGHT = 4;
/** A longer wait is left to the run, which need not hold a process for it. */
const MAX_RETRY_WAIT_MS = 5000;
const HEADERS_SENT =
  /^(accept|content-type|user-agent|originator|anthropic-.*|x-(app|stainless|claude|codex|openai|client).*|(session|thread)-id)$/;
const HEADERS_RETURNED = /^(content-type|retry-after|x-should-retry|(x-)?request-id|x-codex-.*)$/;

export interface Upstream {
  api: VendorApi;
  key: string;
  baseUrl: string;
  dispatcher: Dispatcher;
  /** How long the vendor may send nothing at all. */
  silenceMs: number;
}

/** What one run of a CLI is allowed. */
export interface Allowance {
  model: string | null;
  effort?: Effort | null;
  tokensLeft: () => Promise<number>;
  onUsage?: (usage: Usage) => void;
}

export type Halt = Outage | { kind: "budget" };

/** The only way from one run of a CLI to its vendor. It holds the key, and is the witness of what happened. */
export class Gateway {
  usage: Usage = NO_USAGE;
  seen: { model: string; effort: string | null } | null = null;
  /** What went wrong with the latest request, if anything. */
  outage: Outage | null = null;
  /** The answer as the vendor sent it. Code that an agent runs can write to the CLI's output, but not to this. */
  answer: string | null = null;
  askedForCommand = false;
  private readonly id = randomUUID();
  private readonly inFlight = new Set<Promise<void>>();

  constructor(
    private readonly upstream: Upstream,
    private readonly allowance: Allowance,
    /** Called when nothing that the CLI might try next could help. */
    private readonly halt: (reason: Halt) => void,
  ) {}

  get busy(): boolean {
    return this.inFlight.size > 0;
  }

  /** Once the socket is closed, `usage` is final. */
  async listen(dataDir: string): Promise<SocketServer> {
    const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
      if (this.inFlight.size >= MAX_IN_FLIGHT) return deny(response, 429, "Too many requests at once.");
      const served: Promise<void> = this.admit(request, response)
        .catch(() => void response.destroy())
        .finally(() => this.inFlight.delete(served));
      this.inFlight.add(served);
    });
    const listening = await serveOnSocket(server, dataDir);
    return { ...listening, close: async () => void (await Promise.all([listening.close(), ...this.inFlight])) };
  }

  private async admit(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { api } = this.upstream;
    if (request.method !== "POST" || request.url?.split("?")[0] !== api.path) {
      return deny(response, 403, "Only inference calls are allowed.");
    }
    if (Number(request.headers["content-length"]) > MAX_BODY_BYTES) {
      this.outage = refused(api, { status: 413, error: {}, retryAfterMs: null });
      return deny(response, 413, "The request is too large.");
    }
    const body = await getStreamAsBuffer(request, { maxBuffer: MAX_BODY_BYTES });
    const parsed = parseJson(body.toString());
    const inference = api.readRequest(parsed);
    if (!inference)
      return deny(response, 400, "Only plain inference is allowed: no vendor-side tools or remote inputs.");

    const objection: Halt | null =
      (await this.allowance.tokensLeft()) > 0 ? this.objectionTo(inference) : { kind: "budget" };
    if (objection) {
      this.halt(objection);
      return deny(response, 403, "Camus has stopped this call.");
    }
    // Serialised again, so that the vendor cannot read a repeated key differently from the check above.
    await this.forward(request, JSON.stringify(parsed), inference, response);
  }

  private objectionTo({ model, effort, wantsAnswer }: Inference): Halt | null {
    const { api } = this.upstream;
    const asked = this.allowance;
    if (!wantsAnswer) return null;
    // The first request settles what an alias or a default stands for.
    const expected = this.seen?.model ?? asked.model ?? model;
    // Claude answers a refusal by trying an older model. The refusal is then the cause to report.
    if (!isSameModel(expected, model)) return this.outage ?? mismatched(api, expected, model);
    if (asked.effort && !api.honoursEffort(asked.effort, effort)) {
      return mismatched(api, `effort ${asked.effort}`, `effort ${effort ?? "none"}`);
    }
    this.seen = { model, effort };
    return null;
  }

  private async forward(from: IncomingMessage, body: string, inference: Inference, to: ServerResponse): Promise<void> {
    const { api, key, baseUrl, dispatcher, silenceMs } = this.upstream;
    const hungUp = new AbortController();
    to.once("close", () => hungUp.abort());
    this.outage = null;
    let reply: Dispatcher.ResponseData;
    try {
      reply = await send(baseUrl + from.url, {
        method: "POST",
        headers: { ...pick(from.headers, HEADERS_SENT), ...api.authorize(key), "x-camus-call": this.id },
        body,
        dispatcher,
        signal: hungUp.signal,
        headersTimeout: silenceMs,
        bodyTimeout: silenceMs,
      });
    } catch (error) {
      if (hungUp.signal.aborted) return;
      if (error instanceof errors.HeadersTimeoutError) return this.halt(unreachable(api, "it never answered"));
      const why = (error as NodeJS.ErrnoException).code ?? "the connection failed";
      this.outage = error instanceof errors.SocketError ? brokenStream(api, "broke off") : unreachable(api, why);
      return deny(to, 502, this.outage.cause);
    }
    to.writeHead(reply.statusCode, pick(reply.headers, HEADERS_RETURNED));
    const meter = new Meter(api, body.length);
    await (reply.statusCode === 200 ? this.relay(reply, meter, inference, to) : this.relayRefusal(reply, meter, to));
  }

  private async relay(
    reply: Dispatcher.ResponseData,
    meter: Meter,
    sent: Inference,
    to: ServerResponse,
  ): Promise<void> {
    const { api } = this.upstream;
    try {
      if (String(reply.headers["content-type"]).includes("json")) {
        const text = await getStream(reply.body, { maxBuffer: MAX_BODY_BYTES });
        meter.read(text);
        to.end(this.redact(text));
      } else {
        await pipeline(reply.body, (chunks) => this.metered(chunks, meter), to);
      }
    } catch (error) {
      if (error instanceof errors.BodyTimeoutError && !meter.complete) this.halt(brokenStream(api, "stalled"));
      to.destroy();
    }
    if (meter.error) this.noteRefusal(null, meter.error, null);
    else if (!meter.complete) this.outage = brokenStream(api, "broke off");
    if (sent.wantsAnswer && meter.model && isSubstitute(sent.model, meter.model)) {
      this.halt(mismatched(api, sent.model, meter.model));
    }
    if (sent.wantsAnswer) this.answer = meter.answer;
    this.askedForCommand ||= meter.askedForCommand;
    this.usage = addUsage(this.usage, meter.usage());
    this.allowance.onUsage?.(meter.usage());
  }

  private async *metered(chunks: AsyncIterable<Buffer>, meter: Meter): AsyncGenerator<Buffer | string> {
    for await (const chunk of chunks) {
      meter.feed(chunk);
      yield chunk.includes(this.upstream.key) ? this.redact(chunk.toString()) : chunk;
    }
  }

  private async relayRefusal(reply: Dispatcher.ResponseData, meter: Meter, to: ServerResponse): Promise<void> {
    const text = await getStream(reply.body, { maxBuffer: MAX_BODY_BYTES }).catch(() => "");
    meter.read(text);
    this.noteRefusal(reply.statusCode, meter.error ?? {}, retryAfterMs(reply.headers["retry-after"], Date.now()));
    to.end(this.redact(text));
  }

  private noteRefusal(status: number | null, error: VendorError, waitMs: number | null): void {
    const message = this.redact(error.message ?? "");
    this.outage = refused(this.upstream.api, { status, error: { ...error, message }, retryAfterMs: waitMs });
    const { fault } = this.outage;
    if (fault === "auth" || fault === "credit" || (waitMs ?? 0) > MAX_RETRY_WAIT_MS) this.halt(this.outage);
  }

  /** OpenAI quotes a rejected key with its middle starred out; that goes too. */
  private redact(text: string): string {
    return text.replaceAll(this.upstream.key, "[key]").replace(/sk-[\w-]{0,20}\*{3,}[\w-]*/g, "[key]");
  }
}

function deny(response: ServerResponse, status: number, message: string): void {
  response.writeHead(status, { "content-type": "application/json" });
  response.end(JSON.stringify({ type: "error", error: { type: "gateway_error", message } }));
}
