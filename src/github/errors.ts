// What GitHub's answers say about trying again, for GraphQL as well as REST. GraphQL fails with status 200.
import type { Trouble } from "../../schemas/verify.js";

const MINUTE_MS = 60_000;
const FINAL_IN_GRAPHQL = new Set<unknown>(["FORBIDDEN", "NOT_FOUND", "UNPROCESSABLE"]);

interface Answer {
  headers?: Record<string, string | undefined>;
}

/** The HTTP status of a failed request; undefined for any other error. */
export function statusOf(error: unknown): number | undefined {
  return error instanceof Error && "status" in error && typeof error.status === "number" ? error.status : undefined;
}

/** The request's result, or null where GitHub says that there is no such thing. */
export async function orMissing<T>(request: Promise<T>): Promise<T | null> {
  try {
    return await request;
  } catch (error) {
    if (statusOf(error) === 404 || statusOf(error) === 410) return null;
    throw error;
  }
}

/** How long to stay silent after this failure; null unless it is a rate limit. */
export function rateLimitMs(error: unknown): number | null {
  if (graphqlErrors(error).includes("RATE_LIMITED")) return exhaustedMs(error) ?? MINUTE_MS;
  const status = statusOf(error);
  if (status !== 403 && status !== 429) return null;
  const { message, response } = error as Error & { response?: Answer };
  const seconds = response?.headers?.["retry-after"];
  if (seconds) return usableWait(Number(seconds) * 1_000);
  // A secondary limit may come with no header at all.
  return exhaustedMs(response) ?? (status === 429 || /rate limit/i.test(message) ? MINUTE_MS : null);
}

/** How long until the hourly quota returns, if this answer used the last of it. */
export function exhaustedMs(answer: unknown): number | null {
  const { headers } = Object(answer) as Answer;
  if (headers?.["x-ratelimit-remaining"] !== "0") return null;
  return usableWait(Number(headers["x-ratelimit-reset"]) * 1_000 - Date.now());
}

/** Whether GitHub understood the request and said no, so that asking again would not help. */
export function isRefusal(error: unknown): error is Error {
  return [403, 404, 409, 410, 422].includes(statusOf(error) ?? 0) && rateLimitMs(error) === null;
}

/** Whether asking again cannot help: the thing is archived, locked, deleted or invalid, or the App was removed. */
export function isFinal(error: unknown): boolean {
  return isRefusal(error) || graphqlErrors(error).some((type) => FINAL_IN_GRAPHQL.has(type));
}

/** For a failed request that the App made as itself: what is wrong, if GitHub does not know it by its key. */
export function credentialTrouble(error: unknown): Trouble | null {
  const status = statusOf(error);
  if (status !== 401 && status !== 404) return null;
  return {
    cause: `GitHub does not accept the App's id and private key (HTTP ${status}).`,
    remedy: "Check APP_ID, PRIVATE_KEY and GITHUB_API_URL against the App's settings page.",
  };
}

/** A header may name a time that has passed, or none that can be read. */
function usableWait(ms: number): number {
  return Number.isNaN(ms) ? MINUTE_MS : Math.max(1_000, ms);
}

function graphqlErrors(error: unknown): unknown[] {
  if (!(error instanceof Error && "errors" in error && Array.isArray(error.errors))) return [];
  return error.errors.map((entry) => entry?.type);
}
