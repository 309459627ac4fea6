import { type Retro, retroOf } from "../report/retro.js";
import type { Store } from "./store.js";

/** Enough to see a pattern, and a bound on the time that it takes. */
const LATEST_RUNS = 500;

/** Looks back on the latest runs: of one repository (`owner/name` or its id), or of all. */
export async function loadRetro(store: Store, { repo }: { repo?: string | number } = {}): Promise<Retro> {
  const wanted = (await store.catalog.all()).filter(
    (run) => repo === undefined || run.repoId === repo || run.repo.toLowerCase() === String(repo).toLowerCase(),
  );
  return retroOf(await store.journal.loadAll(wanted.slice(0, LATEST_RUNS)));
}
