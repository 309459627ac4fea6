import type { Summary } from "../../../schemas/summary.js";
import type { Run } from "../../loop/run.js";
import { taskRuns } from "../../report/board.js";
import type { Store } from "../../store/store.js";
import { type Span, spansOf } from "./spans.js";

export const RAW_REVIEW = "raw-review:";

/** All that a run's page shows. */
export interface Dossier {
  run: Run;
  spans: Span[];
  /** What an agent last did. */
  activity: string | null;
  tasks: Summary[];
  /** Each is `ROUND:PART:HASH`. */
  rawReviews: string[];
}

export async function loadDossier(store: Store, run: Run): Promise<Dossier> {
  const [entries, activity, tasks, files] = await Promise.all([
    store.journal.entries(run.id),
    store.notes.get(`activity:${run.id}`),
    store.catalog.some(taskRuns(run)),
    store.files.names(run.id, RAW_REVIEW),
  ]);
  return {
    run,
    spans: spansOf(run, entries.slice(0, run.version), Date.now()),
    activity,
    tasks,
    rawReviews: files.map((name) => name.slice(RAW_REVIEW.length)),
  };
}
