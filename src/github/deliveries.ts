// The App's own list of webhook deliveries. GitHub never retries one by itself.
import type { Octokit } from "./app.js";
import { isRefusal } from "./errors.js";

export interface Missed {
  /** Of its latest attempt, as is `at`. */
  id: string;
  guid: string;
  at: number;
}

/** The deliveries since a time that have never succeeded, oldest first, and when any was last tried and last stored. */
export async function missedSince(
  app: Octokit,
  since: number,
  hasArrived: (guid: string) => Promise<boolean> | boolean = () => true,
): Promise<{ missed: Missed[]; lastTried: number; lastStored: number }> {
  const rows = await app.paginate(app.rest.apps.listWebhookDeliveries, { per_page: 100 }, ({ data }, done) => {
    const recent = data.filter(({ delivered_at }) => Date.parse(delivered_at) >= since);
    if (recent.length < data.length) done();
    return recent;
  });
  const attempts = rows.map(({ id, guid, delivered_at }) => ({ id: String(id), guid, at: Date.parse(delivered_at) }));
  // 202 means that the answer came before the event was stored.
  const wasStored = await Promise.all(rows.map(({ status_code, guid }) => status_code === 200 && hasArrived(guid)));
  const stored = attempts.filter((_, index) => wasStored[index]);
  const missed = new Map(attempts.toReversed().map((attempt) => [attempt.guid, attempt]));
  for (const { guid } of stored) missed.delete(guid);
  return { missed: [...missed.values()], lastTried: attempts[0]?.at ?? 0, lastStored: stored[0]?.at ?? 0 };
}

export async function redeliver(app: Octokit, { id }: Missed): Promise<void> {
  // Ids are too large for a number.
  await app.request(`POST /app/hook/deliveries/${id}/attempts`).catch((error: unknown) => {
    if (!isRefusal(error)) throw error;
  });
}
