// The environment, and beneath it what set-up has stored.
import { createPrivateKey } from "node:crypto";
import { readFileSync } from "node:fs";
import { availableParallelism, homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { z } from "zod";
import type { Vendor } from "../schemas/usage.js";
import type { Account } from "../src/agents/accounts.js";
import type { AppCredentials } from "../src/github/app.js";
import type { Ceilings } from "../src/loop/budget.js";
import { readSecrets, type Secrets } from "../src/store/secrets.js";

const Text = z.string().optional();
const Url = z.url({ protocol: /^https?$/, error: "must be an http or https URL" }).optional();
const whole = (min: number, max = Number.MAX_SAFE_INTEGER): z.ZodOptional<z.ZodCoercedNumber> => {
  const error =
    max === Number.MAX_SAFE_INTEGER
      ? `must be a whole number of at least ${min}`
      : `must be a whole number from ${min} to ${max}`;
  return z.coerce.number({ error }).int({ error }).min(min, { error }).max(max, { error }).optional();
};

const Variables = z.object({
  APP_ID: whole(1),
  PRIVATE_KEY: Text,
  PRIVATE_KEY_PATH: Text,
  WEBHOOK_SECRET: Text,
  WEBHOOK_PROXY_URL: Url,
  HOST: Text,
  PORT: whole(0, 65_535),
  LOG_LEVEL: z
    .string()
    .toLowerCase()
    .pipe(z.enum(["trace", "debug", "info", "warn", "error", "fatal", "silent"]))
    .default("info"),
  GITHUB_API_URL: Url,
  ANTHROPIC_API_KEY: Text,
  ANTHROPIC_BASE_URL: Url,
  OPENAI_API_KEY: Text,
  OPENAI_BASE_URL: Url,
  REDIS_URL: z.url({ protocol: /^rediss?$/, error: "must be a redis:// or rediss:// URL" }).optional(),
  CAMUS_CONCURRENCY: whole(1, 256),
  CAMUS_MAX_RUN_TOKENS: whole(1),
  CAMUS_MAX_DAY_TOKENS: whole(1),
  CAMUS_MODEL_SILENCE_SECONDS: whole(1, 3_600),
  CAMUS_TOOLCHAINS: Text,
  CAMUS_STUDIO_TOKEN: Text,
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

/** A variable that is blank counts as unset, and spaces around a value do not count. */
export function readSettings(env: NodeJS.ProcessEnv): Settings {
  const home = env.XDG_DATA_HOME || join(homedir(), ".local/share");
  const dataDir = resolve(env.CAMUS_DATA_DIR?.trim() || join(home, "camus"));
  const stored = storedFor(env, readSecrets(dataDir));
  const given = Object.keys(Variables.shape).map((name) => [name, env[name]?.trim() || stored[name] || undefined]);
  const parsed = Variables.safeParse(Object.fromEntries(given));
  if (!parsed.success)
    throw new Error(`${parsed.error.issues.map(({ path, message }) => `${String(path[0])}: ${message}`).join("; ")}.`);
  const variables = parsed.data;
  return {
    ...variables,
    dataDir,
    redisUrl: variables.REDIS_URL,
    slots: variables.CAMUS_CONCURRENCY ?? Math.max(2, availableParallelism()),
    toolchains: variables.CAMUS_TOOLCHAINS?.split(delimiter).filter(Boolean) ?? [],
    env,
  };
}

/** The stored App's secrets are never mixed with those of another App, or put before a key file. */
function storedFor(env: NodeJS.ProcessEnv, stored: Secrets): Secrets {
  const { ANTHROPIC_API_KEY, OPENAI_API_KEY } = stored;
  if ((env.APP_ID?.trim() || stored.APP_ID) !== stored.APP_ID) return { ANTHROPIC_API_KEY, OPENAI_API_KEY };
  return env.PRIVATE_KEY_PATH?.trim() ? { ...stored, PRIVATE_KEY: undefined } : stored;
}

/** Set-up is for an App that the environment says nothing of. It goes on where it was left. */
export function needsSetUp(settings: Settings, { runner }: { runner: boolean }): boolean {
  if (APP_VARIABLES.some((name) => settings.env[name]?.trim())) return false;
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
    const given = PRIVATE_KEY ?? readFileSync(PRIVATE_KEY_PATH, "utf8");
    // As in Probot, a key may be in base64, or on one line with `\n` for its breaks.
    const pem = given.includes("-----") ? given.replaceAll("\\n", "\n") : Buffer.from(given, "base64").toString();
    const privateKey = String(createPrivateKey(pem.trim()).export({ type: "pkcs8", format: "pem" }));
    return { appId: APP_ID, privateKey, apiUrl: (GITHUB_API_URL ?? "https://api.github.com").replace(/\/+$/, "") };
  } catch (cause) {
    const name = PRIVATE_KEY
      ? "PRIVATE_KEY is not"
      : `PRIVATE_KEY_PATH (${PRIVATE_KEY_PATH}) is not a readable file with`;
    throw new Error(`${name} the App's private key in PEM form.`, { cause });
  }
}
