// A run's comments: the status that is edited in place, the notices, and answers in review threads.

import { digest } from "../basics/digest.js";
import { orMissing } from "../github/errors.js";
import { findingId } from "../loop/ledger.js";
import { isActive } from "../loop/run.js";
import { remoteOf } from "../loop/standing.js";
import { taskRuns, watchedRuns } from "../report/board.js";
import { threadAnswer } from "../report/inline.js";
import { notice } from "../report/notice.js";
import { statusComment, statusMoment } from "../report/status-comment.js";
import { Later } from "./line.js";
import { conversation, type Posted, postOnce, reviewThread, signed } from "./once.js";
import type { Stage } from "./stage.js";

interface Status extends Posted {
  key: string;
  /** Digests of what the comment shows. */
  news: string;
  progress: string;
  at: number;
}

const PROGRESS_MS = 10_000;

export async function showComments(stage: Stage): Promise<void> {
  const { line, run, records } = stage;
  const isNew = (await statusUrl(stage)) === null;
  const status = run.by !== null && run.kind !== "feature_task" ? showStatus(stage) : Promise.resolve();
  const tell = async (): Promise<void> => {
    // The status comes first in the conversation, but its failure holds up no question.
    if (isNew) await Promise.allSettled([status]);
    const body = notice(run, await statusUrl(stage));
    const key = `notice/${run.id}/${run.settledVersion}`;
    if (body !== null) await postOnce(line, records, { key, place: conversation(run.number), body, urgency: "result" });
  };
  await line.all([status, tell()]);
}

export async function statusUrl({ records }: Stage): Promise<string | null> {
  return (await records.get<Status>("status"))?.url ?? null;
}

export async function answerThreads({ line, run, records }: Stage): Promise<void> {
  const { assignment, pull } = run;
  if (assignment.kind !== "feedback" || pull === null) return;
  if (isActive(run.status) && !run.commits.some(({ sha }) => remoteOf(run, sha))) return;
  const answers = new Map(run.threadAnswers.map((answer) => [findingId(answer.finding), answer]));
  const posts = assignment.threads.map(async ({ id, commentId }) => {
    const answer = answers.get(findingId(id));
    if (!answer) return;
    const body = threadAnswer(run, answer);
    // An answer that said "nothing was pushed" is followed by another once something is.
    const key = `answer/${run.id}/${id}/${digest(body)}`;
    await postOnce(line, records, { key, place: reviewThread(pull, commentId), body, urgency: "detail" });
  });
  await line.all(posts);
}

async function showStatus({ line, run, records }: Stage): Promise<void> {
  const { catalog } = line.store;
  const [shown, watched] = await Promise.all([records.get<Status>("status"), catalog.some(watchedRuns(run))]);
  const moment = statusMoment(run, watched);
  const [news, progress] = [digest(moment.news), digest(moment.progress)];
  const isProgress = shown?.news === news;
  if (isProgress && shown.progress === progress) return;
  const wait = isProgress ? shown.at + PROGRESS_MS - Date.now() : 0;
  if (wait > 0) throw new Later(wait);

  const body = statusComment(run, await catalog.some(taskRuns(run)));
  const urgency = isProgress ? "progress" : "detail";
  const remember = (posted: Posted, key: string): Promise<void> =>
    records.set("status", { ...posted, key, news, progress, at: Date.now() });
  const edit = ({ id }: Posted, key: string): Promise<unknown> =>
    line.write(urgency, async (client, repo) => {
      // Should the answer be lost, the comment may show either body.
      await records.set("status", shown && { ...shown, news: "" });
      return client.rest.issues.updateComment({ ...repo, comment_id: id, body: signed(body, key) });
    });
  if (shown && (await orMissing(edit(shown, shown.key)))) return remember(shown, shown.key);

  // It is the first, or someone has deleted the last.
  const key = `status/${run.id}/${shown?.id ?? 0}`;
  const mayBeStale = (await records.get(key)) !== null;
  const posted = await postOnce(line, records, { key, place: conversation(run.number), body, urgency });
  if (mayBeStale) await edit(posted, key);
  await remember(posted, key);
}
