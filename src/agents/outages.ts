import type { VendorApi, VendorError } from "./vendor-api.js";

export type Fault =
  "auth" | "credit" | "rate_limit" | "request" | "server" | "stream" | "overflow" | "mismatch" | "blind" | "process";

export interface Outage {
  kind: "outage";
  fault: Fault;
  cause: string;
  remedy: string;
  retryAfterMs: number | null;
}

/** The status is null for an error that came inside a stream. */
export interface Refusal {
  status: number | null;
  error: VendorError;
  retryAfterMs: number | null;
}

const MAX_QUOTE = 400;

export function outage(fault: Fault, cause: string, remedy: string): Outage {
  return { kind: "outage", fault, cause, remedy, retryAfterMs: null };
}

/** Explains an error that the vendor itself sent. */
export function refused(api: VendorApi, refusal: Refusal): Outage {
  const [fault, what, remedy] = diagnose(api, refusal);
  const status = refusal.status === null ? "" : ` (HTTP ${refusal.status})`;
  const words = refusal.error.message ? `: ${refusal.error.message.slice(0, MAX_QUOTE)}` : ".";
  return { ...outage(fault, `${api.name} ${what}${status}${words}`, remedy), retryAfterMs: refusal.retryAfterMs };
}

function diagnose(api: VendorApi, { status, error }: Refusal): [Fault, string, string] {
  const is = (...names: string[]): boolean => names.some((name) => name === error.code || name === error.type);
  // Anthropic gives these two no code of their own, only a sentence.
  const says = (words: RegExp): boolean => status === 400 && words.test(error.message ?? "");

  if (status === 402 || is("insufficient_quota", "billing_error") || says(/credit balance|usage limits/i)) {
    return ["credit", "says that the account is out of credit", `Add credit to the account of ${api.keyVariable}.`];
  }
  if (status === 413 || is("context_length_exceeded") || says(/prompt is too long/i)) {
    return ["overflow", "cannot fit the conversation in the model's context", "Split the work into smaller changes."];
  }
  if (status === 401 || status === 403) {
    return ["auth", "rejected the API key", `Check ${api.keyVariable} on the server, and what the key may use.`];
  }
  if (status === 429 || is("rate_limit_error", "rate_limit_exceeded")) {
    return ["rate_limit", "is limiting the rate of requests", "Wait, or raise the account's rate limits."];
  }
  if (status !== null && status < 500) {
    return ["request", "refused the request", `Check the model's name, and ${api.urlVariable} on the server.`];
  }
  return ["server", "is failing or overloaded", `Retry once ${api.name} has recovered.`];
}

export function unreachable(api: VendorApi, why: string): Outage {
  const remedy = `Check the server's network and proxy settings, and ${api.urlVariable}.`;
  return outage("server", `${api.name} could not be reached: ${why}.`, remedy);
}

export function brokenStream(api: VendorApi, how: "broke off" | "stalled"): Outage {
  const remedy = "Retry. If it keeps happening, look for a proxy that cuts long connections.";
  return outage("stream", `The reply from ${api.name} ${how} before it was complete.`, remedy);
}

export function mismatched(api: VendorApi, asked: string, seen: string): Outage {
  const remedy = `Name a model and effort that are served as asked, or check ${api.urlVariable} on the server.`;
  return outage("mismatch", `Camus asked ${api.name} for ${asked}, but the call used ${seen}.`, remedy);
}

export function processFailed(cause: string): Outage {
  return outage(
    "process",
    cause.slice(0, 2 * MAX_QUOTE),
    "Retry. If it fails again, run `camus doctor` on the server.",
  );
}

/** Retry-After holds either seconds or a date. */
export function retryAfterMs(header: unknown, now: number): number | null {
  if (typeof header !== "string" || header.trim() === "") return null;
  const wait = Number.isNaN(Number(header)) ? Date.parse(header) - now : Number(header) * 1000;
  return Number.isFinite(wait) ? Math.max(0, Math.ceil(wait)) : null;
}
