// The pages that take Camus from nothing to an App and two keys.
import { randomUUID } from "node:crypto";
import { Hono } from "hono";
import { LRUCache } from "lru-cache";
import { ModelKey, type Vendor } from "../../../schemas/usage.js";
import type { KeyCheck } from "../../agents/accounts.js";
import { HOUR_MS } from "../../basics/time.js";
import { readManifest, redeemCode, registrationUrl, webUrlOf } from "../../github/manifest.js";
import type { AppSecrets } from "../../store/secrets.js";
import { originOf } from "../guard.js";
import { contentPolicy } from "../pages.js";
import { assetRoutes } from "../studio/assets.js";
import { type Fields, fieldsOf, type Registration, readAnswers, type Settled } from "./answers.js";
import { setupStyles } from "./layout.js";
import { appPage, confirmPage, keysPage, troublePage } from "./views.js";

/** GitHub gives a registration an hour. */
const REGISTRATION_MS = HOUR_MS;

/** A save that leaves nothing missing resolves once Camus is live. */
export interface Setup extends Settled {
  hasApp(): boolean;
  missingKeys(): Vendor[];
  saveApp(app: AppSecrets): Promise<void>;
  checkKey(vendor: Vendor, key: string): Promise<KeyCheck>;
  saveKey(vendor: Vendor, key: string): Promise<void>;
}

export function setupRoutes(setup: Setup): Hono {
  const begun = new LRUCache<string, Registration>({ max: 100, ttl: REGISTRATION_MS });
  return new Hono()
    .route("/assets", assetRoutes())
    .route("/", setupStyles())
    .get("/setup", (c) => {
      const form = { values: { address: originOf(c) }, problems: {} };
      return c.html(setup.hasApp() ? keysPage(form, setup.missingKeys()) : appPage(form, setup));
    })
    .post("/setup/app", async (c) => {
      if (setup.hasApp()) return c.redirect("/setup", 303);
      const values = fieldsOf(await c.req.parseBody());
      const answers = readAnswers(values, setup);
      if ("problems" in answers) return c.html(appPage({ values, ...answers }, setup), 422);
      const state = randomUUID();
      begun.set(state, answers);
      const manifest = {
        ...readManifest(),
        url: answers.relayUrl ? webUrlOf(answers.apiUrl) : new URL(answers.hookUrl).origin,
        hook_attributes: { url: answers.hookUrl },
        redirect_url: `${originOf(c)}/setup/registered`,
        setup_url: `${originOf(c)}/setup/installed`,
      };
      // The policy covers redirects too, and GitHub may send the browser on to a sign-in service.
      c.header(
        "content-security-policy",
        contentPolicy({ "form-action": `'self' https: ${webUrlOf(answers.apiUrl)}` }),
      );
      return c.html(confirmPage(answers, manifest, registrationUrl(answers.apiUrl, answers.organisation, state)));
    })
    .get("/setup/registered", async (c) => {
      if (setup.hasApp()) return c.redirect("/setup", 303);
      const { state = "", code } = c.req.query();
      const registration = begun.get(state);
      if (!registration || !code) {
        const why =
          "It began elsewhere, over an hour ago, or before a restart. If GitHub made an App, delete it there.";
        return c.html(troublePage("Camus does not know this registration", why), 400);
      }
      const app = await redeemCode(registration.apiUrl, code).catch((error: Error) => error);
      if (app instanceof Error) {
        const why = `${app.message.slice(0, 200)}. Reload this page to ask ${registration.apiUrl} again.`;
        return c.html(troublePage("GitHub did not hand over the App's key", why), 502);
      }
      await setup.saveApp({
        APP_ID: String(app.id),
        PRIVATE_KEY: app.pem,
        WEBHOOK_SECRET: app.webhook_secret,
        GITHUB_API_URL: registration.apiUrl,
        WEBHOOK_PROXY_URL: registration.relayUrl,
      });
      return c.redirect("/setup", 303);
    })
    .post("/setup/keys", async (c) => {
      const values = fieldsOf(await c.req.parseBody());
      const problems: Fields = {};
      await Promise.all(
        setup.missingKeys().map(async (vendor) => {
          const key = values[vendor] ?? "";
          problems[vendor] = await problemWith(setup, vendor, key);
          if (!problems[vendor]) await setup.saveKey(vendor, key);
        }),
      );
      const missing = setup.missingKeys();
      return missing.length > 0 ? c.html(keysPage({ values, problems }, missing), 422) : c.redirect("/setup", 303);
    })
    .get("*", (c) => c.redirect("/setup"));
}

async function problemWith(setup: Setup, vendor: Vendor, key: string): Promise<string | undefined> {
  if (!ModelKey.safeParse(key).success) return "Paste the whole key, and nothing else.";
  const check = await setup.checkKey(vendor, key);
  if (check.kind !== "outage") return undefined;
  return `${check.cause} ${check.fault === "auth" ? "Copy it again, and check that it may list models." : check.remedy}`;
}
