// The App as app.yml describes it, and its registration with GitHub.
import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { z } from "zod";
import { newClient } from "./app.js";

export const GITHUB_COM = { webUrl: "https://github.com", apiUrl: "https://api.github.com" };

const Manifest = z.looseObject({
  name: z.string(),
  default_permissions: z.record(z.string(), z.enum(["read", "write"])),
  default_events: z.array(z.string()),
});
export type Manifest = z.infer<typeof Manifest>;

const Registered = z.object({ id: z.int(), pem: z.string(), webhook_secret: z.string().min(1) });

export function readManifest(): Manifest {
  return Manifest.parse(parse(readFileSync(new URL(import.meta.resolve("#root/app.yml")), "utf8")));
}

/** GitHub's own sites have the API on a host of its own. Enterprise Server has it under a path. */
export function apiUrlOf(webUrl: string): string {
  const { origin, hostname } = new URL(webUrl);
  const hosted = /^(?:www\.|api\.)?(github\.com|[^.]+\.ghe\.com)$/.exec(hostname);
  return hosted ? `https://api.${hosted[1]}` : `${origin}/api/v3`;
}

export function webUrlOf(apiUrl: string): string {
  return new URL(apiUrl).origin.replace(/^https:\/\/api\.(?=github\.com$|[^.]+\.ghe\.com$)/, "https://");
}

/** Where a browser posts the manifest. */
export function registrationUrl(apiUrl: string, organisation: string | undefined, state: string): string {
  const owner = organisation ? `/organizations/${organisation}` : "";
  return `${webUrlOf(apiUrl)}${owner}/settings/apps/new?state=${state}`;
}

/** Trades the code that GitHub sent the browser back with for the App's secrets. It works once. */
export async function redeemCode(apiUrl: string, code: string): Promise<z.infer<typeof Registered>> {
  return Registered.parse((await newClient(apiUrl).rest.apps.createFromManifest({ code })).data);
}
