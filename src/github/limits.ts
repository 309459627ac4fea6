// What GitHub's answers say about trying again.
import { statusOf } from "./errors.js";

type Headers = Record<string, string | number | undefined>;

const MINUTE_MS = 60_000;

/** How long to stay silent after this failure; null unless it is a rate limit. */
export function rateLimitMs(error: unknown): number | null {
  const status = statusOf(error);
  const isGraphqlLimit = graphqlErrors(error).includes("RATE_LIMITED");
  if (!(error instanceof Error) || !(status === 403 || status === 429 || isGraphqlLimit)) return null;
  const headers = headersOf("response" in error && !isGraphqlLimit ? error.response : error);
  const asked = Number(headers["retry-after"]) * 1_000;
  if (asked >= 0) return Math.max(asked, 1_000);
  // A secondary limit may have no header at all, and only its message tells it from a refusal.
  const isLimit = status !== 403 || /rate limit|abuse detection/i.test(error.message);
  return exhaustedMs({ headers }) ?? (isLimit ? MINUTE_MS : null);
}

/** How long until the hourly quota returns, if this answer used the last of it. */
export function exhaustedMs(response: unknown): number | null {
  const headers = headersOf(response);
  if (String(headers["x-ratelimit-remaining"]) !== "0") return null;
  return Math.max(1_000, Number(headers["x-ratelimit-reset"]) * 1_000 - Date.now()) || MINUTE_MS;
}

/** Whether asking again cannot help: the thing is archived, locked, deleted or invalid, or the App was removed. */
export function isRefusal(error: unknown): boolean {
  if (rateLimitMs(error) !== null) return false;
  const isFinal = (type: unknown): boolean => type === "FORBIDDEN" || type === "NOT_FOUND" || type === "UNPROCESSABLE";
  return [403, 404, 410, 422, 451].includes(statusOf(error) ?? 0) || graphqlErrors(error).some(isFinal);
}

function graphqlErrors(error: unknown): unknown[] {
  if (!(error instanceof Error && "errors" in error && Array.isArray(error.errors))) return [];
  return error.errors.map((entry) => entry?.type);
}

function headersOf(holder: unknown): Headers {
  return typeof holder === "object" && holder !== null && "headers" in holder ? (holder.headers as Headers) : {};
}
