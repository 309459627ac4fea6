// Serves the set-up pages until the settings are whole.
import type { Logger } from "pino";
import { Vendor } from "../schemas/usage.js";
import { checkKey } from "../src/agents/accounts.js";
import { type Secrets, storeSecrets } from "../src/store/secrets.js";
import { guardedPages } from "../src/web/pages.js";
import type { WebServer } from "../src/web/server.js";
import { type Setup, setupRoutes } from "../src/web/setup/routes.js";
import { accountOf, KEY_VARIABLES, readSettings, type Settings } from "./settings.js";

interface Serving {
  server: WebServer;
  token: string;
  log: Logger;
  runner: boolean;
  /** Resolves when the server has begun to take webhooks. */
  live: Promise<unknown>;
}

export function setUp(given: Settings, { server, token, log, runner, live }: Serving): Promise<Settings> {
  return new Promise((finish) => {
    let settings = given;
    const vendors = runner ? Vendor.options : [];
    const save = async (secrets: Secrets): Promise<void> => {
      storeSecrets(settings.dataDir, secrets);
      settings = readSettings(settings.env);
      if (!setup.hasApp() || setup.missingKeys().length > 0) return;
      finish(settings);
      await live;
    };
    const setup: Setup = {
      apiUrl: given.GITHUB_API_URL,
      relayUrl: given.WEBHOOK_PROXY_URL,
      hasApp: () => settings.APP_ID !== undefined,
      missingKeys: () => vendors.filter((vendor) => !settings[KEY_VARIABLES[vendor]]),
      saveApp: save,
      checkKey: (vendor, key) => checkKey(vendor, { ...accountOf(settings, vendor), key }, settings.env),
      saveKey: (vendor, key) => save({ [KEY_VARIABLES[vendor]]: key }),
    };
    // Healthy, or a load balancer would keep the browser from these pages.
    server.offer({ pages: guardedPages(token, log, [setupRoutes(setup)]), trouble: () => null });
    console.error(`To set Camus up, open ${server.url}/setup?token=${encodeURIComponent(token)}`);
  });
}
