// A command or a label on an issue.
import type { Trigger } from "../../schemas/command.js";
import type { Comment, Subject } from "../../schemas/notice.js";
import { isFinished } from "../feature/fold.js";
import { ownList, progressOf } from "../feature/progress.js";
import { renumbering } from "../feature/task-run.js";
import { readIssue } from "../github/issues.js";
import { readPull } from "../github/pulls.js";
import { isOver, type Run } from "../loop/run.js";
import { branchFor } from "../loop/threads.js";
import { busyReply } from "../report/replies.js";
import { amend, cancelTask } from "./amend.js";
import { type Briefing, readBrief } from "./brief.js";
import { applyControl } from "./control.js";
import { type Desk, Refusal } from "./desk.js";
import { builtOn, featureTasks, planFileTasks } from "./feature-tasks.js";
import { type Commission, onPull, readThread, startRun, type Thread } from "./thread.js";

export interface Order {
  trigger: Trigger;
  by: string;
  comment: Comment | null;
}

export async function triggerOnIssue(desk: Desk, issue: Subject, { trigger, by, comment }: Order): Promise<Run> {
  const { verb, options, text, planFile } = trigger;
  if (verb === "fix" || verb === "review") {
    throw Refusal.because(
      `/camus ${verb} works on a pull request.`,
      "Write it there, or start a task here with /camus.",
    );
  }
  const [now, thread, config, briefing] = await Promise.all([
    // The event that closed it may have overtaken this one.
    readIssue(desk.client, desk.repo, issue.number),
    readThread(desk, issue.number),
    desk.configFor(options),
    readBrief(desk, issue, { text, comment }),
  ]);
  if (!issue.open || !now?.open) throw Refusal.because("This issue is closed.", "Reopen it, then ask again.");
  const { current, work } = thread;
  if (verb === "feat" && current?.kind === "feature" && !isOver(current.status)) {
    return replaceTasks(desk, current, issue, { trigger, by, comment }, briefing);
  }
  refuseIfBusy(thread);

  const common = { number: issue.number, by, config, options };
  const fresh = {
    baseBranch: desk.repo.defaultBranch,
    branch: branchFor(verb === "feat" ? "feature" : "task", issue.number),
  };
  if (verb === "plan") return startRun(desk, thread, { ...common, ...fresh, kind: "plan" }, briefing);

  const earlier = work?.pull == null ? null : await readPull(desk.client, desk.repo, work.pull);
  const pull = earlier?.open ? earlier : null;
  const commission: Commission = { ...common, ...(pull ? onPull(pull, thread) : fresh), kind: "task", ownPull: true };
  if (verb === "feat") {
    const built = await builtOn(desk, thread, pull);
    const tasks = (await featureTasks(desk, issue)) ?? ownList(built, briefing.brief);
    const assignment = { kind: "tasks", tasks, ...progressOf(built) } as const;
    return startRun(desk, thread, { ...commission, kind: "feature", assignment }, briefing);
  }
  if (planFile === null) return startRun(desk, thread, { ...commission, assignment: { kind: "brief" } }, briefing);
  const { path, tasks } = await planFileTasks(desk, planFile, pull?.head);
  const assignment = { kind: "tasks" as const, tasks, ...progressOf(await builtOn(desk, thread, pull)) };
  return startRun(desk, thread, { ...commission, kind: "plan_file", planPath: path, assignment }, briefing);
}

/** A thread has one writing run. Gates do not count. */
export function refuseIfBusy({ current }: Thread): void {
  if (current && current.kind !== "gate" && !isOver(current.status)) throw new Refusal(busyReply(current));
}

/** Triggering a feature again freezes its list anew, and sets going whatever had merely stalled. */
async function replaceTasks(
  desk: Desk,
  feature: Run,
  issue: Subject,
  order: Order,
  { brief, images }: Briefing,
): Promise<Run> {
  const { parts } = desk;
  const { options } = order.trigger;
  const [listed, config] = await Promise.all([featureTasks(desk, issue), desk.config()]);
  const tasks = listed ?? ownList([feature], brief);
  if (!tasks) throw new Refusal(busyReply(feature));
  await parts.store.files.putAll(feature.id, images);
  const run = await amend(parts, feature.id, () => [
    { type: "reconfigured", config, options },
    { type: "tasks_replaced", tasks, brief, config, options },
  ]);

  for (const { run: id } of run.unlisted.filter((state) => !isFinished(state))) {
    if (id !== null) await cancelTask(parts, id, "The task is no longer in the list.");
  }
  for (const { run: id, status, task } of run.tasks?.filter((state) => !isFinished(state)) ?? []) {
    if (id !== null && (await parts.store.journal.load(id))) await amend(parts, id, (one) => renumbering(one, task));
    if (status !== "paused" && status !== "failed") continue;
    const control = status === "paused" ? ({ name: "resume" } as const) : ({ name: "retry", options: {} } as const);
    await applyControl(desk, run, { control, task: task.id, by: order.by, via: "comment" });
  }
  return run;
}
