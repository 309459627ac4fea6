import type { Run } from "../../src/loop/run.js";
import { openStore } from "../../src/store/open.js";
import type { Store } from "../../src/store/store.js";
import { readSettings } from "../settings.js";

export async function withStore(use: (store: Store) => Promise<void>): Promise<void> {
  const { store, close } = await openStore(readSettings(process.env));
  try {
    await use(store);
  } finally {
    await close();
  }
}

/** By its id, the start of its id, or `owner/name#number` for the latest run of an issue or pull request. */
export async function findRun(store: Store, given: string): Promise<Run> {
  const name = given.trim().toLowerCase();
  const exact = await store.journal.load(name);
  if (exact) return exact;
  const runs = await store.catalog.listed();
  const atPlace = runs.find(({ repo, number, pull }) =>
    [number, pull].some((one) => `${repo}#${one}`.toLowerCase() === name),
  );
  const [match, ...others] = atPlace ? [atPlace] : runs.filter(({ id }) => name !== "" && id.startsWith(name));
  if (others.length > 0) throw new Error(`${others.length + 1} runs begin with ${name}. Give more of the id.`);
  const run = match && (await store.journal.load(match.id));
  if (!run) throw new Error(`There is no run ${given}. \`camus status\` lists them.`);
  return run;
}
