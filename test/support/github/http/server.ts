import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { LFS_PATH, serveLfs } from "../git/lfs.js";
import { GIT_PATH, isPush, serveGit } from "../git/smart-http.js";
import { graphqlRepo, isMutation } from "../graphql/execute.js";
import { ROUTES } from "../rest/routes.js";
import { fullName, type Json, type Repo } from "../state/model.js";
import { Refusal } from "../state/refusal.js";
import type { World } from "../state/world.js";
import { serveApi, type Target } from "./api.js";
import { Faults, faultReply, type LoggedRequest } from "./faults.js";
import { RateLimits } from "./rate-limits.js";
import type { Incoming, Reply } from "./route.js";

export async function listen(world: World) {
  const requests: LoggedRequest[] = [];
  const faults = new Faults();
  const limits = new RateLimits(world);
  const working = new Set<Promise<unknown>>();

  async function answer(message: IncomingMessage, response: ServerResponse) {
    const url = new URL(world.url + message.url);
    const request = { world, method: message.method!, url, headers: message.headers, bytes: await buffer(message) };
    const { log, repo, serve } = classify(request, limits);
    requests.push(log);
    const fault = faults.take(log);
    const failure = fault && faultReply(fault);
    const delay = () => fault?.delayMs && sleep(fault.delayMs, undefined, { ref: false });
    if (!fault?.afterApply) await delay();
    let reply = failure;
    if (server.listening && (!failure || fault?.afterApply)) {
      const work = serve().catch((error) => errorReply(world, log, error));
      working.add(work);
      const served = await work;
      working.delete(work);
      reply ??= served;
    }
    if (fault?.afterApply) await delay();
    log.status = reply?.status ?? 0;
    if (reply?.status) send(response, reply);
    else response.destroy();
    world.changed(repo);
  }

  const server = createServer({ keepAliveTimeout: 600_000 }, (message, response) => {
    answer(message, response).catch((error) => {
      if (message.complete) world.violate(`Simulator: ${error.stack}`);
      response.destroy();
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  world.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  async function close() {
    server.close().closeAllConnections();
    await Promise.all(working);
  }
  return { requests, faults, close };
}

function classify(request: Incoming, limits: RateLimits) {
  const { world, method, url } = request;
  const path = url.pathname.replace(/^\/api(\/v3|(?=\/graphql))/, "");
  const log: LoggedRequest = { method, path, route: "unknown", status: 0, time: Date.now(), write: false };
  const plan = (route: string, repo: Repo | undefined, serve: () => Promise<Reply>) => ({
    log: Object.assign(log, { route, repo: repo && fullName(repo) }),
    repo,
    serve,
  });

  const gitRepo = path.match(GIT_PATH)?.[1];
  if (gitRepo) {
    const repo = world.findRepo(gitRepo);
    return plan(isPush(request) ? "git push" : "git fetch", repo, () => serveGit(request, repo));
  }
  const lfsRepo = path.match(LFS_PATH)?.[1];
  if (lfsRepo) {
    const repo = world.findRepo(lfsRepo);
    return plan("git lfs", repo, () => serveLfs(request, repo));
  }
  if (path.startsWith("/signed/lfs/") && request.headers.authorization) world.violate("A token was sent to storage");
  const target = findTarget(world, method, path);
  if (!target) {
    const refusal = new Refusal(404, "Not Found").breach("the simulator has no such route");
    return plan("unknown", undefined, () => Promise.reject(refusal));
  }
  log.body = parseJson(request.bytes);
  const graphql = path === "/graphql";
  log.write = graphql ? isMutation(log.body) : method !== "GET" && "repo" in target.params;
  const repo = graphql ? graphqlRepo(world, log.body) : target.repo;
  return plan(target.route.name, repo, () => serveApi(request, target, log, limits));
}

function findTarget(world: World, method: string, given: string): Target | undefined {
  const id = given.match(/^\/repositories\/(\d+)/)?.[1];
  const byId = id ? world.repos.find((repo) => repo.id === Number(id)) : undefined;
  const path = given.replace(/^\/repositories\/\d+/, `/repos/${byId ? fullName(byId) : "-/-"}`);
  for (const route of ROUTES) {
    const match = route.method === method && path.match(route.pattern);
    if (!match) continue;
    const params = Object.fromEntries(Object.entries(match.groups ?? {}).map(([k, v]) => [k, decodeURIComponent(v)]));
    return {
      route,
      params,
      byId: !!id,
      repo: params.repo ? world.findRepo(`${params.owner}/${params.repo}`) : undefined,
    };
  }
  return undefined;
}

function parseJson(bytes: Buffer): Json | undefined {
  try {
    return bytes.length > 0 ? JSON.parse(bytes.toString()) : undefined;
  } catch {
    return undefined;
  }
}

function errorReply(world: World, { method, path }: LoggedRequest, error: Error): Reply {
  const refusal =
    error instanceof Refusal ? error : new Refusal(500, "Server Error").breach(`Simulator: ${error.stack}`);
  const { status, headers, message, details, violation } = refusal;
  if (violation) world.violate(`${method} ${path}: ${violation}`);
  return { status, headers, body: { message, ...details, status: `${status}` } };
}

function send(response: ServerResponse, { status, headers, body, raw }: Reply) {
  const type = body === undefined ? {} : { "content-type": "application/json; charset=utf-8" };
  response.writeHead(status, { ...type, ...headers }).end(raw ?? JSON.stringify(body));
}
