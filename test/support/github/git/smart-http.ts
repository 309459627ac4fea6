import { spawn } from "node:child_process";
import { once } from "node:events";
import { basename } from "node:path";
import { createInterface } from "node:readline";
import type { Duplex } from "node:stream";
import { buffer } from "node:stream/consumers";
import { liveToken, reaches } from "../http/auth.js";
import type { Incoming, Reply } from "../http/route.js";
import { fullName, NO_COMMIT, type Repo, type Token } from "../state/model.js";
import { type RefUpdate, type Rejection, rejectUpdate } from "./push-rules.js";
import { listRefs, noticeRef, withRefs } from "./refs.js";
import { GIT_ENV } from "./run.js";

export const GIT_PATH = /^\/([^/]+\/[^/]+?)(?:\.git)?\/(info\/refs|git-upload-pack|git-receive-pack)$/;

/** Git's `update` hook asks the simulator for its verdict over an inherited socket. */
export const UPDATE_HOOK = '#!/bin/sh\necho "$1 $2 $3" >&3\nread verdict <&3\ntest "$verdict" = ok\n';

export const isPush = ({ url }: Incoming) => `${url.pathname}${url.search}`.endsWith("git-receive-pack");

const plain = (status: number, text: string): Reply => ({
  status,
  raw: `${text}\n`,
  headers: { "content-type": "text/plain", ...(status === 401 && { "www-authenticate": 'Basic realm="GitHub"' }) },
});

function tokenOf({ world, headers }: Incoming) {
  const basic = headers.authorization?.match(/^basic (.+)$/i)?.[1];
  const login = Buffer.from(basic ?? "", "base64").toString();
  return liveToken(world, login.replace(/^[^:]*:/, ""));
}

const reachesNetwork = (token: Token | undefined, repo: Repo) =>
  !!token && (reaches(token, repo) || (!!repo.parent && reaches(token, repo.parent)));

export function refuseRead(request: Incoming, repo: Repo | undefined): Reply | undefined {
  const token = tokenOf(request);
  if (!token && (request.headers.authorization || !repo || repo.private || isPush(request))) {
    return plain(401, "Invalid username or token. Password authentication is not supported for Git operations.");
  }
  if (!repo || (repo.private && !reachesNetwork(token, repo))) return plain(404, "Repository not found.");
  return repo.private && !token?.permissions.contents
    ? plain(403, "Write access to repository not granted.")
    : undefined;
}

export async function serveGit(request: Incoming, found: Repo | undefined): Promise<Reply> {
  const refusal = refuseRead(request, found);
  if (refusal) return refusal;
  const [repo, token] = [found!, tokenOf(request)];
  if (!isPush(request)) return backend(request, repo);
  if (!reachesNetwork(token, repo) || token?.permissions.contents !== "write") {
    return plain(403, `Permission to ${fullName(repo)}.git denied to ${request.world.bot}.`);
  }
  if (repo.archived) return plain(403, "This repository was archived so it is read-only.");
  return request.method === "GET" ? backend(request, repo) : withRefs(repo, () => receive(request, repo, token));
}

async function receive(request: Incoming, repo: Repo, token: Token): Promise<Reply> {
  const updates: (RefUpdate & { rejection?: Rejection })[] = [];
  const reply = await backend(request, repo, async (update) => {
    const rejection = await rejectUpdate(repo, token, update);
    updates.push({ ...update, rejection });
    return !rejection;
  });
  const refs = await listRefs(repo);
  const tip = (ref: string) => refs.get(ref) ?? NO_COMMIT;
  for (const { ref } of updates) await noticeRef(repo, ref, tip(ref), repo.world.bot);
  if (!updates.some((update) => update.rejection)) return reply;

  // A hook can only say "hook declined", so the report is written anew with GitHub's reasons.
  const results = updates.map(({ ref, after, rejection }) =>
    tip(ref) === after ? `ok ${ref}\n` : `ng ${ref} ${rejection?.reason ?? "failed"}\n`,
  );
  const remote = updates.flatMap((update) => update.rejection?.remote ?? []).map((line) => packet(`\x02${line}\n`));
  const report = `${["unpack ok\n", ...results].map(packet).join("")}0000`;
  return { ...reply, raw: `${remote.join("")}${packet(`\x01${report}`)}0000` };
}

const packet = (text: string) => (Buffer.byteLength(text) + 4).toString(16).padStart(4, "0") + text;

async function backend(request: Incoming, repo: Repo, allow?: (update: RefUpdate) => Promise<boolean>): Promise<Reply> {
  const { headers, url, world } = request;
  const child = spawn("git", ["http-backend"], {
    stdio: ["pipe", "pipe", "ignore", "pipe"],
    env: {
      ...GIT_ENV,
      GIT_PROJECT_ROOT: world.dir,
      GIT_HTTP_EXPORT_ALL: "1",
      GIT_PROTOCOL: `${headers["git-protocol"] ?? ""}`,
      PATH_INFO: `/${basename(repo.dir)}/${url.pathname.match(GIT_PATH)![2]}`,
      QUERY_STRING: url.search.slice(1),
      REQUEST_METHOD: request.method,
      REMOTE_USER: "x-access-token",
      CONTENT_TYPE: headers["content-type"],
      HTTP_CONTENT_ENCODING: headers["content-encoding"],
    },
  });
  const hook = (child.stdio[3] as Duplex).on("error", () => {});
  createInterface({ input: hook }).on("line", async (line) => {
    const [ref, before, after] = line.split(" ") as [string, string, string];
    const allowed = await allow?.({ ref, before, after }).catch((error) => world.violate(`Simulator: ${error.stack}`));
    hook.write(allowed ? "ok\n" : "no\n");
  });
  child.stdin!.on("error", () => {}).end(request.bytes);
  const [output] = await Promise.all([buffer(child.stdout!), once(child, "exit")]);
  const end = output.indexOf("\r\n\r\n");
  const head = output.subarray(0, end).toString();
  return {
    status: Number(head.match(/^Status: (\d+)/m)?.[1] ?? 200),
    headers: { "content-type": head.match(/^Content-Type: ([^\r]+)/m)?.[1] ?? "text/plain" },
    raw: output.subarray(end + 4),
  };
}
