import type { IncomingHttpHeaders } from "node:http";
import type { Json, Repo, Token } from "../state/model.js";
import type { World } from "../state/world.js";

export interface Incoming {
  world: World;
  method: string;
  url: URL;
  headers: IncomingHttpHeaders;
  bytes: Buffer;
}

/** `repo` and `token` are there when the route's path and access call for them. */
export interface Call extends Incoming {
  params: Json;
  query: Json;
  body: Json;
  accept: string;
  repo: Repo;
  token: Token;
}

export interface Reply {
  status: number;
  headers?: Record<string, string>;
  body?: unknown;
  /** Sent in place of `body`. */
  raw?: string | Uint8Array;
  /** The body is one that GitHub really sends although its schema forbids it. */
  offSpec?: boolean;
}

export interface Route {
  /** The method and path as GitHub's OpenAPI description spells them. */
  name: string;
  method: string;
  pattern: RegExp;
  /** `web`, `anyone`, `app` (JWT), `token`, or permissions of which one is enough: `issues|pull_requests`. */
  access: string;
  handle: (call: Call) => Reply | Promise<Reply>;
}

function parameter(name: string) {
  if (/_(id|number)$/.test(name)) return "\\d+";
  if (name === "path") return ".*";
  return ["ref", "branch", "basehead"].includes(name) ? ".+" : "[^/]+";
}

/** `R` at the start of a path stands for `/repos/{owner}/{repo}`. */
export function route(spelling: string, access: string, handle: Route["handle"]): Route {
  const name = spelling.replace(/ R(?=\/|$)/, " /repos/{owner}/{repo}");
  const [method, path] = name.split(" ") as [string, string];
  const source = path
    .replace(/\{(\w+)\}/g, (_, key) => `(?<${key}>${parameter(key)})`)
    .replace("/(?<path>", "/?(?<path>");
  return { name, method, pattern: new RegExp(`^${source}$`), access, handle };
}

export const ok = (body: unknown): Reply => ({ status: 200, body });
export const created = (body: unknown): Reply => ({ status: 201, body });
export const redirect = (location: string, status = 302): Reply => ({ status, headers: { location } });

export const pageSize = ({ query }: Call) => Math.min(Number(query.per_page) || 30, 100);

export function linkTo({ url }: Call, rel: string, key: string, value: string | number) {
  const target = new URL(url);
  target.searchParams.set(key, `${value}`);
  return `<${target}>; rel="${rel}"`;
}

/** One page of a list; with `key`, wrapped beside `total_count`. */
export function paged<T>(call: Call, items: T[], shape: (item: T) => unknown, key?: string): Reply {
  const size = pageSize(call);
  const page = Number(call.query.page) || 1;
  const last = Math.ceil(items.length / size);
  const list = items.slice((page - 1) * size, page * size).map((item) => shape(item));
  const link = `${linkTo(call, "next", "page", page + 1)}, ${linkTo(call, "last", "page", last)}`;
  return { ...ok(key ? { total_count: items.length, [key]: list } : list), headers: page < last ? { link } : {} };
}
