// Comments and labels: what people tell Camus.
import type { Command, Control, Query } from "../../schemas/command.js";
import type { Comment, NoticeOf, Sender, Subject } from "../../schemas/notice.js";
import { parseCommand } from "../commands/parse-command.js";
import { acknowledge } from "../github/issues.js";
import { type Pull, readPull } from "../github/pulls.js";
import { waitsOnTasks } from "../loop/controls.js";
import { isOver, type Run } from "../loop/run.js";
import { taskRuns } from "../report/board.js";
import { helpReply, notesReply, problemReply, refusedControlReply, statusReply } from "../report/replies.js";
import { retroReply } from "../report/retro-text.js";
import { Pace } from "../store/pace.js";
import { loadRetro } from "../store/retro.js";
import { admit, answerTo, reply } from "./answer.js";
import { applyControl, taskRun } from "./control.js";
import { answerOf, type Desk } from "./desk.js";
import { triggerOnIssue } from "./issue-trigger.js";
import { overrideAfresh } from "./override.js";
import { bindToHead, triggerOnPull } from "./pull-trigger.js";
import { readPullThread, readThread, type Thread } from "./thread.js";

/** Who said it, and where. */
interface Occasion {
  subject: Subject;
  sender: Sender;
  comment: Comment | null;
}

/** After these, work goes on at the head. So, like a trigger, each vouches for the commits that are there. */
const SETS_GOING = new Set<Control["name"]>(["refine", "retry", "resume", "push"]);

export async function onComment(desk: Desk, notice: NoticeOf<"comment">): Promise<void> {
  const command = parseCommand(notice.comment.body);
  if (command) await obey(desk, notice, command);
}

export async function onLabel(desk: Desk, { subject, sender, label }: NoticeOf<"labeled">): Promise<void> {
  // With a broken file, the usual labels still get the answer that says so.
  const { labels } = await desk.configOrDefaults();
  const is = (name: string): boolean => name.toLowerCase() === label.toLowerCase();
  if (!is(labels.task) && !is(labels.feature)) return;
  const trigger = { verb: is(labels.feature) ? "feat" : "camus", text: "", options: {}, planFile: null } as const;
  await obey(desk, { subject, sender, comment: null }, { kind: "trigger", trigger });
}

async function obey(desk: Desk, occasion: Occasion, command: Command): Promise<void> {
  const { subject, sender, comment } = occasion;
  if (!(await admit(desk, sender, subject.number))) return;
  const reacted = react(desk, occasion).catch((err: unknown) => desk.parts.log.warn({ err }, "No reaction was posted"));
  const answer = await answerOf(carryOut(desk, occasion, command));
  await Promise.all([reacted, answer && reply(desk, subject.number, answer, comment)]);
}

/** A reaction that cannot come at once is not worth a write. */
async function react({ parts, client, repo }: Desk, { subject, comment }: Occasion): Promise<void> {
  const waitMs = await new Pace(parts.store.redis, repo.installation).take("result");
  if (waitMs === 0) await acknowledge(client, repo, subject.number, comment);
}

/** Returns the answer to post, if one is needed. */
async function carryOut(desk: Desk, { subject, sender, comment }: Occasion, command: Command): Promise<string | null> {
  if (command.kind === "invalid") return command.message;
  if (command.kind === "query" && command.query === "help") return helpReply();
  if (command.kind === "query" && command.query === "retro") {
    return retroReply(await loadRetro(desk.parts.store, { repo: desk.repo.id }));
  }
  const by = sender.login;
  if (command.kind === "trigger" && !subject.isPull) {
    await triggerOnIssue(desk, subject, { trigger: command.trigger, by, comment });
    return null;
  }

  // The title and the body count as the sender saw them.
  const pull = subject.isPull
    ? { ...(await readPull(desk.client, desk.repo, subject.number)), title: subject.title, body: subject.body }
    : null;
  const thread = await (pull ? readPullThread(desk, pull) : readThread(desk, subject.number));
  if (command.kind === "query") return answerQuery(desk, thread, command.query, command.task);
  if (command.kind === "trigger") {
    if (pull) await triggerOnPull(desk, pull, thread, { trigger: command.trigger, by, comment });
    return null;
  }

  const { control, task } = command;
  if (control.name === "accept") await bindAcceptance(desk, pull, thread, comment);
  else if (pull?.fork && SETS_GOING.has(control.name)) await bindToHead(desk, pull, comment);
  if (control.name === "override" && (await overrideAfresh(desk, pull, thread, { control, by, comment }))) return null;
  const run = control.name === "dismiss" || control.name === "override" ? thread.work : thread.current;
  if (!run) return refusedControlReply(null, control.name, "Camus has no run here.");
  const writtenAt = comment ? Date.parse(comment.createdAt) : undefined;
  const outcome = await applyControl(desk, run, { control, task, by, via: "comment", writtenAt });
  return answerTo(control, outcome);
}

/** An acceptance is of the findings that its writer could see, so it follows nobody's push, not even a maintainer's. */
async function bindAcceptance(
  desk: Desk,
  here: Pull | null,
  { current }: Thread,
  comment: Comment | null,
): Promise<void> {
  // A task's commit is not the head, which moves whenever another task is merged.
  if (current && waitsOnTasks(current)) return;
  const pull =
    here ?? (current?.pull && !isOver(current.status) ? await readPull(desk.client, desk.repo, current.pull) : null);
  if (pull) await bindToHead(desk, pull, comment, "nobody");
}

async function answerQuery(desk: Desk, { current }: Thread, query: Query, task: string | null): Promise<string> {
  const run: Run | string | null = current && task !== null ? await taskRun(desk.parts.store, current, task) : current;
  if (typeof run === "string") return problemReply({ cause: run, remedy: "/camus status lists the tasks." });
  if (query === "steer_show" && run) return notesReply(run);
  return statusReply(run, await desk.parts.store.catalog.some(run ? taskRuns(run) : []));
}
