import type { RunEvent } from "../../schemas/events.js";
import { surroundings } from "../briefing/maker.js";
import { fileList } from "../briefing/sections.js";
import { paragraphs } from "../briefing/tags.js";
import { fetchTips, makeCommit, openMirror, pointAt } from "./commits.js";
import { joinTask } from "./join-task.js";
import { answering, messageFor } from "./make.js";
import type { StepContext } from "./step.js";
import { askMakerToWrite } from "./workshop.js";

/** Merges in what the change is built on, once that has moved: a feature's base branch, or a task's feature. */
export async function sync(context: StepContext): Promise<RunEvent[]> {
  const { run } = context;
  const mirror = await openMirror(context, ...(run.conflictsWith ? [run.conflictsWith] : []));
  const baseRef = `refs/heads/${run.baseBranch}`;
  const onto = run.conflictsWith ?? (await fetchTips(context, mirror, [baseRef]))[baseRef];
  if (!onto || (!run.conflictsWith && (await mirror.isAncestor(onto, run.tip.sha)))) {
    return [{ type: "synced", base: run.base, commit: null }];
  }

  const merged = run.conflictsWith
    ? await joinTask(mirror, run, onto)
    : { ...(await mirror.merge(run.tip.sha, onto)), isRebased: false };
  const parents = merged.isRebased ? [onto] : [run.tip.sha, onto];
  let { tree } = merged;
  let summary = "";
  if (merged.conflicts.length > 0) {
    const marked = await makeCommit(context, mirror, { tree, parents, message: "A merge with conflicts" });
    const details = paragraphs(
      `This change is ${run.tip.sha}, and the other work is ${onto}.`,
      fileList(merged.conflicts, "in conflict"),
      surroundings(run),
    );
    const resolved = await askMakerToWrite(context, marked.sha, answering("conflict", details, []));
    tree = resolved.tree;
    summary = resolved.reply.summary;
  }
  const title = `Merge ${run.conflictsWith ? run.branch : run.baseBranch}`;
  const message = await messageFor(context, { kind: "sync", title, summary });
  const commit = await makeCommit(context, mirror, { tree, parents, message });
  return [{ type: "synced", base: await pointAt(mirror, onto), commit }];
}
