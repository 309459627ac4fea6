import type { Summary } from "../../../schemas/summary.js";
import type { Run } from "../../loop/run.js";
import { taskRuns } from "../../report/board.js";
import { RAW_REVIEW } from "../../store/files.js";
import type { Store } from "../../store/store.js";
import { type Span, spansOf } from "./spans.js";

/** All that a run's page shows. */
export interface Dossier {
  run: Run;
  spans: Span[];
  /** What an agent is doing, by the id of the run or of one of its tasks. */
  activity: Map<string, string | null>;
  tasks: Summary[];
  /** Each is `ROUND:PART:HASH`. */
  rawReviews: string[];
  successor: string | null;
}

export async function loadDossier(store: Store, run: Run): Promise<Dossier> {
  const activityOf = async (id: string): Promise<[string, string | null]> => [id, await store.activity.get(id)];
  const [entries, activity, tasks, files, successor] = await Promise.all([
    store.journal.entries(run.id),
    Promise.all([run.id, ...taskRuns(run)].map(activityOf)),
    store.catalog.some(taskRuns(run)),
    store.files.names(run.id, RAW_REVIEW),
    successorOf(store, run),
  ]);
  return {
    run,
    spans: spansOf(run, entries.slice(0, run.version), Date.now()),
    activity: new Map(activity),
    tasks,
    rawReviews: files.map((name) => name.slice(RAW_REVIEW.length)),
    successor,
  };
}

/** The later run that holds the thread's findings now. A ruling on this run's copy of them would not last. */
export async function successorOf(store: Store, { id, repo, thread }: Run): Promise<string | null> {
  const ids = await store.journal.thread(repo.id, thread);
  const later = ids.includes(id) ? await store.catalog.some(ids.slice(ids.indexOf(id) + 1)) : [];
  return later.findLast(({ kind }) => kind !== "plan")?.id ?? null;
}
