import { spawn, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { describe, expect, it, onTestFinished } from "vitest";
import { Transport } from "../../src/workspace/transport.js";
import { Workspaces } from "../../src/workspace/workspaces.js";
import { commandLinesWith, openSandbox, SYSTEM_PATH, temporaryFolders, write } from "../sandbox/fixture.js";
import { AUTHOR, Upstream } from "./fixture.js";

const folder = temporaryFolders();
const sandbox = await openSandbox(folder());
const UNKNOWN = "1".repeat(40);

async function repository() {
  const dataDir = folder();
  const upstream = new Upstream(folder());
  const base = upstream.commit("echo 1 > a");
  const mirror = await new Workspaces(dataDir, sandbox).mirror(1);
  const child = (parent: string, message = "Child") =>
    mirror.commit({ tree: `${parent}^{tree}`, parents: [parent], message, author: AUTHOR });
  return { dataDir, upstream, remote: upstream.remote, base, mirror, child };
}

async function serve(listener: RequestListener) {
  const server = createServer(listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/.git`, token: randomUUID() };
}

function gitBackend(root: string): RequestListener {
  return async (request, response) => {
    const [PATH_INFO, QUERY_STRING] = (request.url ?? "").split("?");
    const env = { PATH: SYSTEM_PATH, GIT_PROJECT_ROOT: root, GIT_HTTP_EXPORT_ALL: "1", REMOTE_USER: "app" };
    const call = {
      PATH_INFO,
      QUERY_STRING,
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers["content-type"],
    };
    const backend = spawn("git", ["http-backend"], { env: { ...env, ...call } });
    request.pipe(backend.stdin);
    const reply = await buffer(backend.stdout);
    response.setHeader("content-type", /Content-Type: (.*)/.exec(`${reply}`)?.[1] ?? "");
    response.end(reply.subarray(reply.indexOf("\r\n\r\n") + 4));
  };
}

describe("fetch", () => {
  it("finds branches, full refs and commits, and gives null for what the remote lacks", async () => {
    const { upstream, remote, base, mirror } = await repository();
    const pull = upstream.commit("git checkout -q --detach; echo 2 > a");
    upstream.sh("git update-ref refs/pull/1/head HEAD; git branch main-2; git branch camus/issue-1");
    const expected = { main: base, "refs/pull/1/head": pull, [pull]: pull, mai: null, camus: null, "a b": null };
    expect(await mirror.fetch(remote, Object.keys(expected))).toEqual(expected);
    expect(await mirror.fetch(remote, [UNKNOWN, "main"])).toEqual({ [UNKNOWN]: null, main: base });
    expect(await mirror.fetch(remote, ["absent"])).toEqual({ absent: null });
    expect(await mirror.fetch(new Upstream(folder()).remote, ["main"])).toEqual({ main: null });
  });

  it("follows a branch that was rewritten or deleted", async () => {
    const { upstream, remote, mirror } = await repository();
    upstream.sh("git branch gone");
    await mirror.fetch(remote, ["main", "gone"]);
    const main = upstream.sh("git branch -qD gone; git commit -q --amend -m Rewritten; git rev-parse HEAD");
    expect(await mirror.fetch(remote, ["main", "gone"])).toEqual({ main, gone: null });
  });

  it("works many times at once, from several runners", async () => {
    const { dataDir, upstream, remote } = await repository();
    for (const round of [1, 2, 3]) {
      const main = upstream.commit(`echo ${round} > b`);
      const fetch = async () => (await new Workspaces(dataDir, sandbox).mirror(1)).fetch(remote, ["main"]);
      expect(await Promise.all(Array.from({ length: 10 }, fetch))).toEqual(Array(10).fill({ main }));
    }
  });
});

describe("push", () => {
  it.each(["-dash", "é/日本", "$(x);'\"`&", "a#b%20+c", "--upload-pack=x", "nb\u00a0sp"])(
    "handles a branch named %s",
    async (branch) => {
      const { remote, base, mirror, child } = await repository();
      await mirror.fetch(remote, ["main"]);
      const commit = await child(base);
      expect(await mirror.push(remote, commit, branch, null)).toEqual({ kind: "pushed" });
      expect(await mirror.fetch(remote, [branch])).toEqual({ [branch]: commit });
    },
  );

  it("only fast-forwards from the expected head, and can be repeated", async () => {
    const { upstream, remote, base, mirror, child } = await repository();
    await mirror.fetch(remote, ["main"]);
    const [first, rival] = [await child(base), await child(base, "Rival")];
    const second = await child(first);
    const push = (commit: string, expected: string | null) => mirror.push(remote, commit, "work", expected);
    expect(await push(first, base)).toEqual({ kind: "moved", head: null });
    expect([await push(first, null), await push(first, null)]).toEqual([{ kind: "pushed" }, { kind: "pushed" }]);
    expect(await push(rival, first)).toMatchObject({ kind: "refused" });
    expect([await push(second, first), await push(first, null)]).toEqual([{ kind: "pushed" }, { kind: "pushed" }]);
    expect(await push(rival, base)).toEqual({ kind: "moved", head: second });
    upstream.sh(`git branch -f work ${base}`);
    expect(await push(second, first)).toEqual({ kind: "moved", head: base });
    expect(upstream.sh("git rev-parse work")).toBe(base);
  });

  it("quotes the remote's refusal", async () => {
    const { upstream, remote, base, mirror } = await repository();
    write(join(upstream.dir, ".git/hooks/pre-receive"), "#!/bin/sh\necho Signatures are required; exit 1", 0o755);
    await mirror.fetch(remote, ["main"]);
    const cause = expect.stringContaining("Signatures are required");
    expect(await mirror.push(remote, base, "work", null)).toEqual({ kind: "refused", cause });
  });
});

