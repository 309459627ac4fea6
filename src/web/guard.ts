// Who may see the pages: whoever holds the token, as a bearer header or in the cookie that a link sets.
import { createHash, timingSafeEqual } from "node:crypto";
import type { Context, MiddlewareHandler } from "hono";
import { getCookie, setCookie } from "hono/cookie";

const COOKIE_SECONDS = 30 * 86_400;
const LOCKED = `<!doctype html><html lang="en"><meta charset="utf-8"><title>Token needed</title>
<meta name="viewport" content="width=device-width, initial-scale=1"><meta name="color-scheme" content="light dark">
<p>Open the link that was printed at start, or enter the token.</p>
<form><label>Token <input name="token" type="password" required autofocus></label> <button>Open</button></form></html>`;

export function requireToken(token: string): MiddlewareHandler {
  const expected = digest(token);
  const isToken = (given: string | undefined): boolean =>
    given !== undefined && timingSafeEqual(digest(given.trim()), expected);

  return async (c, next) => {
    if (isToken(c.req.header("authorization")?.match(/^bearer (.+)$/i)?.[1])) return next();
    const reads = c.req.method === "GET" || c.req.method === "HEAD";
    if (reads && isToken(c.req.query("token"))) return signIn(c, token);
    if (!isToken(getCookie(c, cookieName(c)))) return c.html(LOCKED, 401, { "www-authenticate": "Bearer" });
    return reads || isFromOwnPage(c) ? next() : c.text("Changes are taken only from Camus's own pages.\n", 403);
  };
}

/** The address that the browser sees, which a proxy in front may serve over TLS. */
export function originOf(c: Context): string {
  const { protocol, host } = new URL(c.req.url);
  const forwarded = (name: string): string | undefined => c.req.header(`x-forwarded-${name}`)?.split(",")[0]?.trim();
  return `${forwarded("proto") === "https" ? "https:" : protocol}//${forwarded("host") ?? host}`;
}

/** Moves the token from the address bar into a cookie. */
function signIn(c: Context, token: string): Response {
  const secure = originOf(c).startsWith("https:");
  // Not `Strict`: GitHub sends the browser back here during set-up.
  setCookie(c, cookieName(c), token, { httpOnly: true, sameSite: "Lax", secure, path: "/", maxAge: COOKIE_SECONDS });
  const url = new URL(c.req.url);
  url.searchParams.delete("token");
  // A path that begins with two slashes would name another site.
  return c.redirect(url.pathname.replace(/^\/+/, "/") + url.search, 303);
}

/** Browsers share cookies between the ports of one host. */
function cookieName(c: Context): string {
  return `camus${URL.parse(originOf(c))?.port ?? ""}`;
}

function isFromOwnPage(c: Context): boolean {
  const site = c.req.header("sec-fetch-site");
  // Browsers leave that header out over plain HTTP.
  return site ? site === "same-origin" : c.req.header("origin") === originOf(c);
}

function digest(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}
