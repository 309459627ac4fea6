// Settings as people type and paste them.
import { homedir } from "node:os";

/** Without the spaces and the quotes around it, which `docker --env-file` and the like pass on. Blank is unset. */
export function bare(value: string | undefined): string | undefined {
  return unquoted(value ?? "").trim() || undefined;
}

/** Spaces are kept, since those before a first line of YAML count. */
export function unquoted(value: string): string {
  return /^(["'])(.*)\1$/s.exec(value.trim())?.[2] ?? value;
}

/** Only a shell expands `~`. */
export function fromHome(path: string): string {
  return path.replace(/^~(?=\/|$)/, () => homedir());
}

/** As in Probot, a key may be in base64. Its line breaks may have become `\n` or spaces on the way. */
export function pemOf(given: string): string {
  const text = given.includes("-----") ? given : Buffer.from(given, "base64").toString();
  const [, begin, body = "", end] = /(-----BEGIN [A-Z ]+-----)([^-]*)(-----END [A-Z ]+-----)/.exec(text) ?? [];
  return [begin, body.replace(/\\[nr]|\s/g, ""), end].join("\n");
}

/** As in curl, a proxy with no scheme speaks HTTP. */
export function withScheme(proxy: string): string {
  return proxy.includes("://") ? proxy : `http://${proxy}`;
}
