import type { Notice } from "../schemas/notice.js";
import { DAY_MS } from "../src/basics/time.js";
import { isRefusal } from "../src/github/errors.js";
import { announce } from "../src/intake/amend.js";
import { onCheck } from "../src/intake/check.js";
import { onComment, onLabel } from "../src/intake/comment.js";
import { Desk, type IntakeParts, Overtaken } from "../src/intake/desk.js";
import { onPullChanged } from "../src/intake/gate.js";
import { onClosed, onRepository } from "../src/intake/lifecycle.js";
import { onMergeGroup } from "../src/intake/merge-group.js";
import { runIdFor } from "../src/intake/thread.js";

/** Longer than any server can redeliver. */
const HANDLED_KEEP_MS = 8 * DAY_MS;

/** Turns a stored webhook into a run, a control or an answer. Safe to repeat at any point. */
export async function intake(notice: Notice, parts: IntakeParts): Promise<void> {
  const { store, log } = parts;
  const handled = `handled:${notice.source}`;
  if (await store.notes.get(handled)) return;
  const desk = new Desk(parts, notice.repo, notice.source);
  for (;;) {
    try {
      const started = await store.journal.load(runIdFor(desk));
      await (started ? announce(parts, started) : handle(desk, notice));
      break;
    } catch (error) {
      if (error instanceof Overtaken) continue;
      if (!isRefusal(error)) throw error;
      log.warn({ err: error, source: notice.source }, "GitHub refused what an event needs, so it was dropped");
      break;
    }
  }
  await store.notes.set(handled, "1", HANDLED_KEEP_MS);
}

function handle(desk: Desk, notice: Notice): Promise<void> {
  switch (notice.kind) {
    case "comment":
      return onComment(desk, notice);
    case "labeled":
      return onLabel(desk, notice);
    case "closed":
      return onClosed(desk, notice);
    case "pull":
      return onPullChanged(desk, notice);
    case "check":
      return onCheck(desk, notice);
    case "merge_group":
      return onMergeGroup(desk, notice);
    case "repository":
      return onRepository(desk, notice);
  }
}
