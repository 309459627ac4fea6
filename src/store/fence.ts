import { DAY_MS } from "../basics/time.js";
import type { Store } from "./store.js";

/** Throws once someone else has taken over. Whatever is written must follow it at once. */
export type Fence = () => Promise<void>;

/** Well under the time that a takeover needs. */
const FRESH_MS = 1_000;
const TURN_KEEP_MS = DAY_MS;

/** An answer that was slow to come is asked for again: the process may have been frozen while it was on its way. */
export async function freshly<T>(ask: () => Promise<T>): Promise<T> {
  const askedAt = performance.now();
  const answer = await ask();
  return performance.now() - askedAt < FRESH_MS ? answer : ask();
}

/** For work that belongs to no run, and so has no lease. */
export async function takeTurn({ notes }: Store, name: string): Promise<Fence> {
  const turn = await notes.add(`fence/${name}`, 1, TURN_KEEP_MS);
  return async () => {
    if (Number(await freshly(() => notes.get(`fence/${name}`))) !== turn) throw new Error(`${name} was taken over`);
  };
}
