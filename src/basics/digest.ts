import { createHash } from "node:crypto";

/** A name for a text, or for any other value as JSON: the first `length` hex digits of its SHA-256. */
export function digest(value: unknown, length = 64): string {
  const text = typeof value === "string" ? value : JSON.stringify(value);
  return createHash("sha256").update(text).digest("hex").slice(0, length);
}
