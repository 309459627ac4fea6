// For a server that GitHub cannot reach: takes deliveries from a relay that speaks smee's protocol.
import { setTimeout as sleep } from "node:timers/promises";
import { createParser } from "eventsource-parser";
import type { Logger } from "pino";
import { Agent, type Dispatcher, request } from "undici";
import { z } from "zod";
import { parseJson } from "../basics/parse-json.js";
import { openOutbound } from "../sandbox/outbound.js";

const RETRY_MS = { first: 250, longest: 30_000 };
/** A relay sends a ping every 30 s, so a longer silence is a dead connection. */
const SILENCE_MS = 90_000;
const CATCH_UP_MS = 60_000;

const Delivery = z.object({
  "x-github-event": z.string(),
  "x-github-delivery": z.string(),
  "x-hub-signature-256": z.string(),
  body: z.unknown(),
});

export interface RelayRecords {
  arrived(guid: string): Promise<void>;
  /** Asks GitHub again for what has not arrived. */
  catchUp(): Promise<void>;
}

interface Relay extends RelayRecords {
  source: string;
  /** Camus's own webhook, which checks each signature as it does for GitHub. */
  target: string;
  env: NodeJS.ProcessEnv;
  log: Logger;
}

/** Stays connected until the function that it returns is called. */
export function followRelay(relay: Relay): () => void {
  const stop = new AbortController();
  const { signal } = stop;
  const dispatcher = openOutbound(relay.env);
  const catchUp = (): Promise<void> =>
    relay.catchUp().catch((err: unknown) => relay.log.warn({ err }, "Missed deliveries were not looked for"));
  void (async () => {
    for (let waitMs = RETRY_MS.first; !signal.aborted; waitMs = Math.min(2 * waitMs, RETRY_MS.longest)) {
      try {
        const stream = await connect(relay, dispatcher, signal);
        waitMs = RETRY_MS.first;
        const timer = setInterval(catchUp, CATCH_UP_MS);
        void catchUp();
        await forwardAll(stream, relay).finally(() => clearInterval(timer));
      } catch (error) {
        if (!signal.aborted) relay.log.warn({ cause: String(error) }, "WEBHOOK_PROXY_URL is unreachable");
      }
      await sleep(waitMs, undefined, { ref: false });
    }
  })();
  return () => stop.abort();
}

async function connect(
  { source, log }: Relay,
  dispatcher: Dispatcher,
  signal: AbortSignal,
): Promise<AsyncIterable<Buffer>> {
  const options = { headers: { accept: "text/event-stream" }, bodyTimeout: SILENCE_MS, dispatcher, signal };
  const { statusCode, headers, body } = await request(source, options);
  if (statusCode !== 200 || !headers["content-type"]?.includes("text/event-stream")) {
    await body.dump();
    throw new Error(`It answered HTTP ${statusCode}, with no stream of events.`);
  }
  log.info("Connected to the webhook relay");
  return body;
}

/** One at a time, which keeps commands in their order. */
async function forwardAll(stream: AsyncIterable<Buffer>, { target, log, arrived }: Relay): Promise<void> {
  const waiting: string[] = [];
  // Never through the host's proxy.
  const direct = new Agent();
  const decoder = new TextDecoder();
  const parser = createParser({ onEvent: ({ data }) => waiting.push(data) });
  for await (const chunk of stream) {
    parser.feed(decoder.decode(chunk, { stream: true }));
    for (const data of waiting.splice(0)) {
      const delivery = Delivery.safeParse(parseJson(data));
      if (!delivery.success) continue;
      const { body, ...headers } = delivery.data;
      const answer = await request(target, {
        method: "POST",
        dispatcher: direct,
        headers: { ...headers, "content-type": "application/json" },
        body: JSON.stringify(body),
      });
      await answer.body.dump();
      const outcome = { delivery: headers["x-github-delivery"], status: answer.statusCode };
      if (answer.statusCode === 200) await arrived(outcome.delivery);
      else log.warn(outcome, "A relayed delivery was not taken");
    }
  }
}
