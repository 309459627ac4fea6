// Asks GitHub again for the webhooks that Camus never stored.

import { DAY_MS, HOUR_MS } from "../src/basics/time.js";
import { missedSince, redeliver } from "../src/github/deliveries.js";
import type { IntakeParts } from "../src/intake/desk.js";
import type { RelayRecords } from "../src/web/relay.js";

const WINDOW_MS = 3 * DAY_MS;
/** A delivery can appear in the list some time after it was made. */
const LAG_MS = 2 * 60_000;
const MAX_TRIES = 50;
const GAP_MS = { first: 30_000, longest: 2 * HOUR_MS };

/** A way by which webhooks come. */
interface Route {
  name: string;
  openedAt: number;
  /** For where GitHub's word that a delivery succeeded is not enough. */
  hasArrived?(guid: string): Promise<boolean>;
}

/** A relay tells GitHub that all is well even when nobody listens, so Camus keeps its own list of what came. */
export function relayRecords(parts: IntakeParts): RelayRecords {
  const { notes } = parts.store;
  const hasArrived = async (guid: string): Promise<boolean> => (await notes.get(`relayed:${guid}`)) !== null;
  const route = { name: "relay", openedAt: Date.now(), hasArrived };
  return {
    arrived: (guid) => notes.set(`relayed:${guid}`, "1", WINDOW_MS),
    catchUp: () => recoverDeliveries(parts, route),
  };
}

export async function recoverDeliveries(
  { store: { notes }, github, log }: IntakeParts,
  { name, openedAt, hasArrived }: Route = { name: "deliveries", openedAt: Date.now() },
): Promise<void> {
  // Nothing from before the first start was ever meant for this Camus.
  const born = Number(await notes.setOnce(`${name}:born`, String(openedAt - 1_000), 3_650 * DAY_MS));
  const settledUpTo = Number(await notes.get(`${name}:seen`));
  const since = Math.max(born, settledUpTo - LAG_MS, Date.now() - WINDOW_MS);
  const { missed, lastTried, lastStored } = await missedSince(github.app, since, hasArrived);
  let settled = lastTried;
  for (const delivery of missed) {
    const counter = `redelivered:${delivery.guid}`;
    const tries = Number(await notes.get(counter));
    if (tries >= MAX_TRIES) continue;
    settled = Math.min(settled, delivery.at);
    // While nothing at all gets through, as when a tunnel is down, the tries are spread over the whole window.
    const gapMs = tries === 0 || lastStored > delivery.at ? 0 : Math.min(GAP_MS.first * 2 ** tries, GAP_MS.longest);
    if (gapMs > 0 && Date.now() < delivery.at + gapMs) continue;
    // Two sweeps can overlap.
    if ((await notes.add(`redelivering:${delivery.id}`, 1, GAP_MS.first)) > 1) continue;
    await notes.add(counter, 1, WINDOW_MS);
    log.info({ delivery: delivery.guid }, "Asking for a missed delivery");
    await redeliver(github.app, delivery);
  }
  if (settled > 0) await notes.set(`${name}:seen`, String(settled), WINDOW_MS);
}
