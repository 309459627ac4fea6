// Probot checks each delivery's signature. The event is then stored, and nothing more, before GitHub is answered.

import pTimeout from "p-timeout";
import type { Logger } from "pino";
import { createNodeMiddleware, Probot } from "probot";
import type { AppCredentials } from "../github/app.js";
import { noticesOf } from "../github/notices.js";
import type { Queues } from "../store/queues.js";
import type { Store } from "../store/store.js";
import { type Handler, WEBHOOK_PATH } from "./server.js";

/** GitHub sends nothing larger. */
const MAX_BODY_BYTES = 25 * 1024 * 1024;
/** Well inside the ten seconds that GitHub waits, so that a failure is listed as one and asked for again. */
const STORE_MS = 3_000;

export async function webhookHandler(
  { appId, privateKey, apiUrl, webhookSecret }: AppCredentials & { webhookSecret: string },
  { store, queues, log }: { store: Store; queues: Queues; log: Logger },
): Promise<Handler> {
  const probot = new Probot({
    appId,
    privateKey,
    secret: webhookSecret,
    baseUrl: apiUrl,
    log,
    webhookPath: WEBHOOK_PATH,
  });
  const middleware = await createNodeMiddleware(
    (app) =>
      app.onAny(async (event) => {
        const notices = noticesOf(event);
        if (notices.length === 0) return;
        if (store.redis.status !== "ready") throw new Error("Camus cannot store events just now.");
        const storing = Promise.all(notices.map((notice) => queues.receive(notice)));
        await pTimeout(storing, { milliseconds: STORE_MS, message: "Camus could not store the event in time." });
      }),
    { probot, webhooksPath: WEBHOOK_PATH },
  );
  return async (request, response) => {
    // The body is held in memory before its signature can be checked.
    const length = Number(request.headers["content-length"]);
    if (request.method !== "POST" || length <= MAX_BODY_BYTES) return middleware(request, response);
    response.writeHead(Number.isNaN(length) ? 411 : 413, { connection: "close" });
    return response.end("A webhook needs a Content-Length of at most 25 MB.\n");
  };
}
