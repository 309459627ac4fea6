import { STATUS_CODES } from "node:http";
import type { Json } from "../state/model.js";
import { PRIMARY_LIMIT, SECONDARY_LIMIT } from "./rate-limits.js";
import type { Reply } from "./route.js";

export interface LoggedRequest {
  method: string;
  path: string;
  /** As in `POST /repos/{owner}/{repo}/pulls`; also `POST /graphql`, `git fetch` and `git push`. */
  route: string;
  /** 0 until answered, and when the connection was cut. */
  status: number;
  time: number;
  /** The repository's full name at the time. */
  repo?: string;
  /** A REST write to a repository, or a GraphQL mutation. Git and token minting are not counted. */
  write: boolean;
  body?: Json;
}

/** A repository's handle, or its name with or without the owner. */
export type RepoName = string | { fullName: string };

export interface Fault {
  method?: string;
  /** A string matches any part of the logged route or path. */
  route?: string | RegExp;
  path?: string | RegExp;
  repo?: RepoName;
  when?: (request: LoggedRequest) => boolean;
  /** 0 cuts the connection. With no status and no `rateLimit`, the request is only delayed. */
  status?: number;
  message?: string;
  /** Sends that limit's message and headers, asking for a wait of `retryAfter` seconds (default 1). */
  rateLimit?: "primary" | "secondary";
  retryAfter?: number;
  /** Default 1; `Infinity` lasts until cleared. */
  times?: number;
  /** Carry the request out first, then fail. */
  afterApply?: boolean;
  headers?: Record<string, string>;
  delayMs?: number;
}

export function isRepo(wanted: RepoName | undefined, fullName: string | undefined) {
  const name = typeof wanted === "object" ? wanted.fullName : wanted;
  return name === undefined || name === fullName || name === fullName?.split("/")[1];
}

const matches = (wanted: string | RegExp | undefined, text: string) =>
  wanted === undefined || (typeof wanted === "string" ? text.includes(wanted) : text.search(wanted) >= 0);

export class Faults {
  readonly #armed = new Map<Fault, { hits: number }>();

  add(options: Fault) {
    const fault = { ...options };
    const handle = { hits: 0, clear: () => void this.#armed.delete(fault) };
    this.#armed.set(fault, handle);
    return handle;
  }

  take(request: LoggedRequest) {
    for (const [fault, count] of this.#armed) {
      if (fault.method && fault.method.toUpperCase() !== request.method) continue;
      if (!matches(fault.route, request.route) || !matches(fault.path, request.path)) continue;
      if (!isRepo(fault.repo, request.repo) || fault.when?.(request) === false) continue;
      // A git fault after the fact belongs to the transfer, not to the listing of refs that precedes it.
      if (fault.afterApply && request.path.endsWith("/info/refs")) continue;
      if (++count.hits >= (fault.times ?? 1)) this.#armed.delete(fault);
      return fault;
    }
    return undefined;
  }
}

export function faultReply({ rateLimit, retryAfter = 1, headers = {}, ...fault }: Fault): Reply | undefined {
  const status = fault.status ?? (rateLimit && 403);
  if (status === undefined) return undefined;
  const limit = {
    primary: { "x-ratelimit-remaining": "0", "x-ratelimit-reset": `${Math.ceil(Date.now() / 1000) + retryAfter}` },
    secondary: { "retry-after": `${retryAfter}` },
  };
  const primary = rateLimit === "primary" || headers["x-ratelimit-remaining"] === "0";
  const secondary = rateLimit === "secondary" || status === 429 || (status === 403 && "retry-after" in headers);
  const message = fault.message ?? (primary ? PRIMARY_LIMIT : secondary ? SECONDARY_LIMIT : STATUS_CODES[status]);
  return { status, headers: { ...(rateLimit && limit[rateLimit]), ...headers }, body: { message } };
}
