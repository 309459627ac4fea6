import { studioToken } from "../src/store/secrets.js";
import { guardedPages } from "../src/web/pages.js";
import { listen } from "../src/web/server.js";
import { studioRoutes } from "../src/web/studio/routes.js";
import { webhookHandler } from "../src/web/webhooks.js";
import { openLog } from "./log.js";
import { runService } from "./service.js";
import { readSettings, requireSettings } from "./settings.js";

export async function serve({ runner }: { runner: boolean }): Promise<void> {
  const settings = readSettings(process.env);
  requireSettings(settings, { webhooks: true, runner });
  const log = openLog(settings);
  const token = settings.CAMUS_STUDIO_TOKEN ?? studioToken(settings.dataDir);
  const server = await listen({ host: settings.HOST, port: settings.PORT ?? 3000 });
  log.info({ address: server.address }, "Listening");
  try {
    await runService(settings, log, {
      runner,
      async front(parts) {
        const credentials = { ...parts.github.credentials, webhookSecret: settings.WEBHOOK_SECRET ?? "" };
        server.offer({
          webhooks: await webhookHandler(credentials, parts),
          pages: guardedPages(token, log, [studioRoutes(parts)]),
          trouble: () => (parts.store.redis.status === "ready" ? null : "Redis is unreachable"),
        });
        // A token that the operator chose is theirs to keep out of the logs.
        console.error(`Studio: ${server.url}/${settings.CAMUS_STUDIO_TOKEN ? "" : `?token=${token}`}`);
        return async () => server.close();
      },
    });
  } finally {
    server.close();
  }
}
