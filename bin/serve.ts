import { listen } from "../src/web/server.js";
import { webhookHandler } from "../src/web/webhooks.js";
import { runService } from "./service.js";
import { readSettings, requireSettings } from "./settings.js";

export async function serve({ runner }: { runner: boolean }): Promise<void> {
  const settings = readSettings(process.env);
  requireSettings(settings, { webhooks: true, runner });
  await runService(settings, {
    runner,
    async front(parts) {
      const webhooks = await webhookHandler(
        { ...parts.github.credentials, webhookSecret: settings.WEBHOOK_SECRET ?? "" },
        parts,
      );
      const server = await listen({ host: settings.HOST, port: settings.PORT ?? 3000 }, parts.store, webhooks);
      parts.log.info({ address: server.address() }, "Listening");
      return async () => void server.close().closeAllConnections();
    },
  });
}
