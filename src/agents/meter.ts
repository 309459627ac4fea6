import { createParser } from "eventsource-parser";
import type { Usage } from "../../schemas/usage.js";
import { parseJson } from "../basics/parse-json.js";
import type { ReplyFacts, VendorApi, VendorError } from "./vendor-api.js";

const BYTES_PER_TOKEN = 4;

/** Reads one reply as it passes through the gateway. */
export class Meter {
  model: string | undefined;
  error: VendorError | undefined;
  answer: string | null = null;
  complete = false;
  askedForCommand = false;
  private reported: Partial<Usage> = {};
  private deltas = 0;
  private readonly decoder = new TextDecoder();
  private readonly events = createParser({ onEvent: ({ data }) => this.read(data) });

  constructor(
    private readonly api: VendorApi,
    private readonly requestBytes: number,
  ) {}

  feed(chunk: Uint8Array): void {
    this.events.feed(this.decoder.decode(chunk, { stream: true }));
  }

  read(json: string): void {
    if (json.includes('"delta"')) this.deltas += 1;
    const facts: ReplyFacts = this.api.readReply(parseJson(json));
    const figures = Object.entries(facts.usage ?? {}).filter(([, count]) => count !== undefined);
    this.reported = { ...this.reported, ...Object.fromEntries(figures) };
    this.model = facts.model ?? this.model;
    this.answer = facts.answer ?? this.answer;
    this.error ??= facts.error;
    this.complete ||= !!facts.complete;
    this.askedForCommand ||= !!facts.command;
  }

  /** A stream that broke off is paid for all the same, so the figures it never gave are estimated. */
  usage(): Usage {
    const { input, output = 0, cacheRead = 0, cacheWrite = 0 } = this.reported;
    if (this.complete || this.error) return { input: input ?? 0, output, cacheRead, cacheWrite };
    return {
      input: input ?? Math.ceil(this.requestBytes / BYTES_PER_TOKEN),
      output: Math.max(output, this.deltas),
      cacheRead,
      cacheWrite,
    };
  }
}
