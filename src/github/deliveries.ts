// The App's own list of webhook deliveries. GitHub never retries one by itself.
import type { Octokit } from "./app.js";

export interface Missed {
  id: string;
  guid: string;
}

/** The deliveries since a time that have never succeeded, oldest first, and the time of the newest of all. */
export async function missedSince(app: Octokit, since: number): Promise<{ missed: Missed[]; newest: number }> {
  const rows = await app.paginate(app.rest.apps.listWebhookDeliveries, { per_page: 100 }, ({ data }, done) => {
    const recent = data.filter(({ delivered_at }) => Date.parse(delivered_at) >= since);
    if (recent.length < data.length) done();
    return recent;
  });
  // 202 means that the answer came before the event was stored.
  const stored = new Set(rows.filter(({ status_code }) => status_code === 200).map(({ guid }) => guid));
  const failed = rows.filter(({ guid }) => !stored.has(guid)).reverse();
  return {
    missed: [...new Map(failed.map(({ id, guid }) => [guid, { id: String(id), guid }])).values()],
    newest: rows.reduce((latest, { delivered_at }) => Math.max(latest, Date.parse(delivered_at)), 0),
  };
}

export async function redeliver(app: Octokit, { id }: Missed): Promise<void> {
  // Ids are too large for a number.
  await app.request(`POST /app/hook/deliveries/${id}/attempts`);
}
