import type { Redis } from "ioredis";
import { keys } from "./keys.js";

/** The start of the name of each review as Codex wrote it. */
export const RAW_REVIEW = "raw-review:";

/** Bytes kept with a run for as long as its journal: packs, images, raw reviews, patches. */
export class Files {
  constructor(private readonly redis: Redis) {}

  async put(run: string, name: string, content: Buffer | string): Promise<void> {
    await this.redis.hset(keys.files(run), name, content);
  }

  async putAll(run: string, files: Map<string, Buffer>): Promise<void> {
    await Promise.all([...files].map(([name, content]) => this.put(run, name, content)));
  }

  get(run: string, name: string): Promise<Buffer | null> {
    return this.redis.hgetBuffer(keys.files(run), name);
  }

  async names(run: string, prefix: string): Promise<string[]> {
    return (await this.redis.hkeys(keys.files(run))).filter((name) => name.startsWith(prefix)).sort();
  }
}
