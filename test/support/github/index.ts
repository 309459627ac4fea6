import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { UPDATE_HOOK } from "./git/smart-http.js";
import { loadSchema } from "./graphql/execute.js";
import { RepoHandle } from "./handles/repo.js";
import type { Fault } from "./http/faults.js";
import { listen } from "./http/server.js";
import type { DeliveryFilter } from "./http/webhooks.js";
import { markStale } from "./state/checks.js";
import { createRepo, type RepoOptions } from "./state/repos.js";
import { type Options, World } from "./state/world.js";

export type { Files } from "./git/write.js";
export type { IssueHandle } from "./handles/issue.js";
export type { PullHandle } from "./handles/pull.js";
export type { RepoHandle } from "./handles/repo.js";
export type { CheckRun } from "./state/model.js";
export type GitHub = Awaited<ReturnType<typeof startGitHub>>;

/** A strict GitHub on loopback: REST, GraphQL, git over HTTP and signed webhooks, for one App. */
export async function startGitHub(options: Options = {}) {
  const world = new World(await mkdtemp(join(tmpdir(), "github-")), options);
  const { app, webhooks, changes } = world;
  await writeFile(join(world.dir, "update"), UPDATE_HOOK, { mode: 0o755 });
  // Benchmarks should not pay for the schema in their first request.
  if (!world.validate) loadSchema();
  const server = await listen(world);

  /** Calls back after every request, delivery and change. Returns a function that stops it. */
  function onChange(listener: (repo?: string) => void) {
    changes.on("change", listener);
    return () => void changes.off("change", listener);
  }

  return {
    url: world.url,
    /** The App's login. */
    bot: world.bot,
    /** The App's live settings: permissions, events, webhook URL. */
    app,
    appEnv: { APP_ID: `${app.id}`, PRIVATE_KEY: app.pem, WEBHOOK_SECRET: app.secret, GITHUB_API_URL: world.url },
    /** Breaches of GitHub's rules. One that says `Simulator:` is the simulator's own fault. */
    violations: world.violations,
    requests: server.requests,
    deliveries: webhooks.deliveries,
    /** Every installation token issued so far, to search for in logs. */
    tokens: () => [...world.tokens.keys()],

    createRepo: async (repo: RepoOptions = {}) => new RepoHandle(await createRepo(world, repo)),

    setWebhookUrl(url: string) {
      app.webhookUrl = url;
    },
    /** Resolves once every delivery that is not held has been answered. */
    settled: () => webhooks.settled(),
    holdDeliveries: (filter: DeliveryFilter = {}) => webhooks.hold(filter),
    /** Lost deliveries are listed as failed, and can be redelivered. Returns a function that stops it. */
    dropDeliveries: (filter: DeliveryFilter = {}) => webhooks.drop(filter),
    duplicateDeliveries: (filter: DeliveryFilter = {}) => webhooks.duplicate(filter),
    redeliver: webhooks.redeliver.bind(webhooks),

    fault: (fault: Fault) => server.faults.add(fault),

    expireTokens(repo?: RepoHandle) {
      for (const token of world.tokens.values()) {
        if (!repo || token.installation === repo.installation) token.expiresAt = 0;
      }
    },

    /** Moves GitHub's clock on, which ages tokens, links, deliveries, rate limits and unfinished checks. */
    advance(ms: number) {
      world.skewMs += ms;
      world.repos.forEach(markStale);
    },

    onChange,
    /** Resolves with the probe's first truthy result. It is tried now and after each change. */
    async until<T>(probe: () => T | Promise<T>, timeoutMs = 60_000) {
      const deadline = AbortSignal.timeout(timeoutMs);
      let wake = () => {};
      const stop = onChange(() => wake());
      deadline.onabort = () => wake();
      try {
        while (!deadline.aborted) {
          const changed = new Promise<void>((resolve) => {
            wake = resolve;
          });
          const result = await probe();
          if (result) return result;
          await changed;
        }
        throw new Error([`Not true within ${timeoutMs} ms: ${probe}`, ...world.violations].join("\n"));
      } finally {
        stop();
      }
    },

    async close() {
      await Promise.all([server.close(), webhooks.close()]);
      await rm(world.dir, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
