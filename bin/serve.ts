import { EventEmitter, once } from "node:events";
import { join } from "node:path";
import { relayRecords } from "../jobs/redelivery.js";
import type { Stop } from "../jobs/workers.js";
import type { IntakeParts } from "../src/intake/desk.js";
import { routeFetch } from "../src/sandbox/outbound.js";
import { studioToken, TOKEN_FILE } from "../src/store/secrets.js";
import { Metrics } from "../src/web/metrics.js";
import { guardedPages } from "../src/web/pages.js";
import { followRelay } from "../src/web/relay.js";
import { listen, WEBHOOK_PATH, type WebServer } from "../src/web/server.js";
import { installRoutes } from "../src/web/setup/install.js";
import { studioRoutes } from "../src/web/studio/routes.js";
import { webhookHandler } from "../src/web/webhooks.js";
import { openLog } from "./log.js";
import { runService } from "./service.js";
import { needsSetUp, readSettings, requireSettings, type Settings } from "./settings.js";

export async function serve({ runner }: { runner: boolean }): Promise<void> {
  const given = readSettings(process.env);
  const isNew = needsSetUp(given, { runner });
  if (!isNew) requireSettings(given, { webhooks: true, runner });
  routeFetch(given.env);
  const log = openLog(given);
  const token = given.CAMUS_STUDIO_TOKEN ?? studioToken(given.dataDir);
  const server = await listen({ host: given.HOST, port: given.PORT ?? 3000 });
  log.info({ address: server.address }, "Listening");
  const progress = new EventEmitter();
  const serving = { server, token, log, runner, live: once(progress, "live") };
  try {
    await runService(given, log, {
      runner,
      complete: async () => (isNew ? (await import("./set-up.js")).setUp(given, serving) : given),
      async front(parts, settings) {
        const stop = await goLive(server, token, parts, settings);
        progress.emit("live");
        return stop;
      },
    });
  } finally {
    server.close();
  }
}

async function goLive(server: WebServer, token: string, parts: IntakeParts, settings: Settings): Promise<Stop> {
  const { store, github, log } = parts;
  const { WEBHOOK_SECRET: webhookSecret = "", WEBHOOK_PROXY_URL: source, env } = settings;
  const metrics = new Metrics(parts);
  server.offer({
    webhooks: metrics.timed(await webhookHandler({ ...github.credentials, webhookSecret }, parts)),
    pages: guardedPages(token, log, [metrics.routes(), installRoutes(github), studioRoutes(parts)]),
    trouble: () => (store.redis.status === "ready" ? null : "Redis is unreachable"),
  });
  const target = server.url + WEBHOOK_PATH;
  const leaveRelay = source ? followRelay({ source, target, env, log, ...relayRecords(parts) }) : null;
  console.error(`Studio: ${server.url}/${wayIn(token, settings)}`);
  return async () => {
    leaveRelay?.();
    server.close();
  };
}

/** Only a person at a terminal is shown the token. Anything else that reads this keeps a log. */
function wayIn(token: string, { CAMUS_STUDIO_TOKEN, dataDir }: Settings): string {
  if (CAMUS_STUDIO_TOKEN) return "";
  return process.stderr.isTTY ? `?token=${token}` : ` (the token is in ${join(dataDir, TOKEN_FILE)})`;
}
