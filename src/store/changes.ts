import { EventEmitter } from "node:events";
import type { Redis } from "ioredis";
import { keys } from "./keys.js";

/** Tells this process when any process appends to a journal. News can be lost, so a listener reads the journal. */
export class Changes {
  readonly #listeners = new EventEmitter().setMaxListeners(0);
  #subscriber: Redis | null = null;
  #subscribed: Promise<unknown> | null = null;

  constructor(private readonly redis: Redis) {}

  /** Calls `listener` for one run, or for all with `"*"`. Returns the way to stop. */
  async watch(run: string, listener: (id: string) => void): Promise<() => void> {
    this.#listeners.on(run, listener);
    this.#subscribed ??= this.#subscribe();
    await this.#subscribed;
    return () => this.#listeners.off(run, listener);
  }

  close(): void {
    this.#subscriber?.disconnect();
  }

  #subscribe(): Promise<unknown> {
    this.#subscriber = this.redis.duplicate().on("error", (error) => this.redis.emit("error", error));
    this.#subscriber.on("message", (_channel: string, id: string) => {
      this.#listeners.emit(id, id);
      this.#listeners.emit("*", id);
    });
    return this.#subscriber.subscribe(keys.changes);
  }
}
