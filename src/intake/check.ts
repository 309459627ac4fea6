// A check run's buttons, and GitHub's own "Re-run".

import type { Control } from "../../schemas/command.js";
import type { NoticeOf } from "../../schemas/notice.js";
import { type Pull, readPull } from "../github/pulls.js";
import { branchHead } from "../loop/branch-head.js";
import { isOver, type Run } from "../loop/run.js";
import { problemReply, refusedControlReply } from "../report/replies.js";
import { groupAt, openPullsAt, pullsAt } from "../store/heads.js";
import { admit, answerTo, reply } from "./answer.js";
import { applyControl } from "./control.js";
import { answerOf, type Desk } from "./desk.js";
import { gate } from "./gate.js";
import { lastPullOf, onMergeGroup } from "./merge-group.js";
import { readPullThread } from "./thread.js";

const BUTTONS = new Map<string, Control>([
  ["accept", { name: "accept" }],
  ["refine", { name: "refine", text: "", options: {} }],
  ["retry", { name: "retry", options: {} }],
]);

export async function onCheck(desk: Desk, notice: NoticeOf<"check">): Promise<void> {
  const { store } = desk.parts;
  const { commit, externalId, sender } = notice;
  const named = externalId === null ? null : await store.journal.load(externalId);
  const owner = named?.repo.id === desk.repo.id ? named : null;
  const group = owner && !owner.mergeGroup ? null : await groupAt(store, desk.repo.id, commit);
  if (group) {
    if (await admit(desk, sender, lastPullOf(group))) await onMergeGroup(desk, { ...group, change: "requested" });
    return;
  }
  // The checks of a fork name no pull request.
  const number = owner?.pull ?? owner?.number ?? notice.pulls[0] ?? (await pullsAt(store, desk.repo.id, commit)).at(-1);
  if (!number || !(await admit(desk, sender, number))) return;

  const pull = await pullMeant(desk, notice, number);
  const answer = await answerOf(press(desk, notice, pull, owner));
  if (answer) await reply(desk, pull.number, answer);
}

/** A re-run of a check whose own pull request has closed or moved on is for another that is still at the commit. */
async function pullMeant(
  { parts, client, repo }: Desk,
  { commit, button }: NoticeOf<"check">,
  number: number,
): Promise<Pull> {
  const read = (which: number): Promise<Pull> => readPull(client, repo, which);
  const own = await read(number);
  if (button !== null || (own.open && own.head === commit)) return own;
  return (await openPullsAt(parts.store, repo.id, commit, read, number))[0] ?? own;
}

async function press(
  desk: Desk,
  { commit, button, sender }: NoticeOf<"check">,
  pull: Pull,
  owner: Run | null,
): Promise<string | null> {
  const thread = await readPullThread(desk, pull);
  const { work } = thread;
  const isCurrent = work !== null && branchHead(work) === commit;
  if (!pull.open || pull.head !== commit || (button !== null && (!isCurrent || owner?.id !== work.id))) {
    return problemReply({
      cause: `That check, on ${commit.slice(0, 7)}, is no longer the latest, so nothing was changed.`,
      remedy: "Use the checks of the newest commit.",
    });
  }
  if (button === null && (!work || isOver(work.status) || (work.kind === "gate" && !isCurrent))) {
    await gate(desk, pull, thread, true);
    return null;
  }
  const control = BUTTONS.get(button ?? "retry");
  if (!control || !work) return null;
  if (control.name === "accept" && work.tip?.sha !== work.published) {
    return refusedControlReply(
      work,
      "accept",
      "The run stopped on a newer commit than this check's, which is not on GitHub.",
    );
  }
  const outcome = await applyControl(desk, work, { control, task: null, by: sender.login, via: "button" });
  return answerTo(control, outcome);
}
