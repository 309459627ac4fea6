// Secrets in the data folder, readable only by their owner.
import { randomBytes, randomUUID } from "node:crypto";
import {
  accessSync,
  constants,
  existsSync,
  linkSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { z } from "zod";

export const TOKEN_FILE = "studio-token";
const SECRETS_FILE = "secrets.json";

/** By the names of the variables that they stand in for. */
export type Secrets = Partial<Record<string, string>>;
export type AppSecrets = Record<"APP_ID" | "PRIVATE_KEY" | "WEBHOOK_SECRET" | "GITHUB_API_URL", string> & {
  WEBHOOK_PROXY_URL: string | undefined;
};

export function makeDataDir(dataDir: string): void {
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    accessSync(dataDir, constants.W_OK);
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    throw new Error(`Cannot write to ${dataDir} (${code}). Set CAMUS_DATA_DIR to a folder of this user's.`, { cause });
  }
}

/** What set-up has stored. */
export function readSecrets(dataDir: string): Secrets {
  const path = join(dataDir, SECRETS_FILE);
  if (!existsSync(path)) return {};
  try {
    return z.record(z.string(), z.string()).parse(JSON.parse(readFileSync(path, "utf8")));
  } catch {
    // The parser's own message would quote the secrets.
    throw new Error(`Cannot read ${path}. It must be this user's, and hold a JSON object of strings.`);
  }
}

/** Adds to what is stored, all at once. */
export function storeSecrets(dataDir: string, secrets: Secrets): void {
  const text = `${JSON.stringify({ ...readSecrets(dataDir), ...secrets }, null, 2)}\n`;
  renameSync(writeDraft(dataDir, text), join(dataDir, SECRETS_FILE));
}

/** Made at the first start. Of two processes that start at once, both get the same. */
export function studioToken(dataDir: string): string {
  const path = join(dataDir, TOKEN_FILE);
  if (!existsSync(path)) {
    const draft = writeDraft(dataDir, `${randomBytes(24).toString("base64url")}\n`);
    try {
      linkSync(draft, path);
    } catch (error) {
      if (!existsSync(path)) throw error;
    } finally {
      rmSync(draft);
    }
  }
  const token = readFileSync(path, "utf8").trim();
  if (!token) throw new Error(`${path} is empty. Delete it, and Camus makes a new token.`);
  return token;
}

function writeDraft(dataDir: string, text: string): string {
  makeDataDir(dataDir);
  const path = join(dataDir, `.draft-${randomUUID()}`);
  writeFileSync(path, text, { mode: 0o600, flush: true });
  return path;
}
