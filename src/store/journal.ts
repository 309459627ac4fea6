import { randomBytes } from "node:crypto";
import type { Redis } from "ioredis";
import { LRUCache } from "lru-cache";
import { Entry, type RunEvent } from "../../schemas/events.js";
import type { Request } from "../../schemas/request.js";
import { apply, fold } from "../loop/fold.js";
import type { Run } from "../loop/run.js";
import { needsRunner } from "../loop/schedule.js";
import { summarise } from "../loop/summary.js";
import { freshly } from "./fence.js";
import { keys } from "./keys.js";

/** The right to write for a run. Taking it again ends the right of whoever held it. */
export interface Lease {
  run: string;
  name: "runner" | "publisher";
  epoch: number;
}

export class LeaseLost extends Error {
  constructor(lease: Lease) {
    super(`Another ${lease.name} has taken over run ${lease.run}`);
  }
}

/** In the place of the run to follow: this append leaves the thread's list of runs as it is. */
const NOT_IN_THREAD = "-";
/** In the place of an epoch: the writer holds no lease, so none is checked. */
const UNFENCED = "";

// One script, so that the journal, its indexes and the fence can never disagree.
const APPEND = `
local journal, epochs, summaries, unfinished, unpublished, thread, lane = unpack(KEYS)
local id, version, epoch, after, summary, owed, channel = unpack(ARGV, 1, 7)
-- A command whose answer was lost with the connection is sent again.
if redis.call("LINDEX", journal, version) == ARGV[8] then return "appended" end
if epoch ~= "${UNFENCED}" and redis.call("HGET", epochs, "runner") ~= epoch then return "fenced" end
if redis.call("LLEN", journal) ~= tonumber(version) then return "raced" end
if after ~= "${NOT_IN_THREAD}" then
  if (redis.call("LINDEX", thread, -1) or "") ~= after then return "raced" end
  redis.call("RPUSH", thread, id)
end
redis.call("HSET", unpublished, id, redis.call("RPUSH", journal, unpack(ARGV, 8)))
redis.call("HSET", summaries, id, summary)
for _, set in ipairs({ unfinished, lane }) do redis.call(owed == "1" and "SADD" or "SREM", set, id) end
redis.call("PUBLISH", channel, id)
return "appended"`;

/** Runs as append-only lists of events. */
export class Journal {
  readonly #folded = new LRUCache<string, Run>({ max: 200 });

  constructor(private readonly redis: Redis) {}

  /**
   * Starts a run as the next of its thread, provided that `after` is still the thread's last.
   * Null if another run got there first, or if this one exists. A feature's tasks stand outside the thread.
   */
  async start(request: Request, after: string | null): Promise<Run | null> {
    const place = request.kind === "feature_task" ? NOT_IN_THREAD : (after ?? "");
    return this.#write(null, [{ type: "started", request }], UNFENCED, place);
  }

  async load(id: string): Promise<Run | null> {
    const known = this.#folded.get(id) ?? null;
    // Reading the last known entry again tells a journal that has not grown from one that was deleted.
    const lines = await this.redis.lrange(keys.journal(id), known ? known.version - 1 : 0, -1);
    // Redis may also have come back from a crash without its newest entries.
    if (lines.length === 0) {
      this.#folded.delete(id);
      return known && this.load(id);
    }
    return this.#remember(fold(lines.slice(known ? 1 : 0).map(parseEntry), known));
  }

  /** In the same order, without those that are gone. */
  async loadAll(runs: { id: string }[]): Promise<Run[]> {
    return (await Promise.all(runs.map(({ id }) => this.load(id)))).filter((run) => run !== null);
  }

  async entries(id: string): Promise<Entry[]> {
    return (await this.redis.lrange(keys.journal(id), 0, -1)).map(parseEntry);
  }

  /** Appends what `decide` makes of the run's latest state, deciding again if it changed meanwhile. */
  async update(id: string, decide: (run: Run) => RunEvent[], lease?: Lease): Promise<Run> {
    for (;;) {
      const run = await this.load(id);
      if (!run) throw new Error(`There is no run ${id}`);
      const events = decide(run);
      if (events.length === 0) return run;
      const next = await this.#write(run, events, String(lease?.epoch ?? UNFENCED), NOT_IN_THREAD);
      if (next) return next;
      if (lease) await this.check(lease);
    }
  }

  async lease(run: string, name: Lease["name"]): Promise<Lease> {
    return { run, name, epoch: await this.redis.hincrby(keys.epochs(run), name, 1) };
  }

  /** Throws `LeaseLost` unless the lease is still the newest. */
  async check(lease: Lease): Promise<void> {
    const epoch = await freshly(() => this.redis.hget(keys.epochs(lease.run), lease.name));
    if (Number(epoch) !== lease.epoch) throw new LeaseLost(lease);
  }

  /** A thread's run ids, oldest first. */
  thread(repoId: number, number: number): Promise<string[]> {
    return this.redis.lrange(keys.thread(repoId, number), 0, -1);
  }

  async #write(run: Run | null, events: RunEvent[], epoch: string, after: string): Promise<Run | null> {
    const at = Date.now();
    // Another writer may append the same event in the same millisecond, and must not pass for this one sent again.
    const write = randomBytes(6).toString("base64url");
    const lines = events.map((event) => JSON.stringify({ at, write, event }));
    // Folding what was parsed back keeps out anything that a later reader could not open.
    const next = lines.map(parseEntry).reduce<Run | null>(apply, run);
    if (!next) return null;
    const { id, repo, thread } = next;
    const scriptKeys = [
      keys.journal(id),
      keys.epochs(id),
      keys.summaries,
      keys.unfinished,
      keys.unpublished,
      keys.thread(repo.id, thread),
      keys.lane(repo.id, next.kind),
    ];
    const summary = JSON.stringify(summarise(next));
    const args = [id, run?.version ?? 0, epoch, after, summary, Number(needsRunner(next)), keys.changes, ...lines];
    const outcome = await this.redis.eval(APPEND, scriptKeys.length, ...scriptKeys, ...args);
    return outcome === "appended" ? this.#remember(next) : null;
  }

  #remember(run: Run | null): Run | null {
    if (run && run.version >= (this.#folded.peek(run.id)?.version ?? 0)) this.#folded.set(run.id, run);
    return run;
  }
}

function parseEntry(line: string): Entry {
  return Entry.parse(JSON.parse(line));
}
