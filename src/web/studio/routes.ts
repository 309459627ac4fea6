import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { HTTPException } from "hono/http-exception";
import type { IntakeParts } from "../../intake/desk.js";
import { currentRound, type Round, type Run } from "../../loop/run.js";
import { receiptOf } from "../../report/receipt.js";
import { loadDiff } from "../../store/diffs.js";
import { RAW_REVIEW } from "../../store/files.js";
import { loadRetro } from "../../store/retro.js";
import type { Store } from "../../store/store.js";
import { assetRoutes } from "./assets.js";
import { submitControl } from "./control.js";
import { loadDossier } from "./dossier.js";
import { readForm } from "./forms.js";
import { Filter, listing, reposOf } from "./listing.js";
import { streamChanges } from "./live.js";
import { submitStart } from "./start.js";
import { diffPage } from "./views/diff.js";
import { problemPage } from "./views/layout.js";
import { listPage } from "./views/list.js";
import { retroPage } from "./views/retro.js";
import { runPage } from "./views/run.js";
import { startPage } from "./views/start.js";

const smallForm = bodyLimit({
  maxSize: 1024 * 1024,
  onError: (c) => c.html(problemPage("That is too long", "A form holds as much text as a comment does."), 413),
});

/** Studio's pages. Whoever mounts them checks the token first, and mounts them last: they answer any path. */
export function studioRoutes(parts: IntakeParts): Hono {
  const { store, queues, log } = parts;
  let board: Promise<Hono> | undefined;
  return new Hono()
    .onError((err, c) => {
      if (err instanceof HTTPException) return c.html(problemPage("Nothing is here", err.message), err.status);
      log.error({ err, path: c.req.path }, "A Studio page failed");
      return c.html(problemPage("This page could not be shown", "The server's log has the cause."), 500);
    })
    .route("/assets", assetRoutes())
    .use(async (c, next) => {
      // A request to an absent Redis would wait for it to return.
      if (store.redis.status === "ready") return next();
      return c.html(problemPage("Redis is unreachable", "Runs go on once it is back. camus doctor says more."), 503);
    })
    .get("/", async (c) => {
      const filter = Filter.parse(c.req.query());
      return c.html(listPage(listing(await store.catalog.all(), filter), filter));
    })
    .get("/events", (c) => streamChanges(c, store, c.req.query("run") ?? ""))
    .route("/runs/:id", runRoutes(parts))
    .get("/start", (c) => c.html(startPage({ link: c.req.query("link") })))
    .post("/start", smallForm, async (c) => {
      const form = await readForm(c.req.raw);
      const run = await submitStart(parts, form);
      return typeof run === "string" ? c.html(startPage(form, run), 422) : c.redirect(`/runs/${run.id}`, 303);
    })
    .get("/retro", async (c) => {
      const repo = c.req.query("repo") || undefined;
      const [retro, all] = await Promise.all([loadRetro(store, { repo }), store.catalog.all()]);
      return c.html(retroPage(retro, reposOf(all), repo ?? ""));
    })
    .all("/queues/*", async (c) => {
      board ??= import("./queue-board.js").then(({ queueBoard }) => queueBoard(queues));
      return (await board).fetch(c.req.raw);
    })
    .get("*", () => missing("Studio has no such page."));
}

function runRoutes(parts: IntakeParts): Hono {
  const { store } = parts;
  return new Hono()
    .get("/", async (c) => c.html(runPage(await loadDossier(store, await runAt(c, store)))))
    .post("/", smallForm, async (c) => {
      const [run, form] = await Promise.all([runAt(c, store), readForm(c.req.raw)]);
      const why = await submitControl(parts, run, form);
      if (why === null) return c.redirect(`/runs/${run.id}`, 303);
      return c.html(runPage(await loadDossier(store, run), { why, typed: form.text }), 409);
    })
    .get("/diff", async (c) => {
      const run = await runAt(c, store);
      const asked = c.req.query("round");
      const round = asked ? roundOf(run, asked) : currentRound(run);
      return c.html(diffPage(run, round, round && (await loadDiff(store.files, run.id, round.commit.sha))));
    })
    .get("/journal.json", async (c) => json(c, await store.journal.entries((await runAt(c, store)).id)))
    .get("/rounds/:round/receipt.json", async (c) => {
      const run = await runAt(c, store);
      return json(c, receiptOf(run, roundOf(run, c.req.param("round"))));
    })
    .get("/reviews/:name", (c) => file(c, store, RAW_REVIEW + c.req.param("name")))
    .get("/camus.patch", (c) => file(c, store, "patch"));
}

async function runAt(c: Context, store: Store): Promise<Run> {
  const run = await store.journal.load(c.req.param("id") ?? "");
  return run ?? missing("There is no such run. Old runs are cleared away after a time.");
}

function roundOf(run: Run, number: string): Round {
  return run.rounds.find((round) => String(round.number) === number) ?? missing("The run has no such round.");
}

function json(c: Context, value: unknown): Response {
  return c.body(`${JSON.stringify(value, null, 2)}\n`, 200, { "content-type": "application/json; charset=utf-8" });
}

async function file(c: Context, store: Store, name: string): Promise<Response> {
  const content = (await store.files.get(c.req.param("id") ?? "", name)) ?? missing("The run has no such file.");
  return c.body(new Uint8Array(content), 200, { "content-type": "text/plain; charset=utf-8" });
}

function missing(message: string): never {
  throw new HTTPException(404, { message });
}