describe("over HTTP", () => {
  it("sends the token, which is never in an argument or a file", async () => {
    const { dataDir, upstream, base, mirror, child } = await repository();
    const seen = new Set<unknown>();
    const remote = await serve((request, response) => {
      seen.add(request.headers.authorization);
      for (const line of forms.flatMap(commandLinesWith)) seen.add(line);
      gitBackend(upstream.dir)(request, response);
    });
    const forms = [remote.token, btoa(`x-access-token:${remote.token}`)];
    expect(await mirror.fetch(remote, ["main"])).toEqual({ main: base });
    expect(await mirror.push(remote, await child(base), "work", null)).toEqual({ kind: "pushed" });
    expect([...seen]).toEqual([`basic ${forms[1]}`]);
    expect(spawnSync("grep", ["-rFf-", dataDir], { input: forms.join("\n") }).status).toBe(1);
  });

  it.each([401, 403, 404, 429, 500])(
    "takes a %i for an outage, not for a missing branch or a refusal",
    async (status) => {
      const { remote, base, mirror } = await repository();
      await mirror.fetch(remote, ["main"]);
      const broken = await serve((_, response) => response.writeHead(status).end());
      await expect(mirror.fetch(broken, ["main"])).rejects.toThrow("git fetch failed");
      await expect(mirror.push(broken, base, "work", null)).rejects.toThrow("git push failed");
    },
  );

  it("takes a 403 for a refusal when it gives a reason other than a rate limit", async () => {
    const { remote, base, mirror } = await repository();
    await mirror.fetch(remote, ["main"]);
    const pushTo = async (text: string) => {
      const server = await serve((_, response) => response.writeHead(403, { "content-type": "text/plain" }).end(text));
      return new Transport(mirror.git.dir, {}).push(server, base, "work", null);
    };
    expect(await pushTo("Permission denied.")).toContain("Permission denied.");
    await expect(pushTo("Rate limit exceeded.")).rejects.toThrow("git push failed");
  });

  it("ends a stalled fetch that is cancelled, helpers and all", async () => {
    const { mirror } = await repository();
    const cancel = new AbortController();
    const stalled = await serve(() => cancel.abort(new Error("cancelled")));
    await expect(mirror.fetch(stalled, ["main"], cancel.signal)).rejects.toThrow("cancelled");
    await expect.poll(() => commandLinesWith(stalled.url), { timeout: 5000 }).toEqual([]);
  });
});
