// Prometheus metrics. Runs, tokens and queues are read from Redis, so every web process reports the same.
import { Hono } from "hono";
import { collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import { Status } from "../../schemas/events.js";
import { Vendor } from "../../schemas/usage.js";
import type { IntakeParts } from "../intake/desk.js";
import { VendorHealth } from "../store/vendor-health.js";
import type { Handler } from "./server.js";

const TOKEN_TYPES = { input: "input", output: "output", cacheRead: "cache_read", cacheWrite: "cache_write" } as const;

export class Metrics {
  readonly #own = new Registry();
  readonly #webhooks = new Histogram({
    name: "camus_webhook_seconds",
    help: "How long this process took to answer webhooks, by HTTP status.",
    labelNames: ["status"],
    buckets: [0.005, 0.025, 0.1, 0.5, 3, 10],
    registers: [this.#own],
  });
  #scraped = false;

  constructor(private readonly parts: IntakeParts) {}

  timed(webhooks: Handler): Handler {
    return (request, response) => {
      const stop = this.#webhooks.startTimer();
      response.once("finish", () => stop({ status: response.statusCode }));
      return webhooks(request, response);
    };
  }

  routes(): Hono {
    return new Hono().get("/metrics", async (c) => {
      // Node's own figures need a timer, which a server that nobody scrapes can do without.
      if (!this.#scraped) collectDefaultMetrics({ register: this.#own });
      this.#scraped = true;
      const all = Registry.merge([await readShared(this.parts), this.#own]);
      return c.body(await all.metrics(), 200, { "content-type": all.contentType });
    });
  }
}

async function readShared({ store, queues }: IntakeParts): Promise<Registry> {
  const registry = new Registry();
  const gauge = (name: string, help: string, ...labelNames: string[]): Gauge =>
    new Gauge({ name: `camus_${name}`, help, labelNames, registers: [registry] });
  const isUp = store.redis.status === "ready";
  gauge("redis_up", "Whether this process is connected to Redis.").set(Number(isUp));
  if (!isUp) return registry;

  const all = await store.catalog.all();
  const summaries = all.filter(({ kind }) => kind !== "feature_task");
  const runs = gauge("runs", "Stored runs, by status.", "status");
  for (const status of Status.options) runs.set({ status }, summaries.filter((run) => run.status === status).length);
  const stops = gauge("stopped_runs", "Stored runs that stand at a stop rule, by reason.", "reason");
  for (const { reason } of summaries) if (reason) stops.inc({ reason });

  const tokens = gauge("tokens", "Tokens that stored runs have used.", "vendor", "type");
  const paused = gauge("vendor_paused", "Whether work is paused for an outage at a vendor.", "vendor");
  for (const vendor of Vendor.options) {
    paused.set({ vendor }, (await new VendorHealth(store.redis, vendor).current()) ? 1 : 0);
    for (const meter of Object.keys(TOKEN_TYPES) as (keyof typeof TOKEN_TYPES)[]) {
      const total = all.reduce((sum, { usage }) => sum + usage[vendor][meter], 0);
      tokens.set({ vendor, type: TOKEN_TYPES[meter] }, total);
    }
  }

  const jobs = gauge("queue_jobs", "Jobs in each queue, by state.", "queue", "state");
  const states = ["waiting", "prioritized", "active", "delayed", "failed"] as const;
  for (const queue of queues.all) {
    for (const [state, count] of Object.entries(await queue.getJobCounts(...states)))
      jobs.set({ queue: queue.name, state }, count);
  }
  gauge("unpublished_runs", "Runs that GitHub has yet to show as they are.").set(
    (await store.catalog.unpublished()).length,
  );
  return registry;
}
