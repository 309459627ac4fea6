// Camus's own pull request: its description, and the turn from draft to ready.

import { digest } from "../basics/digest.js";
import { MODES } from "../loop/modes.js";
import { isActive } from "../loop/run.js";
import { publishedHead, remoteOf } from "../loop/standing.js";
import { pullBody, withPullBody } from "../report/pull-request.js";
import { Later } from "./line.js";
import { onSamePull, type Stage } from "./stage.js";

const READY = `mutation ($id: ID!) { markPullRequestReadyForReview(input: { pullRequestId: $id }) { pullRequest { id } } }`;
/** How long GitHub may go on showing the head from before a push. */
const LAG_MS = 120_000;

export async function showPull(stage: Stage): Promise<void> {
  const { line, run, records } = stage;
  const { fixes, subject } = MODES[run.kind];
  if (!run.ownPull || run.pull === null || !fixes || subject !== "code" || run.kind === "feature_task") return;
  // While a run works, its status comment has the news.
  if (isActive(run.status)) return;
  const moment = digest([run.settledVersion, run.ledger.map(({ status }) => status)]);
  if ((await records.get("pull")) === moment) return;
  const [earlier, later] = await Promise.all([
    onSamePull(stage, stage.earlier, false),
    onSamePull(stage, stage.later, false),
  ]);
  if (later.length > 0) return;

  const pull_number = run.pull;
  const { data: pull } = await line.read((client, repo) => client.rest.pulls.get({ ...repo, pull_number }));
  const body = withPullBody(pull.body ?? "", pullBody(run, earlier));
  // A run that finished nothing has nothing to add to what an earlier one wrote.
  const isNews = body !== (pull.body ?? "") && (run.rounds.length > 0 || run.tasks?.some(({ account }) => account));
  const describe = (): Promise<unknown> =>
    line.write("detail", (client, repo) => client.rest.pulls.update({ ...repo, pull_number, body }));
  const turnReady = async (): Promise<void> => {
    // Only once, so that a person can make it a draft again.
    if (run.status !== "done" || (await records.get("ready"))) return;
    if (pull.draft && pull.state === "open") {
      const head = run.tip && remoteOf(run, run.tip.sha);
      const lags = pull.head.sha !== publishedHead(run) && Object.values(run.remotes).includes(pull.head.sha);
      if (lags && Date.now() < run.updatedAt + LAG_MS) throw new Later(1_000);
      if (pull.head.sha === head) await line.write("result", (client) => client.graphql(READY, { id: pull.node_id }));
    }
    await records.set("ready", true);
  };
  await line.all([turnReady(), ...(isNews ? [describe()] : [])]);
  await records.set("pull", moment);
}
