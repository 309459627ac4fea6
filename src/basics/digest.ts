import { createHash } from "node:crypto";

/** A name for a text or bytes, or for any other value as JSON: the first `length` hex digits of its SHA-256. */
export function digest(value: unknown, length = 64): string {
  const data = typeof value === "string" || value instanceof Uint8Array ? value : JSON.stringify(value);
  return createHash("sha256").update(data).digest("hex").slice(0, length);
}
