import type { Summary } from "../schemas/summary.js";
import { type Run, unusedGuidance } from "../src/loop/run.js";
import { summarise } from "../src/loop/summary.js";
import { receiptOf } from "../src/report/receipt.js";
import type { Store } from "../src/store/store.js";
import { listView, runView } from "./terminal/run-view.js";
import { findRun, withStore } from "./terminal/session.js";

const LISTED = 30;

export function status(name: string | undefined, { json }: { json?: boolean }): Promise<void> {
  return withStore(async (store, { redisUrl, dataDir }) => {
    if (name !== undefined) {
      const run = await findRun(store, name);
      return console.log(json ? JSON.stringify(await whole(store, run), null, 2) : await runView(store, run));
    }
    const runs = await store.catalog.listed();
    if (json) return console.log(JSON.stringify(runs.map(row), null, 2));
    // The likeliest cause of an empty list is another user's, or a mistyped, data folder.
    const none = `No runs yet in ${redisUrl ? "the Redis of REDIS_URL" : dataDir}. Comment /camus on an issue to start one.`;
    console.log(listView(runs.slice(0, LISTED)) || none);
    if (runs.length > LISTED) console.log(`\n${runs.length - LISTED} older runs are listed by --json.`);
  });
}

function row({ id, kind, repo, number, status, reason, rounds }: Summary): Partial<Summary> {
  return { id, kind, repo, number, status, reason, rounds };
}

async function whole(store: Store, run: Run): Promise<object> {
  const summary = summarise(run);
  const tasks = (run.tasks ?? []).map(async ({ task, status, run: id }) => {
    const own = id === null ? null : await store.journal.load(id);
    return { id: task.id, title: task.title, status, run: own && (await whole(store, own)) };
  });
  return {
    ...row(summary),
    title: summary.title,
    pull: run.pull,
    branch: run.branch,
    stop: run.stop,
    model: summary.model,
    tokens: run.usage,
    estimatedClaudeUsd: run.costUsd,
    findings: run.ledger,
    receipts: run.rounds.map((round) => receiptOf(run, round)),
    steps: run.timeline,
    controls: run.controls.map(({ control, by, via, at }) => ({ ...control, by, via, at })),
    pendingNotes: unusedGuidance(run).map(({ by, text }) => ({ by, text })),
    tasks: await Promise.all(tasks),
  };
}
