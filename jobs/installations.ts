// An App of the operator's own may have been installed before there was a Camus to be told.

import { DAY_MS } from "../src/basics/time.js";
import { repoOf, senderOf } from "../src/github/notices.js";
import type { IntakeParts } from "../src/intake/desk.js";

const DONE = "installations:adopted";

/** Once in a Camus's life, treats the repositories of earlier installations as just installed. */
export async function adoptInstallations({ store, queues, github }: IntakeParts, before: number): Promise<void> {
  if (await store.notes.get(DONE)) return;
  const { app } = github;
  for (const { id, created_at, suspended_at } of await app.paginate(app.rest.apps.listInstallations, {
    per_page: 100,
  })) {
    if (suspended_at || Date.parse(created_at) >= before) continue;
    const client = github.client({ installation: id });
    for (const found of await client.paginate(client.rest.apps.listReposAccessibleToInstallation, { per_page: 100 })) {
      const where = { source: `adopted-${found.id}`, repo: repoOf(found, id), sender: senderOf(null) };
      await queues.receive({ kind: "repository", change: "installed", ...where });
    }
  }
  await store.notes.set(DONE, "1", 3_650 * DAY_MS);
}
