// Threads that close, and repositories that come, move and go.
import { isDeepStrictEqual } from "node:util";
import type { NoticeOf } from "../../schemas/notice.js";
import { readIssue } from "../github/issues.js";
import { readPull } from "../github/pulls.js";
import { createLabel, findRepo } from "../github/repository.js";
import { isOver } from "../loop/run.js";
import { amend, cancel } from "./amend.js";
import type { Desk } from "./desk.js";
import { readPullThread, readThread } from "./thread.js";

/** Events come late and out of order, so GitHub is asked whether it is still closed. */
export async function onClosed(desk: Desk, { subject }: NoticeOf<"closed">): Promise<void> {
  const { client, repo, parts } = desk;
  if (subject.isPull) {
    const pull = await readPull(client, repo, subject.number);
    const { work } = await readPullThread(desk, pull);
    if (work && !pull.open) await cancel(parts, work.id, "The pull request was closed.");
    return;
  }
  // A pull request that stays open keeps its gate.
  const { current } = await readThread(desk, subject.number);
  if (!current || current.kind === "gate" || isOver(current.status)) return;
  if (!(await readIssue(client, repo, subject.number))?.open) await cancel(parts, current.id, "The issue was closed.");
}

/** Here too, the event only says that it is time to ask. */
export async function onRepository(desk: Desk, { change }: NoticeOf<"repository">): Promise<void> {
  const { parts, repo } = desk;
  if (change === "installed") return createLabels(desk);
  const runs = (await parts.store.catalog.all()).filter(({ repoId, status }) => repoId === repo.id && !isOver(status));
  if (runs.length === 0) return;
  const found = await findRepo(parts.github, repo);
  const now = found?.repo.id === repo.id ? found : null;
  for (const { id } of runs) {
    if (now?.archived) await cancel(parts, id, "The repository was archived.");
    else if (now) {
      await amend(parts, id, (run) =>
        isDeepStrictEqual(run.repo, now.repo) ? [] : [{ type: "repo_moved", repo: now.repo }],
      );
    }
    // After a transfer, the old installation's loss says nothing about the new one's runs.
    else if (change !== "moved" && (await parts.store.journal.load(id))?.repo.installation === repo.installation) {
      await cancel(parts, id, "Camus lost access to the repository.");
    }
  }
}

async function createLabels(desk: Desk): Promise<void> {
  const { labels } = await desk.configOrDefaults();
  const color = "1f6f5c";
  await createLabel(desk.client, desk.repo, { name: labels.task, color, description: "Camus builds this as one task" });
  await createLabel(desk.client, desk.repo, {
    name: labels.feature,
    color,
    description: "Camus builds this as a feature",
  });
}
