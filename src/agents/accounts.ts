// The operator's account with each vendor.
import { request } from "undici";
import type { Vendor } from "../../schemas/usage.js";
import { openOutbound } from "../sandbox/outbound.js";
import { ANTHROPIC } from "./anthropic-api.js";
import { OPENAI } from "./openai-api.js";
import { type Outage, refused, unreachable } from "./outages.js";
import type { VendorApi } from "./vendor-api.js";

const KEY_CHECK_MS = 10_000;

export interface Account {
  key: string;
  /** The vendor's own address if absent. */
  baseUrl?: string;
}

/** `untested` is for a custom endpoint that cannot list its models. */
export type KeyCheck = { kind: "accepted" } | { kind: "untested" } | Outage;

export function endpointOf(vendor: Vendor, account: Account): { api: VendorApi; key: string; baseUrl: string } {
  const api = vendor === "claude" ? ANTHROPIC : OPENAI;
  return { api, key: account.key.trim(), baseUrl: (account.baseUrl?.trim() || api.stockUrl).replace(/\/+$/, "") };
}

/** Asks the vendor for its list of models, which costs nothing. `env` holds proxy and certificate settings. */
export async function checkKey(vendor: Vendor, account: Account, env: NodeJS.ProcessEnv): Promise<KeyCheck> {
  const { api, key, baseUrl } = endpointOf(vendor, account);
  const dispatcher = openOutbound(env);
  try {
    const { statusCode: status, body } = await request(baseUrl + api.modelsPath, {
      headers: { ...api.versionHeaders, ...api.authorize(key) },
      dispatcher,
      signal: AbortSignal.timeout(KEY_CHECK_MS),
    });
    await body.dump();
    if (status === 200) return { kind: "accepted" };
    return status === 404 ? { kind: "untested" } : refused(api, { status, error: {}, retryAfterMs: null });
  } catch (error) {
    const { code } = error as { code?: unknown };
    return unreachable(api, typeof code === "string" ? code : "it never answered");
  } finally {
    await dispatcher.destroy();
  }
}
