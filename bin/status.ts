import { openStore } from "../src/store/open.js";
import { readSettings } from "./settings.js";

export async function status(id: string | undefined, { json }: { json?: boolean }): Promise<void> {
  const { store, close } = await openStore(readSettings(process.env));
  try {
    const run = id === undefined ? null : await store.journal.load(id);
    if (id !== undefined && !run) throw new Error(`There is no run ${id}.`);
    const runs = run ? [] : (await store.catalog.all()).filter(({ kind }) => kind !== "feature_task");
    const rows = runs.map(({ id, kind, repo, number, status, reason, rounds }) => ({
      id,
      kind,
      repo,
      number,
      status,
      reason,
      rounds,
    }));
    if (json || run) console.log(JSON.stringify(run ?? rows, null, 2));
    else console.table(rows);
  } finally {
    await close();
  }
}
