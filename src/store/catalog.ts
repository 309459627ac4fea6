import type { Redis } from "ioredis";
import type { Summary } from "../../schemas/summary.js";
import { keys } from "./keys.js";

const MARK_PUBLISHED = `
if tonumber(redis.call("HGET", KEYS[1], ARGV[1]) or "0") <= tonumber(ARGV[2]) then redis.call("HDEL", KEYS[1], ARGV[1]) end`;

/** The indexes that every append keeps up to date. Reading them folds no journal. */
export class Catalog {
  constructor(private readonly redis: Redis) {}

  /** Every run, features' tasks included, newest first. */
  async all(): Promise<Summary[]> {
    return (await this.redis.hvals(keys.summaries)).map(parse).sort((a, b) => b.startedAt - a.startedAt);
  }

  async some(ids: string[]): Promise<Summary[]> {
    const lines = ids.length > 0 ? await this.redis.hmget(keys.summaries, ...ids) : [];
    return lines.flatMap((line) => (line === null ? [] : [parse(line)]));
  }

  /** Ids of the runs that a runner owes work. */
  unfinished(): Promise<string[]> {
    return this.redis.smembers(keys.unfinished);
  }

  /** Ids of the runs that have changed since GitHub last showed them. */
  unpublished(): Promise<string[]> {
    return this.redis.hkeys(keys.unpublished);
  }

  async markPublished(id: string, version: number): Promise<void> {
    await this.redis.eval(MARK_PUBLISHED, 1, keys.unpublished, id, version);
  }

  /** Deletes a run and everything stored with it. */
  async remove(id: string): Promise<void> {
    await this.redis
      .multi()
      .unlink(keys.journal(id), keys.epochs(id), keys.files(id))
      .hdel(keys.summaries, id)
      .hdel(keys.unpublished, id)
      .srem(keys.unfinished, id)
      .exec();
  }
}

function parse(line: string): Summary {
  return JSON.parse(line);
}
