import type { Notes } from "./notes.js";

const KEEP_MS = 10 * 60_000;

/** The latest thing that a run's agent began to do. It changes too often to be an event. */
export class Activity {
  constructor(private readonly notes: Notes) {}

  get(run: string): Promise<string | null> {
    return this.notes.get(`activity:${run}`);
  }

  set(run: string, line: string): Promise<void> {
    return this.notes.set(`activity:${run}`, line, KEEP_MS);
  }

  clear(run: string): Promise<void> {
    return this.notes.delete(`activity:${run}`);
  }
}
