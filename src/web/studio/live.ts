// Server-sent events. They say only that a page is worth loading again, so one that is lost costs nothing.
import type { Context } from "hono";
import { streamSSE } from "hono/streaming";
import { needsRunner } from "../../loop/schedule.js";
import type { Store } from "../../store/store.js";

const TICK_MS = 500;
/** Clocks and an agent's activity move on without a change to the journal. */
const MAX_TICKS = { atWork: 4, atRest: 40 };
/** The list reads every run's summary, so a busy server refreshes it less often. */
const MIN_TICKS = { run: 1, list: 2 };

/** News of one run and its tasks, or with `""` of all runs. */
export function streamChanges(c: Context, store: Store, id: string): Response {
  c.header("x-accel-buffering", "no");
  return streamSSE(c, async (stream) => {
    let changed = false;
    const unwatch = await store.changes.watch("*", (other) => {
      changed ||= other.startsWith(id);
    });
    try {
      while (!stream.aborted) {
        changed = false;
        await stream.writeSSE({ data: "refresh", retry: 1_000 });
        const run = id === "" ? null : await store.journal.load(id);
        const least = run ? MIN_TICKS.run : MIN_TICKS.list;
        const most = run && needsRunner(run) ? MAX_TICKS.atWork : MAX_TICKS.atRest;
        for (let tick = 0; !stream.aborted && tick < (changed ? least : most); tick++) await stream.sleep(TICK_MS);
      }
    } finally {
      unwatch();
    }
  });
}
