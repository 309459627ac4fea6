// Signed commands, sent as fast as they are answered.
import assert from "node:assert/strict";
import { createHmac, randomUUID } from "node:crypto";
import { Pool } from "undici";
import { Queues } from "../src/store/queues.js";
import { WEBHOOK_PATH } from "../src/web/server.js";
import type { Stage } from "../test/support/stage.js";
import { count, percentile, timed } from "./figures.js";

const CONNECTIONS = 32;
const DELIVERIES = 2_000;

export const perSecond = (value: number) => count(value, "a second");

/** Returns a function that floods a server with new copies of a real delivery. Camus stores them, and acts on none. */
export async function flooder(stage: Stage) {
  const { issue } = await stage.issue();
  await new Queues(stage.store.redis, stage.store.catalog).intake.pause();
  issue.comment("/camus");
  await stage.github.settled();
  const { payload } = stage.github.deliveries.findLast(({ event }) => event === "issue_comment")!;
  let commentId = 1e9;

  function delivery() {
    const body = JSON.stringify({ ...payload, comment: { ...payload.comment, id: commentId++ } });
    const headers = {
      "content-type": "application/json",
      "x-github-event": "issue_comment",
      "x-github-delivery": randomUUID(),
      "x-hub-signature-256": `sha256=${createHmac("sha256", stage.github.app.secret).update(body).digest("hex")}`,
    };
    return { method: "POST" as const, path: WEBHOOK_PATH, headers, body };
  }

  return async (url: string) => {
    const pool = new Pool(url, { connections: CONNECTIONS });
    const unsent = Array.from({ length: DELIVERIES }, delivery).values();
    const waits: number[] = [];
    async function send(request: ReturnType<typeof delivery>) {
      const { statusCode, body } = await pool.request(request);
      await body.dump();
      assert.equal(statusCode, 200);
    }
    async function connection() {
      for (const request of unsent) waits.push(await timed(() => send(request)));
    }
    const total = await timed(() => Promise.all(Array.from({ length: CONNECTIONS }, connection)));
    await pool.close();
    return { rate: (1000 * DELIVERIES) / total, p99: percentile(waits, 99) };
  };
}
