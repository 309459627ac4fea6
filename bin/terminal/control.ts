import { randomUUID } from "node:crypto";
import { pino } from "pino";
import type { Control } from "../../schemas/command.js";
import { GitHubApp } from "../../src/github/app.js";
import { applyControl } from "../../src/intake/control.js";
import { Desk } from "../../src/intake/desk.js";
import type { Run } from "../../src/loop/run.js";
import { Queues } from "../../src/store/queues.js";
import type { Store } from "../../src/store/store.js";
import { appCredentials, readSettings } from "../settings.js";

/** Goes the same way as a comment, and is recorded. Throws with the reason if it does not apply. */
export async function control(store: Store, run: Run, given: Control, task: string | null = null): Promise<void> {
  const queues = new Queues(store.redis, store.catalog);
  const parts = {
    store,
    queues,
    log: pino({ level: "silent" }),
    // Steering and pausing never ask GitHub, so they need no App settings.
    get github(): GitHubApp {
      return new GitHubApp(appCredentials(readSettings(process.env)));
    },
  };
  try {
    const desk = new Desk(parts, run.repo, `terminal-${randomUUID()}`);
    const outcome = await applyControl(desk, run, { control: given, task, by: "the terminal", via: "terminal" });
    if (outcome.kind === "refused") throw new Error(outcome.why);
  } finally {
    await queues.close();
  }
}
