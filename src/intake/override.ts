// `/camus override` where no run is waiting for it.
import type { Control } from "../../schemas/command.js";
import type { Comment } from "../../schemas/notice.js";
import type { Pull } from "../github/pulls.js";
import { branchHead, passedAt } from "../loop/branch-head.js";
import { isOver } from "../loop/run.js";
import { NO_ASKING } from "./brief.js";
import { type Desk, Refusal } from "./desk.js";
import { bindToHead, pullBrief } from "./pull-trigger.js";
import { onPull, startRun, type Thread } from "./thread.js";

/** An override needs no run, and no valid configuration. Returns false if a run that has not ended should take it. */
export async function overrideAfresh(
  desk: Desk,
  pull: Pull | null,
  thread: Thread,
  { control, by, comment }: { control: Extract<Control, { name: "override" }>; by: string; comment: Comment | null },
): Promise<boolean> {
  if (!pull) throw Refusal.because("An override passes one commit of a pull request.", "Write it there.");
  await bindToHead(desk, pull, comment, "nobody");
  const { work } = thread;
  const atHead = work !== null && branchHead(work) === pull.head && (work.tip?.sha ?? null) === work.published;
  if (work && !isOver(work.status) && (atHead || work.kind !== "gate")) {
    if (atHead && work.kind !== "plan_loop") return false;
    throw Refusal.because("A loop is still working on this pull request.", "Let it finish, or cancel it, first.");
  }
  if (work?.status === "done" && work.baseBranch === pull.baseBranch && passedAt(work, pull.head)) {
    throw Refusal.because("The review of this commit already passes.", "There is nothing to override.");
  }
  const config = await desk.configOrDefaults();
  const override = { commit: pull.head, by, reason: control.reason };
  const commission = { kind: "gate", number: pull.number, by, config, override, ...onPull(pull, thread) } as const;
  await startRun(desk, thread, commission, await pullBrief(desk, pull, thread, NO_ASKING));
  return true;
}
