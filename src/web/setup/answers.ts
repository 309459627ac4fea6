// What a person typed on the first page, checked and turned into the App's addresses.

import { isIP } from "node:net";
import { z } from "zod";
import { apiUrlOf, GITHUB_COM } from "../../github/manifest.js";
import { bareHost, isPrivateAddress } from "../../sandbox/registry-upstream.js";
import { WEBHOOK_PATH } from "../server.js";

/** By field name. */
export type Fields = Partial<Record<string, string>>;

export interface Registration {
  apiUrl: string;
  organisation: string | undefined;
  hookUrl: string;
  relayUrl: string | undefined;
}

/** Whatever the environment has settled is not asked. */
export interface Settled {
  apiUrl: string | undefined;
  relayUrl: string | undefined;
}

const Address = z
  .string()
  .transform((text) => (text.includes("://") ? text : `https://${text}`))
  .pipe(z.url({ protocol: /^https?$/, error: "This is not a web address." }));

const Answers = z.object({
  organisation: z
    .string()
    .transform((name) => name.replace(/^@|^https?:\/\/[^/]+\/(orgs\/)?|\/$/g, ""))
    .pipe(z.string().regex(/^[\w-]{1,39}$/, "Give the organisation's name as it is in its GitHub address."))
    .optional(),
  github: Address.default(GITHUB_COM.webUrl),
  address: Address.optional(),
  relay: Address.optional(),
});

/** A field that is blank counts as absent. */
export function fieldsOf(body: Record<string, unknown>): Fields {
  const texts = Object.entries(body).map(([name, value]) => [name, typeof value === "string" ? value.trim() : ""]);
  return Object.fromEntries(texts.filter(([, text]) => text));
}

export function readAnswers(fields: Fields, settled: Settled): Registration | { problems: Fields } {
  const parsed = Answers.safeParse(fields);
  if (!parsed.success) {
    return { problems: Object.fromEntries(parsed.error.issues.map(({ path, message }) => [path[0], message])) };
  }
  const { organisation, github, address, relay } = parsed.data;
  const apiUrl = settled.apiUrl?.replace(/\/+$/, "") ?? apiUrlOf(github);
  const relayUrl = settled.relayUrl ?? relay;
  if (relayUrl) return { apiUrl, organisation, hookUrl: relayUrl, relayUrl };
  if (!address) return { problems: { address: "Give this server's address, or a relay channel." } };
  if (apiUrl === GITHUB_COM.apiUrl && isPrivate(new URL(address))) {
    return { problems: { address: "GitHub cannot reach this address. Give a public one, or a relay channel." } };
  }
  return { apiUrl, organisation, hookUrl: new URL(WEBHOOK_PATH, address).href, relayUrl };
}

function isPrivate(url: URL): boolean {
  const host = bareHost(url);
  if (isIP(host)) return isPrivateAddress(host);
  return !host.includes(".") || /\.(localhost|local|internal)$/.test(host);
}
