// The environment, and beneath it what set-up has stored.
import { createPrivateKey } from "node:crypto";
import { readFileSync } from "node:fs";
import { availableParallelism, homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { z } from "zod";
import { ModelKey, type Vendor } from "../schemas/usage.js";
import type { Account } from "../src/agents/accounts.js";
import type { AppCredentials } from "../src/github/app.js";
import type { Ceilings } from "../src/loop/budget.js";
import { readSecrets, type Secrets } from "../src/store/secrets.js";
import { bare, fromHome, pemOf, unquoted, withScheme } from "./as-typed.js";

const Text = z.string().optional();
const Path = z.string().transform(fromHome).optional();
const Key = ModelKey.optional();
const ProxyUrl = z.string().transform(withScheme).refine(URL.canParse, "must be a URL").optional();
const RedisUrl = z
  .string()
  // The client takes `REDISS://` too, but then connects without TLS.
  .overwrite((url) => url.replace(/^\w+:/, (scheme) => scheme.toLowerCase()))
  .refine(
    (url) => URL.canParse(url) && /^rediss?:\/\/([^/#%?]|%[\da-f]{2})+(\/\d*)?(\?.*)?$/i.test(url),
    "must be redis://HOST or rediss://HOST, with any password percent-encoded and any database a number",
  );
const LOG_LEVELS = ["trace", "debug", "info", "warn", "error", "fatal", "silent"] as const;
const Url = z.url({ protocol: /^https?$/, error: "must be an http or https URL" }).optional();
const whole = (min: number, max = Number.MAX_SAFE_INTEGER): z.ZodOptional<z.ZodCoercedNumber> => {
  const error =
    max === Number.MAX_SAFE_INTEGER
      ? `must be a whole number of at least ${min}, in digits alone`
      : `must be a whole number from ${min} to ${max}`;
  return z.coerce.number({ error }).int({ error }).min(min, { error }).max(max, { error }).optional();
};

const Variables = z.object({
  APP_ID: whole(1),
  PRIVATE_KEY: Text,
  PRIVATE_KEY_PATH: Path,
  WEBHOOK_SECRET: Text,
  WEBHOOK_PROXY_URL: Url,
  HOST: Text,
  PORT: whole(0, 65_535),
  LOG_LEVEL: z
    .string()
    .toLowerCase()
    .pipe(z.enum(LOG_LEVELS, `must be one of ${LOG_LEVELS.join(", ")}`))
    .default("info"),
  GITHUB_API_URL: Url,
  ANTHROPIC_API_KEY: Key,
  ANTHROPIC_BASE_URL: Url,
  OPENAI_API_KEY: Key,
  OPENAI_BASE_URL: Url,
  REDIS_URL: RedisUrl.optional(),
  CAMUS_CONCURRENCY: whole(1, 256),
  CAMUS_MAX_RUN_TOKENS: whole(1),
  CAMUS_MAX_DAY_TOKENS: whole(1),
  CAMUS_MODEL_SILENCE_SECONDS: whole(1, 3_600),
  CAMUS_TOOLCHAINS: Text,
  CAMUS_STUDIO_TOKEN: Text,
});

/** These are read from `env` by what uses them, such as git. */
const HostVariables = z.object({
  PRIVATE_KEY_PATH: Path,
  HTTPS_PROXY: ProxyUrl,
  https_proxy: ProxyUrl,
  HTTP_PROXY: ProxyUrl,
  http_proxy: ProxyUrl,
  NO_PROXY: Text,
  no_proxy: Text,
  NODE_EXTRA_CA_CERTS: Path,
  SSL_CERT_FILE: Path,
  GIT_SSL_CAINFO: Path,
});

export type Settings = z.infer<typeof Variables> & {
  dataDir: string;
  redisUrl: string | undefined;
  slots: number;
  toolchains: string[];
  /** For what reads the host's own proxy, certificate and package manager settings. */
  env: NodeJS.ProcessEnv;
};

export const KEY_VARIABLES = { claude: "ANTHROPIC_API_KEY", codex: "OPENAI_API_KEY" } as const;
const APP_VARIABLES = ["APP_ID", "PRIVATE_KEY", "PRIVATE_KEY_PATH", "WEBHOOK_SECRET"];

export function readSettings(typed: NodeJS.ProcessEnv): Settings {
  const home = bare(typed.XDG_DATA_HOME) ?? join(homedir(), ".local/share");
  const dataDir = resolve(fromHome(bare(typed.CAMUS_DATA_DIR) ?? join(home, "camus")));
  const variables = read(Variables, typed, storedFor(typed, readSecrets(dataDir)));
  const tidied = { ...typed, ...read(HostVariables, typed), CAMUS_REGISTRIES: unquoted(typed.CAMUS_REGISTRIES ?? "") };
  const env = Object.fromEntries(Object.entries(tidied).filter(([, value]) => value !== undefined));
  return {
    ...variables,
    dataDir,
    redisUrl: variables.REDIS_URL,
    slots: variables.CAMUS_CONCURRENCY ?? Math.max(2, availableParallelism()),
    toolchains: (variables.CAMUS_TOOLCHAINS?.split(delimiter) ?? []).flatMap((path) => bare(path) ?? []).map(fromHome),
    env,
  };
}

/** Throws with the name of each wrong variable, and never its value. */
function read<Schema extends z.ZodObject>(
  schema: Schema,
  env: NodeJS.ProcessEnv,
  stored: Secrets = {},
): z.output<Schema> {
  const given = Object.keys(schema.shape).map((name) => [name, bare(env[name]) ?? bare(stored[name])]);
  const parsed = schema.safeParse(Object.fromEntries(given));
  if (parsed.success) return parsed.data;
  throw new Error(`${parsed.error.issues.map(({ path, message }) => `${String(path[0])}: ${message}`).join("; ")}.`);
}

/** The stored App's secrets are never mixed with those of another App, or put before a key file. */
function storedFor(env: NodeJS.ProcessEnv, stored: Secrets): Secrets {
  const { ANTHROPIC_API_KEY, OPENAI_API_KEY } = stored;
  if ((bare(env.APP_ID) ?? stored.APP_ID) !== stored.APP_ID) return { ANTHROPIC_API_KEY, OPENAI_API_KEY };
  return bare(env.PRIVATE_KEY_PATH) ? { ...stored, PRIVATE_KEY: undefined } : stored;
}

/** Set-up is for an App that the environment says nothing of. It goes on where it was left. */
export function needsSetUp(settings: Settings, { runner }: { runner: boolean }): boolean {
  if (APP_VARIABLES.some((name) => bare(settings.env[name]))) return false;
  return settings.APP_ID === undefined || (runner && Object.values(KEY_VARIABLES).some((name) => !settings[name]));
}

export function accountOf(settings: Settings, vendor: Vendor): Account {
  const baseUrl = vendor === "claude" ? settings.ANTHROPIC_BASE_URL : settings.OPENAI_BASE_URL;
  return { key: settings[KEY_VARIABLES[vendor]] ?? "", baseUrl };
}

export function ceilingsOf(settings: Settings): Ceilings {
  return { runTokens: settings.CAMUS_MAX_RUN_TOKENS ?? Infinity, dayTokens: settings.CAMUS_MAX_DAY_TOKENS ?? Infinity };
}

/** Throws with the names of all that a process of this kind lacks. */
export function requireSettings(
  settings: Settings,
  { webhooks, runner }: { webhooks: boolean; runner: boolean },
): void {
  const needed = {
    APP_ID: settings.APP_ID,
    "PRIVATE_KEY (or PRIVATE_KEY_PATH)": settings.PRIVATE_KEY ?? settings.PRIVATE_KEY_PATH,
    ...(webhooks && { WEBHOOK_SECRET: settings.WEBHOOK_SECRET }),
    ...(runner && { ANTHROPIC_API_KEY: settings.ANTHROPIC_API_KEY, OPENAI_API_KEY: settings.OPENAI_API_KEY }),
  };
  const missing = Object.entries(needed).flatMap(([name, value]) => (value === undefined ? [name] : []));
  if (missing.length > 0) throw new Error(`These settings are missing: ${missing.join(", ")}.`);
}

export function appCredentials({
  APP_ID = 0,
  PRIVATE_KEY,
  PRIVATE_KEY_PATH = "",
  GITHUB_API_URL,
}: Settings): AppCredentials {
  try {
    const pem = pemOf(PRIVATE_KEY ?? readFileSync(PRIVATE_KEY_PATH, "utf8"));
    const privateKey = String(createPrivateKey(pem).export({ type: "pkcs8", format: "pem" }));
    return { appId: APP_ID, privateKey, apiUrl: (GITHUB_API_URL ?? "https://api.github.com").replace(/\/+$/, "") };
  } catch (cause) {
    const name = PRIVATE_KEY
      ? "PRIVATE_KEY is not"
      : `PRIVATE_KEY_PATH (${PRIVATE_KEY_PATH}) is not a readable file with`;
    throw new Error(`${name} the App's private key in PEM form.`, { cause });
  }
}
