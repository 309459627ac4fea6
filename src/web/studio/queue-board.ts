import { createBullBoard } from "@bull-board/api";
import { BullMQAdapter } from "@bull-board/api/bullMQAdapter";
import { HonoAdapter } from "@bull-board/hono";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import type { Queues } from "../../store/queues.js";

/** Its page asks another host for fonts. */
const REMOTE_FONTS = /<link href="https:[^>]*>/g;

/** It only reads: a queue may hold the only copy of a command, and what is done to it here would not be recorded. */
export function queueBoard(queues: Queues): Hono {
  const serverAdapter = new HonoAdapter(serveStatic).setBasePath("/queues");
  createBullBoard({
    serverAdapter,
    queues: queues.all.map((queue) => new BullMQAdapter(queue, { readOnlyMode: true })),
    options: { uiConfig: { boardTitle: "Camus queues", miscLinks: [{ text: "Back to Studio", url: "/" }] } },
  });
  return new Hono()
    .use(async (c, next) => {
      await next();
      if (!c.res.headers.get("content-type")?.startsWith("text/html")) return;
      c.res = new Response((await c.res.text()).replace(REMOTE_FONTS, ""), c.res);
    })
    .route("/queues", serverAdapter.registerPlugin());
}
