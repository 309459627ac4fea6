import type { Installation } from "../state/model.js";
import { Refusal } from "../state/refusal.js";
import type { World } from "../state/world.js";

export const SECONDARY_LIMIT =
  "You have exceeded a secondary rate limit. Please wait a few minutes before you try again.";
export const PRIMARY_LIMIT = "API rate limit exceeded for installation.";
const MINUTE = 60_000;
const HOUR = 3_600_000;

/** Each installation's allowance. Edits count as content creation, the stricter reading. */
export class RateLimits {
  readonly #world: World;
  readonly #windows = new Map<string, number[]>();
  readonly #running = new Map<number, number>();

  constructor(world: World) {
    this.#world = world;
  }

  /** Admits a request or throws GitHub's refusal. Call `done` when it has been answered. */
  admit({ id }: Installation, route: string, write: boolean) {
    const { limits } = this.#world;
    const now = this.#world.now();
    const resource = route.endsWith("/graphql") ? "graphql" : "core";
    const used = this.#window(`${id} ${resource}`, HOUR);
    const headers = () => ({
      "x-ratelimit-limit": `${Math.min(limits.requestsPerHour, 1e9)}`,
      "x-ratelimit-used": `${used.length}`,
      "x-ratelimit-remaining": `${Math.min(limits.requestsPerHour, 1e9) - used.length}`,
      "x-ratelimit-reset": `${Math.ceil(((used[0] ?? now) + HOUR - this.#world.skewMs) / 1000)}`,
      "x-ratelimit-resource": resource,
    });
    if (used.length >= limits.requestsPerHour) throw new Refusal(403, PRIMARY_LIMIT).with(headers()).breach();

    const running = this.#running.get(id) ?? 0;
    const points = this.#window(`${id} points ${route}`, MINUTE);
    const writes = [this.#window(`${id} minute`, MINUTE), this.#window(`${id} hour`, HOUR)] as const;
    const exceeded = Object.entries({
      concurrent: running >= limits.concurrent,
      pointsPerMinute: points.length >= limits.pointsPerMinute * (resource === "graphql" ? 2000 / 900 : 1),
      writesPerMinute: write && writes[0].length >= limits.writesPerMinute,
      writesPerHour: write && writes[1].length >= limits.writesPerHour,
    }).find(([, over]) => over);
    if (exceeded) {
      const refusal = new Refusal(403, SECONDARY_LIMIT).with({ ...headers(), "retry-after": "60" });
      throw refusal.breach(`secondary rate limit exceeded: ${exceeded[0]}`);
    }

    used.push(now);
    points.push(...Array(write ? 5 : 1).fill(now));
    if (write) for (const window of writes) window.push(now);
    this.#running.set(id, running + 1);
    return {
      headers,
      refund: () => used.pop(),
      done: () => this.#running.set(id, this.#running.get(id)! - 1),
    };
  }

  #window(key: string, span: number) {
    const times = this.#windows.get(key) ?? [];
    this.#windows.set(key, times);
    while (times[0]! <= this.#world.now() - span) times.shift();
    return times;
  }
}
