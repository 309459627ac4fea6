import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { pino } from "pino";
import { afterAll, afterEach, beforeAll, expect, vi } from "vitest";
import { publish } from "../../jobs/publish.js";
import type { Request } from "../../schemas/request.js";
import { GitHubApp } from "../../src/github/app.js";
import { connect } from "../../src/store/connect.js";
import { Queues } from "../../src/store/queues.js";
import { Store } from "../../src/store/store.js";
import { type GitHub, startGitHub } from "../support/github/index.js";
import { eventOf, request, type Step } from "../support/journal.js";

/** Real Redis and the simulator, with the publish job called by hand. */
export function useRig() {
  const dir = mkdtempSync(join(tmpdir(), "publish-"));
  const socket = join(dir, "redis.sock");
  const server = execa("redis-server", ["--port", "0", "--unixsocket", socket, "--save", ""], { reject: false });
  let github: GitHub;
  let deps: Parameters<typeof publish>[1];

  beforeAll(async () => {
    github = await startGitHub();
    const store = new Store(await vi.waitFor(() => connect(socket), 10_000));
    const app = new GitHubApp({ appId: github.app.id, privateKey: github.app.pem, apiUrl: github.url });
    deps = { store, queues: new Queues(store.redis, store.catalog), github: app, log: pino({ level: "silent" }) };
  });
  afterEach(() => {
    vi.useRealTimers();
    expect(github.violations.splice(0)).toEqual([]);
  });
  afterAll(async () => {
    await deps.queues.close();
    deps.store.close();
    server.kill();
    await Promise.all([server, github.close()]);
    rmSync(dir, { recursive: true });
  });

  return async function scene() {
    const { journal, catalog } = deps.store;
    const repo = await github.createRepo({ files: { "index.js": "one\ntwo\nthree\n" } });
    const { id, owner, name, defaultBranch, cloneUrl } = repo;
    const htmlUrl = cloneUrl.replace(/\.git$/, "");
    const where = { id, owner, name, defaultBranch, cloneUrl, htmlUrl, installation: repo.installation.id };
    const change = (word: string, branch = "topic") => repo.commit(branch, { "index.js": `${word}\ntwo\nthree\n` });

    async function start(fields: Partial<Request>) {
      const asked = request({ id: randomUUID(), repo: where, ...fields });
      await journal.start(asked, (await journal.thread(id, asked.thread)).at(-1) ?? null);
      const add = async (...steps: Step[]) => {
        for (const step of steps) await journal.update(asked.id, (run) => [eventOf(step, run)]);
      };
      const show = async (...steps: Step[]) => {
        await add(...steps);
        await publish({ kind: "run", id: asked.id }, deps);
      };
      const isOwed = async () => (await catalog.unpublished()).includes(asked.id);
      return { id: asked.id, add, show, isOwed, load: async () => (await journal.load(asked.id))! };
    }

    const sent = (write: boolean) => github.requests.filter((one) => one.repo === repo.fullName && one.write === write);
    return { github, socket, deps, repo, where, base: repo.head()!, change, start, sent };
  };
}
