import { randomUUID } from "node:crypto";
import type { Redis } from "ioredis";
import { keys } from "./keys.js";

/** A `result` is a verdict, a question or an answer. A `detail` supports one. `progress` can always wait. */
export type Urgency = "result" | "detail" | "progress";

// GitHub allows 80 writes a minute and 500 an hour. What is left over is for the parts of a signed commit.
const ALLOWANCE: Record<Urgency, { minute: number; hour: number }> = {
  result: { minute: 70, hour: 470 },
  detail: { minute: 50, hour: 380 },
  progress: { minute: 25, hour: 200 },
};

// Redis's own clock, so that machines need not agree on the time.
const TAKE = `
local writes, hold = unpack(KEYS)
local time = redis.call("TIME")
local now = time[1] * 1000 + math.floor(time[2] / 1000)
redis.call("ZREMRANGEBYSCORE", writes, 0, now - 3600000)
local function wait(allowed, window)
  local oldest = redis.call("ZRANGE", writes, -allowed, -allowed, "WITHSCORES")[2]
  return oldest and oldest + window - now or 0
end
-- A minute, and the time that a write may take to arrive: GitHub counts it only then.
local ms = math.max(redis.call("PTTL", hold), wait(ARGV[1], 65000), wait(ARGV[2], 3600000))
if ms > 0 then return ms end
redis.call("ZADD", writes, now, ARGV[3])
redis.call("PEXPIRE", writes, 3600000)
return 0`;

const HOLD = `if redis.call("PTTL", KEYS[1]) < tonumber(ARGV[1]) then redis.call("SET", KEYS[1], "", "PX", ARGV[1]) end`;

/** One installation's allowance of writes to GitHub, shared by every process. */
export class Pace {
  readonly #writes: string;
  readonly #hold: string;

  constructor(
    private readonly redis: Redis,
    installation: number,
  ) {
    this.#writes = keys.note(`writes:${installation}`);
    this.#hold = keys.note(`hold:${installation}`);
  }

  /** Takes one write from the allowance and returns 0, or returns the milliseconds until there is room. */
  async take(urgency: Urgency): Promise<number> {
    const { minute, hour } = ALLOWANCE[urgency];
    return Number(await this.redis.eval(TAKE, 2, this.#writes, this.#hold, minute, hour, randomUUID()));
  }

  /** GitHub has asked for silence. */
  async hold(ms: number): Promise<void> {
    await this.redis.eval(HOLD, 1, this.#hold, Math.ceil(ms));
  }

  /** The milliseconds of silence that are left. */
  async held(): Promise<number> {
    return Math.max(0, await this.redis.pttl(this.#hold));
  }
}
