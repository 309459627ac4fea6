import { createHash } from "node:crypto";
import { fullName, type Json, type Repo } from "../state/model.js";
import { found, Refusal } from "../state/refusal.js";
import { requireAccess, requireApp, requireToken } from "./auth.js";
import type { LoggedRequest } from "./faults.js";
import type { RateLimits } from "./rate-limits.js";
import { type Call, type Incoming, type Reply, type Route, redirect } from "./route.js";
import { ignoredInput, replyProblem, requestProblem } from "./spec.js";

export interface Target {
  route: Route;
  params: Json;
  repo?: Repo;
  /** The request named the repository by its id. */
  byId: boolean;
}

const VERSIONS = [undefined, "2022-11-28", "2026-03-10"];

/** Takes a request through authentication, limits and validation to its route. */
export async function serveApi(request: Incoming, target: Target, log: LoggedRequest, limits: RateLimits) {
  const { route, params, repo } = target;
  const { headers, url } = request;
  const query = Object.fromEntries(url.searchParams);
  const call = { ...request, params, query, repo, body: log.body ?? {}, accept: headers.accept ?? "" } as Call;
  if (route.access === "web") return route.handle(call);
  if (!headers["user-agent"]) throw new Refusal(403, "Please make sure your request has a User-Agent header").breach();
  if (!VERSIONS.includes(headers["x-github-api-version"] as string)) {
    throw new Refusal(400, "Unsupported API version").breach();
  }
  if (request.bytes.length > 0 && !log.body) throw new Refusal(400, "Problems parsing JSON").breach();
  if (route.access === "app") requireApp(request);
  if (route.access === "app" || (route.access === "anyone" && !headers.authorization)) return run(call, target);

  call.token = requireToken(request);
  const quota = limits.admit(call.token.installation, route.name, log.write);
  try {
    const reply = conditional(call, await run(call, target));
    if (reply.status === 304) quota.refund();
    return { ...reply, headers: { ...quota.headers(), ...reply.headers } };
  } catch (error) {
    throw error instanceof Refusal ? error.with({ ...quota.headers(), ...error.headers }) : error;
  } finally {
    quota.done();
  }
}

async function run(call: Call, { route, params, byId }: Target): Promise<Reply> {
  const { world, method, url, token } = call;
  if (params.repo) {
    const repo = found(call.repo);
    if (token) requireAccess(token, repo, route.access.split("|"), method === "GET" ? "read" : "write");
    if (!byId && fullName(repo).toLowerCase() !== `${params.owner}/${params.repo}`.toLowerCase()) {
      const moved = url.href.replace(/\/repos\/[^/]+\/[^/?]+/, `/repositories/${repo.id}`);
      return { ...redirect(moved, method === "GET" ? 301 : 307), body: { message: "Moved Permanently", url: moved } };
    }
    if (repo.archived && method !== "GET") throw new Refusal(403, "Repository was archived so is read-only.");
  }
  if (!world.validate || route.name === "POST /graphql") return route.handle(call);

  const problem = requestProblem(route.name, call.body);
  if (problem) throw new Refusal(422, `Invalid request.\n\n${problem}`).breach(problem);
  for (const input of ignoredInput(route.name, call.query, call.body)) {
    world.violate(`${method} ${url.pathname}: GitHub ignores ${input}`);
  }
  const reply = await route.handle(call);
  const flaw = reply.body !== undefined && !reply.offSpec && replyProblem(route.name, reply.status, reply.body);
  if (flaw) world.violate(`Simulator: reply to ${route.name}: ${flaw}`);
  return reply;
}

function conditional({ method, headers }: Call, reply: Reply): Reply {
  if (method !== "GET" || reply.status !== 200) return reply;
  const raw = reply.raw ?? JSON.stringify(reply.body);
  const etag = `W/"${createHash("sha1").update(raw).digest("hex")}"`;
  if (headers["if-none-match"] === etag) return { status: 304, headers: { etag } };
  return { ...reply, raw, headers: { ...reply.headers, etag } };
}
