// Where a run's time went.
import type { Entry, StepName } from "../../../schemas/events.js";
import { apply } from "../../loop/fold.js";
import type { Run } from "../../loop/run.js";
import { schedule } from "../../loop/schedule.js";

/** A longer time in which no step ran is named, and not drawn: a night's wait would flatten every step. */
const MAX_DRAWN_GAP_MS = 10_000;

export interface Span {
  step: StepName;
  startedAt: number;
  ms: number;
  underWay: boolean;
  /** Why the step could not run. */
  outage: string | null;
  /** Where it starts on an axis without the long gaps. */
  offset: number;
  /** The long gap just before it, or 0. */
  waitedMs: number;
}

/** Finished steps and those under way, in the order in which they began. */
export function spansOf(run: Run, entries: Entry[], now: number): Span[] {
  const finished = run.timeline.map(({ step, endedAt, ms, outage }) => {
    return { step, startedAt: endedAt - ms, ms, underWay: false, outage: outage?.cause ?? null };
  });
  const open = [...stepsUnderWay(entries, now)].map(([step, startedAt]) => {
    return { step, startedAt, ms: Math.max(0, now - startedAt), underWay: true, outage: null };
  });
  const steps = [...finished, ...open].sort((a, b) => a.startedAt - b.startedAt);
  let origin = run.startedAt;
  let busyUntil = origin;
  return steps.map((span) => {
    const gap = span.startedAt - busyUntil;
    const waitedMs = gap > MAX_DRAWN_GAP_MS ? gap : 0;
    origin += waitedMs;
    busyUntil = Math.max(busyUntil, span.startedAt + span.ms);
    return { ...span, waitedMs, offset: Math.max(0, span.startedAt - origin) };
  });
}

/** A journal records only the end of a step. Its beginning is found by asking the scheduler what the runner asked. */
function stepsUnderWay(entries: Entry[], now: number): Map<StepName, number> {
  const since = new Map<StepName, number>();
  let run: Run | null = null;
  for (const [index, entry] of entries.entries()) {
    run = apply(run, entry);
    if (entry.event.type === "stepped") since.delete(entry.event.step);
    if (entry.event.type === "claimed" || run.clockAt === null) since.clear();
    const next = entries[index + 1];
    // Events that were appended together were never seen apart.
    if (run.clockAt === null || next?.at === entry.at) continue;
    const { start, abort } = schedule(run, [...since.keys()], next?.at ?? now);
    for (const step of abort) since.delete(step);
    for (const step of start) since.set(step, Math.max(entry.at, run.outages[step]?.retryAt ?? 0));
  }
  return since;
}
