// How long, and how much, Camus remembers.
import type { Summary } from "../schemas/summary.js";
import { groupBy } from "../src/basics/group-by.js";
import { DAY_MS } from "../src/basics/time.js";
import { featureIdOf } from "../src/feature/task-run.js";
import { cancel } from "../src/intake/amend.js";
import type { IntakeParts } from "../src/intake/desk.js";
import { isOver } from "../src/loop/run.js";

const RETENTION_MS = 90 * DAY_MS;
const CEILING_BYTES = 2 * 1024 ** 3;

/**
 * A run that has waited for 90 days is cancelled, and one that ended so long ago is deleted.
 * So are the oldest that have ended, while all together pass the ceiling.
 */
export async function forgetOldRuns(
  parts: Pick<IntakeParts, "store" | "queues">,
  ceilingBytes = CEILING_BYTES,
): Promise<void> {
  const { catalog } = parts.store;
  const [runs, ...owed] = await Promise.all([catalog.all(), catalog.unfinished(), catalog.unpublished()]);
  const busy = new Set(owed.flat());
  const sizes = new Map<string, number>();
  for (const { id } of runs) sizes.set(id, await catalog.bytesOf(id));
  let total = [...sizes.values()].reduce((sum, bytes) => sum + bytes, 0);

  for (const family of familiesOf(runs)) {
    const isOld = lastChange(family) < Date.now() - RETENTION_MS;
    const open = family.filter(({ status }) => !isOver(status));
    if (isOld) for (const { id } of open) await cancel(parts, id, "Nobody answered for 90 days.");
    const makesRoom = total > ceilingBytes && !family.some(({ id }) => busy.has(id));
    if (open.length > 0 || !(isOld || makesRoom)) continue;
    for (const { id } of family) {
      await catalog.remove(id);
      total -= sizes.get(id) ?? 0;
    }
  }
}

/** Each run with its tasks. The longest unchanged come first. */
function familiesOf(runs: Summary[]): Summary[][] {
  const families = groupBy(runs, ({ id }) => featureIdOf(id));
  return [...families.values()].sort((a, b) => lastChange(a) - lastChange(b));
}

function lastChange(family: Summary[]): number {
  return Math.max(...family.map(({ updatedAt }) => updatedAt));
}
