// What comments and buttons share: who may command, and how they are answered.
import type { Control } from "../../schemas/command.js";
import type { Comment, Sender } from "../../schemas/notice.js";
import { controlReply, noAccessReply, refusedControlReply } from "../report/replies.js";
import type { Outcome } from "./control.js";
import type { Desk } from "./desk.js";

/** Whether the sender may command Camus. One who may not is told so, once in each thread. */
export async function admit(desk: Desk, sender: Sender, number: number): Promise<boolean> {
  if (await desk.canWrite(sender)) return true;
  const { parts, repo } = desk;
  const key = `no-access-${repo.id}-${number}-${sender.login}`;
  if (!sender.isBot)
    await parts.queues.reply({ repo, number, reviewComment: null, key, body: noAccessReply(sender.login) });
  return false;
}

export function reply(
  { parts, repo, source }: Desk,
  number: number,
  body: string,
  comment: Comment | null = null,
): Promise<void> {
  return parts.queues.reply({ repo, number, reviewComment: comment?.thread?.commentId ?? null, key: source, body });
}

/** Null where the run's own comments will show the effect. */
export function answerTo(control: Control, outcome: Outcome): string | null {
  return outcome.kind === "applied"
    ? controlReply(outcome.run, control)
    : refusedControlReply(outcome.run, control.name, outcome.why);
}
