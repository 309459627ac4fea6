import type { Redis } from "ioredis";
import type { Request } from "../../schemas/request.js";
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

  /** The runs that are shown by themselves, newest first: a feature's tasks are shown inside it. */
  async listed(): Promise<Summary[]> {
    return (await this.all()).filter(({ kind }) => kind !== "feature_task");
  }

  async some(ids: string[]): Promise<Summary[]> {
    const lines = ids.length > 0 ? await this.redis.hmget(keys.summaries, ...ids) : [];
    return lines.flatMap((line) => (line === null ? [] : [parse(line)]));
  }

  /** Ids of the runs that a runner owes work. */
  unfinished(): Promise<string[]> {
    return this.redis.smembers(keys.unfinished);
  }

  /** How many others of them are in the same repository and queue. */
  async rivalsOf({ id, kind, repoId }: Pick<Summary, "id" | "kind" | "repoId">): Promise<number> {
    const lane = keys.lane(repoId, kind);
    const [all, itself] = await Promise.all([this.redis.scard(lane), this.redis.sismember(lane, id)]);
    return Math.max(0, all - itself);
  }

  /** Ids of the runs that have changed since GitHub last showed them. */
  unpublished(): Promise<string[]> {
    return this.redis.hkeys(keys.unpublished);
  }

  async markPublished(id: string, version: number): Promise<void> {
    await this.redis.eval(MARK_PUBLISHED, 1, keys.unpublished, id, version);
  }

  /** The memory that a run takes in Redis, its packs included. */
  async bytesOf(id: string): Promise<number> {
    const sizes = [keys.journal(id), keys.files(id)].map((key) => this.redis.memory("USAGE", key, "SAMPLES", 0));
    return (await Promise.all(sizes)).reduce<number>((sum, bytes) => sum + Number(bytes), 0);
  }

  /** Deletes a run and everything stored with it. */
  async remove(id: string): Promise<void> {
    const first = await this.redis.lindex(keys.journal(id), 0);
    const request: Request | undefined = JSON.parse(first ?? "{}").event?.request;
    const removal = this.redis
      .multi()
      .unlink(keys.journal(id), keys.epochs(id), keys.files(id))
      .hdel(keys.summaries, id)
      .hdel(keys.unpublished, id)
      .srem(keys.unfinished, id);
    if (request) {
      const { repo, thread, kind } = request;
      removal.lrem(keys.thread(repo.id, thread), 0, id).srem(keys.lane(repo.id, kind), id);
    }
    await removal.exec();
  }
}

function parse(line: string): Summary {
  return JSON.parse(line);
}
