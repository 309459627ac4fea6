// The whole product on loopback: the simulator, scripted models, and a real `camus serve`.
import { randomUUID } from "node:crypto";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { isActive, type Run } from "../../src/loop/run.js";
import { openStore } from "../../src/store/open.js";
import { bareEnv, type Env, runCamus, startCamus } from "./camus.js";
import { type Files, type RepoHandle, startGitHub } from "./github/index.js";
import { type Roles, startModels } from "./models/index.js";

export type Stage = Awaited<ReturnType<typeof startStage>>;

/** A small project whose check passes, and fails once `index.js` holds the word BROKEN. */
export const PROJECT: Files = {
  "index.js": "export const greet = (name) => `Hello, ` + name;\n",
  "check.sh": "if grep -n BROKEN index.js; then echo 'index.js is broken'; exit 1; fi\n",
  ".github/camus.yml": "verify: sh check.sh\n",
};

interface StageOptions {
  env?: Env;
  github?: Parameters<typeof startGitHub>[0];
  args?: string[];
  wrapper?: string[];
  /** The `camus` command, if not this checkout's. */
  bin?: string;
}

export async function startStage(options: StageOptions = {}) {
  const dir = mkdtempSync(join(tmpdir(), "camus-"));
  const [github, models] = await Promise.all([startGitHub(options.github), startModels()]);
  const dataDir = join(dir, "data");
  const settings = { CAMUS_DATA_DIR: dataDir, CAMUS_CONCURRENCY: "8", HOST: "127.0.0.1", PORT: "0" };
  const env: Env = { ...bareEnv(dir), ...github.appEnv, ...models.env, ...settings, ...options.env };
  const serve = async () => {
    const started = await startCamus(options.args ?? ["serve"], env, options.bin, options.wrapper);
    github.setWebhookUrl(`${started.url}/api/github/webhooks`);
    return started;
  };
  let camus = await serve();
  const { store, close } = await openStore({ redisUrl: env.REDIS_URL, dataDir });

  /** Resolves with the probe's first truthy result. */
  async function until<T>(probe: () => T | Promise<T>, timeoutMs = 60_000): Promise<NonNullable<T>> {
    for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await sleep(25)) {
      const result = await probe();
      if (result) return result;
    }
    const warnings = camus.log
      .filter((line) => !/"level":[123]0/.test(line))
      .slice(-5)
      .map((line) => line.slice(0, 700));
    const behind = `Not yet shown on GitHub: ${await store.catalog.unpublished()}`;
    throw new Error([`Not true in time: ${probe}`, behind, ...github.violations, ...warnings].join("\n"));
  }

  /** The repository's runs, oldest first, without features' tasks. */
  async function runs(repo: RepoHandle): Promise<Run[]> {
    const own = (await store.catalog.all()).filter(({ repoId, kind }) => repoId === repo.id && kind !== "feature_task");
    return Promise.all(own.reverse().map(async ({ id }) => (await store.journal.load(id))!));
  }

  /** Whether a job about the repository is waiting or under way. */
  async function hasJobs(repo: RepoHandle, runIds: string[]) {
    const keys = ["intake", "publish", "run", "gate"].map((queue) => `camus:queue:${queue}`);
    const snapshot = store.redis.multi();
    for (const key of keys)
      snapshot
        .lrange(`${key}:wait`, 0, -1)
        .lrange(`${key}:active`, 0, -1)
        .zrange(`${key}:prioritized`, "0", "-1")
        .zrange(`${key}:delayed`, "0", "-1");
    const lists = (await snapshot.exec())!.map(([, ids], index) =>
      (ids as string[]).map((id) => `${keys[Math.floor(index / 4)]}:${id}`),
    );
    const jobs = await Promise.all(lists.flat().map((job) => store.redis.hget(job, "data")));
    // A job that has just finished may have left another behind.
    return jobs.some(
      (data) => data === null || JSON.parse(data).repo?.id === repo.id || runIds.includes(JSON.parse(data).id),
    );
  }

  /** Waits until Camus has nothing more to do or to show in the repository, and returns its latest run. */
  async function idle(repo: RepoHandle, timeoutMs?: number): Promise<Run> {
    const isQuiet = async () => {
      await github.settled();
      const own = (await store.catalog.all()).filter(({ repoId }) => repoId === repo.id);
      const ids = own.map(({ id }) => id);
      if (own.some(({ status }) => isActive(status)) || (await hasJobs(repo, ids))) return null;
      const behind = await store.catalog.unpublished();
      return ids.some((id) => behind.includes(id)) ? null : JSON.stringify(own);
    };
    await until(async () => {
      const first = await isQuiet();
      return first !== null && first === (await isQuiet());
    }, timeoutMs);
    return (await runs(repo)).at(-1)!;
  }

  /** A repository with scripted models of its own. `mark` must be in whatever the models are to be asked about. */
  async function project(
    roles: Roles = {},
    files: Files = {},
    repoOptions: Parameters<typeof github.createRepo>[0] = {},
  ) {
    const mark = `Ref ${randomUUID().slice(0, 8)}.`;
    const all = Object.entries({ ...PROJECT, ...files }).filter(([, content]) => content !== null);
    const repo = await github.createRepo({ files: Object.fromEntries(all), ...repoOptions });
    return { repo, mark, script: models.script(mark, roles) };
  }

  return {
    dir,
    dataDir,
    env,
    github,
    models,
    store,
    get camus() {
      return camus;
    },
    until,
    runs,
    idle,
    project,

    /** A project with an open issue. Nothing has been commanded yet. */
    async issue(roles: Roles = {}, files: Files = {}, body = "Greet people politely.") {
      const made = await project(roles, files);
      return {
        ...made,
        issue: made.repo.openIssue({ title: "Improve the greeting", body: `${body}\n\n${made.mark}` }),
      };
    },

    /** A project with a maintainer's pull request of `change`. A draft, the default, is not gated. */
    async pull(change: Files, roles: Roles = {}, files: Files = {}, { draft = true } = {}) {
      const made = await project(roles, files);
      await made.repo.commit("topic", change);
      return {
        ...made,
        pull: await made.repo.openPull({ head: "topic", title: "Change the greeting", body: made.mark, draft }),
      };
    },

    cli: (...args: string[]) => runCamus(args, env, options.bin),

    async restart(signal: NodeJS.Signals) {
      await camus.stop(signal);
      camus = await serve();
    },

    async close() {
      await camus.stop();
      await Promise.all([close(), github.close(), models.close()]);
      // Overlays leave folders that even their owner may not enter.
      await execa("chmod", ["-R", "u+rwX", dir], { reject: false });
      await execa("rm", ["-rf", dir]);
    },
  };
}

/** A promise for a turn's `until`, and the way to let that turn go on. */
export function latch() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { opened, open };
}
