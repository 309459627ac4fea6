import type { IncomingHttpHeaders } from "node:http";

/** The headers that a proxy passes on. */
export function pick(headers: IncomingHttpHeaders, names: RegExp): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => names.test(name)));
}
