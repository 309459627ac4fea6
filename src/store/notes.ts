import type { Redis } from "ioredis";
import { keys } from "./keys.js";

/** Small named values that expire: caches, counters, and marks of what was already done. */
export class Notes {
  constructor(private readonly redis: Redis) {}

  get(name: string): Promise<string | null> {
    return this.redis.get(keys.note(name));
  }

  async set(name: string, value: string, keepMs: number): Promise<void> {
    await this.redis.set(keys.note(name), value, "PX", Math.ceil(keepMs));
  }

  /** Sets the value unless there is one, and returns the value that stands. */
  async setOnce(name: string, value: string, keepMs: number): Promise<string> {
    const isNew = await this.redis.set(keys.note(name), value, "PX", Math.ceil(keepMs), "NX");
    return isNew ? value : ((await this.get(name)) ?? value);
  }

  /** Adds to a counter and returns its total. */
  async add(name: string, amount: number, keepMs: number): Promise<number> {
    const key = keys.note(name);
    const [total] = await Promise.all([this.redis.incrby(key, amount), this.redis.pexpire(key, keepMs)]);
    return total;
  }

  async delete(name: string): Promise<void> {
    await this.redis.del(keys.note(name));
  }
}
