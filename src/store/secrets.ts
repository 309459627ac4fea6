// Secrets in the data folder, readable only by their owner.
import { randomBytes, randomUUID } from "node:crypto";
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const TOKEN_FILE = "studio-token";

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
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  const path = join(dataDir, `.draft-${randomUUID()}`);
  writeFileSync(path, text, { mode: 0o600, flush: true });
  return path;
}
