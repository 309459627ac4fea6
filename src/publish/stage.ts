import type { Run } from "../loop/run.js";
import { type Records, runRecords } from "../store/shown.js";
import type { Line } from "./line.js";

/** What each part of publishing a run works from. */
export interface Stage {
  line: Line;
  run: Run;
  records: Records;
  /** The ids of the thread's other runs, oldest first. */
  earlier: string[];
  later: string[];
}

export async function stageOf(line: Line, run: Run): Promise<Stage> {
  const ids = await line.store.journal.thread(run.repo.id, run.thread);
  const place = ids.indexOf(run.id);
  const [earlier, later] = place === -1 ? [[], []] : [ids.slice(0, place), ids.slice(place + 1)];
  return { line, run, records: line.guard(runRecords(line.store, run.id)), earlier, later };
}

/** Those of the runs that work on the same pull request. */
export async function onSamePull({ line, run }: Stage, ids: string[], withGates: boolean): Promise<Run[]> {
  const summaries = await line.store.catalog.some(ids);
  const same = summaries.filter(({ pull, kind }) => pull === run.pull && (withGates || kind !== "gate"));
  return line.store.journal.loadAll(same);
}
