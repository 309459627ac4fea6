import type { Trouble } from "../../schemas/verify.js";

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

/** How long a rate limit asks Camus to wait; null for any other error. */
export function waitAskedFor(error: unknown): number | null {
  const status = statusOf(error);
  if (status !== 403 && status !== 429) return null;
  const { message, response } = error as Error & { response?: { headers: Record<string, string | undefined> } };
  const headers = response?.headers ?? {};
  if (headers["retry-after"]) return Number(headers["retry-after"]) * 1_000;
  if (headers["x-ratelimit-remaining"] === "0")
    return Math.max(1_000, Number(headers["x-ratelimit-reset"]) * 1_000 - Date.now());
  // A secondary limit may come with no header at all.
  return status === 429 || /rate limit/i.test(message) ? 60_000 : null;
}

/** Whether GitHub understood the request and said no, so that asking again would not help. */
export function isRefusal(error: unknown): error is Error {
  return [403, 404, 409, 410, 422].includes(statusOf(error) ?? 0) && waitAskedFor(error) === null;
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
