// Everything behind the token.
import { Hono, type MiddlewareHandler } from "hono";
import { HTTPException } from "hono/http-exception";
import type { Logger } from "pino";
import { requireToken } from "./guard.js";

const POLICY = {
  "default-src": "'none'",
  "script-src": "'self'",
  "style-src": "'self'",
  "img-src": "'self' data:",
  "font-src": "'self'",
  "connect-src": "'self'",
  "form-action": "'self'",
  "base-uri": "'none'",
  "frame-ancestors": "'none'",
};
/** Bull Board sets its own base and writes styles into the page. */
const QUEUES_POLICY = { "style-src": "'self' 'unsafe-inline'", "base-uri": "'self'" };

/** Guards the routes. A route that sets a header of its own keeps it. */
export function guardedPages(token: string, log: Logger, routes: Hono[]): Hono {
  const app = new Hono().use(safeHeaders, requireToken(token));
  for (const each of routes) app.route("/", each);
  return app.onError((err, c) => {
    if (err instanceof HTTPException) return err.getResponse();
    log.error({ err, path: c.req.path }, "A page failed");
    return c.text("Something went wrong. Camus's log has the cause.\n", 500);
  });
}

export function contentPolicy(changes: Partial<typeof POLICY> = {}): string {
  return Object.entries({ ...POLICY, ...changes })
    .map((rule) => rule.join(" "))
    .join("; ");
}

const safeHeaders: MiddlewareHandler = async (c, next) => {
  await next();
  const isQueues = c.res.status !== 401 && /^\/queues(\/|$)/.test(c.req.path);
  const headers = {
    "content-security-policy": contentPolicy(isQueues ? QUEUES_POLICY : {}),
    "cache-control": "no-store",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
  };
  for (const [name, value] of Object.entries(headers)) if (!c.res.headers.has(name)) c.res.headers.set(name, value);
};
