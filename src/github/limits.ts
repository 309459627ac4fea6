// What GitHub's answers say about trying again, for GraphQL as well as REST. GraphQL fails with status 200.
import { isRefusal, waitAskedFor } from "./errors.js";

const MINUTE_MS = 60_000;
const FINAL = new Set<unknown>(["FORBIDDEN", "NOT_FOUND", "UNPROCESSABLE"]);

/** How long to stay silent after this failure; null unless it is a rate limit. */
export function rateLimitMs(error: unknown): number | null {
  const ms = graphqlErrors(error).includes("RATE_LIMITED") ? (exhaustedMs(error) ?? MINUTE_MS) : waitAskedFor(error);
  return ms === null ? null : Math.max(1_000, ms) || MINUTE_MS;
}

/** How long until the hourly quota returns, if this answer used the last of it. */
export function exhaustedMs(answer: unknown): number | null {
  const { headers } = Object(answer) as { headers?: Record<string, string | undefined> };
  if (headers?.["x-ratelimit-remaining"] !== "0") return null;
  return Math.max(1_000, Number(headers["x-ratelimit-reset"]) * 1_000 - Date.now()) || MINUTE_MS;
}

/** Whether asking again cannot help: the thing is archived, locked, deleted or invalid, or the App was removed. */
export function isFinal(error: unknown): boolean {
  return isRefusal(error) || graphqlErrors(error).some((type) => FINAL.has(type));
}

function graphqlErrors(error: unknown): unknown[] {
  if (!(error instanceof Error && "errors" in error && Array.isArray(error.errors))) return [];
  return error.errors.map((entry) => entry?.type);
}
