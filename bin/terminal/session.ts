import type { Run } from "../../src/loop/run.js";
import { openStore } from "../../src/store/open.js";
import type { Store } from "../../src/store/store.js";
import { readSettings, type Settings } from "../settings.js";
import { oneLine } from "./layout.js";
import { placeName } from "./names.js";

export async function withStore(use: (store: Store, settings: Settings) => Promise<void>): Promise<void> {
  const settings = readSettings(process.env);
  const { store, close } = await openStore(settings);
  try {
    await use(store, settings);
  } finally {
    await close();
  }
}

/** By its id, the start of its id, or the latest run of an issue or pull request: `owner/name#number`, or its link. */
export async function findRun(store: Store, given: string): Promise<Run> {
  const name = placeName(given.trim().toLowerCase());
  const exact = await store.journal.load(name);
  if (exact) return exact;
  const runs = await store.catalog.listed();
  const atPlace = runs.find(({ repo, number, pull }) =>
    [number, pull].some((one) => `${repo}#${one}`.toLowerCase() === name),
  );
  const [match, ...others] = atPlace ? [atPlace] : runs.filter(({ id }) => name !== "" && id.startsWith(name));
  if (others.length > 0) throw new Error(`${others.length + 1} runs begin with ${name}. Give more of the id.`);
  const run = match && (await store.journal.load(match.id));
  if (!run) throw new Error(`There is no run ${oneLine(given, 200)}. \`camus status\` lists them.`);
  return run;
}
