// What the maker wrote before an outage or a budget stop has been paid for, so the next attempt starts from it.
import type { RunEvent } from "../../schemas/events.js";
import { isOver } from "../loop/run.js";
import type { Mirror } from "../workspace/mirror.js";
import { makeCommit, obtain } from "./commits.js";
import { record, type StepContext } from "./step.js";
import type { Workshop } from "./workshop.js";

/** Stored drafts are known by this message. */
const MESSAGE = "Unfinished work";
/** Each interruption puts a draft on top of the last. */
const MAX_STACKED = 10_000;

export async function keepDraft(context: StepContext, { mirror, checkout, filled, from }: Workshop): Promise<void> {
  const latest = await context.store.journal.load(context.run.id);
  if (!latest || isOver(latest.status)) return;
  const snapshot = await checkout.snapshot();
  if (snapshot.kind === "refused") return;
  const { tree } = await filled.restore(snapshot.tree);
  if (tree === (await mirror.treeOf(from))) return;
  const draft = await makeCommit(context, mirror, { tree, parents: [from], message: MESSAGE });
  await record(context, { type: "interrupted", draft: draft.sha });
}

/** The run's draft, if it began from the very files of `start`. Any other would undo what `start` has gained since. */
export async function draftOn(context: StepContext, mirror: Mirror, start: string): Promise<string | null> {
  const { draft } = context.run;
  if (draft === null || !(await obtain(context, mirror, draft))) return null;
  const [history, files] = await Promise.all([mirror.history(draft, MAX_STACKED), mirror.treeOf(start)]);
  const beneath = history.find(({ tree, subject }) => tree === files || subject !== MESSAGE);
  return beneath?.tree === files ? draft : null;
}

/** Makes the tip's draft again on the tip's replacement, unless the two conflict. */
export async function moveDraft(context: StepContext, mirror: Mirror, onto: string): Promise<RunEvent[]> {
  const { tip } = context.run;
  const draft = await draftOn(context, mirror, tip.sha);
  const merged = draft && (await mirror.merge(onto, draft, tip.sha));
  if (!merged || merged.conflicts.length > 0) return [];
  const moved = await makeCommit(context, mirror, { tree: merged.tree, parents: [onto], message: MESSAGE });
  return [{ type: "interrupted", draft: moved.sha }];
}
