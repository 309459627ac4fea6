import type { Redis } from "ioredis";
import type { Outage } from "../../schemas/events.js";
import type { Vendor } from "../../schemas/usage.js";
import type { Trouble } from "../../schemas/verify.js";
import { HOUR_MS } from "../basics/time.js";
import { keys } from "./keys.js";

/** Faults that no run's own content can cause. */
const VENDOR_FAULTS = new Set(["auth", "credit", "rate_limit", "server", "stream"]);
const RUNS_TO_TRIP = 3;
const PAUSE_MS = { first: 5_000, longest: 5 * 60_000 };
/** After this long, failures count against each run again, so that none waits for ever. */
const PATIENCE_MS = 6 * HOUR_MS;
const FORGET_MS = 15 * 60_000;

/** Once three runs have failed with no success between them, the vendor is down, and work pauses. */
export class VendorHealth {
  readonly #failures: string;
  readonly #pause: string;

  constructor(
    private readonly redis: Redis,
    vendor: Vendor,
  ) {
    this.#failures = keys.note(`vendor:${vendor}:failures`);
    this.#pause = keys.note(`vendor:${vendor}:pause`);
  }

  /** The outage to wait out, if there is one. */
  async current(): Promise<Outage | null> {
    const [stored, waitMs] = await Promise.all([this.redis.get(this.#pause), this.redis.pttl(this.#pause)]);
    return stored && waitMs > 0 ? { ...JSON.parse(stored), waitMs, excused: true } : null;
  }

  async failed(run: string, failure: Trouble & { fault: string; retryAfterMs: number | null }): Promise<Outage> {
    const { cause, remedy, retryAfterMs } = failure;
    const own = { cause, remedy, waitMs: retryAfterMs && Math.min(retryAfterMs, FORGET_MS), excused: false };
    if (!VENDOR_FAULTS.has(failure.fault)) return own;

    await this.redis.multi().hsetnx(this.#failures, run, Date.now()).pexpire(this.#failures, FORGET_MS).exec();
    const firstFailures = (await this.redis.hvals(this.#failures)).map(Number);
    const downMs = Date.now() - Math.min(...firstFailures);
    if (firstFailures.length < RUNS_TO_TRIP || downMs > PATIENCE_MS) return own;

    const waitMs = own.waitMs || Math.min(Math.max(Math.round(downMs / 2), PAUSE_MS.first), PAUSE_MS.longest);
    await this.redis.set(this.#pause, JSON.stringify({ cause, remedy }), "PX", waitMs);
    return { cause, remedy, waitMs, excused: true };
  }

  async worked(): Promise<void> {
    await this.redis.del(this.#failures, this.#pause);
  }
}
