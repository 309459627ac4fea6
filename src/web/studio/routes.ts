import { Hono } from "hono";
import type { IntakeParts } from "../../intake/desk.js";

/** Studio's pages. Whoever mounts them checks the token first. */
export function studioRoutes({ store }: IntakeParts): Hono {
  return new Hono().get("/runs/:id/journal.json", async (c) => c.json(await store.journal.entries(c.req.param("id"))));
}
