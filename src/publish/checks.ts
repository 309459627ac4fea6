import type { Blockade } from "../../schemas/jobs.js";
import { type Check, checksOf, REVIEW_CHECK, withStandIn } from "../report/checks.js";
import { runRecordNames, sharedRecords } from "../store/shown.js";
import { CHECK_RECORDS, closeCheck, recordName, showCheck } from "./check-run.js";
import { statusUrl } from "./comments.js";
import { Later, type Line } from "./line.js";
import { forEveryPull } from "./shared-head.js";
import type { Stage } from "./stage.js";

/** How soon to look again at another pull request whose review holds up a check. */
const OTHER_PULL_MS = 5_000;

export async function showChecks(stage: Stage): Promise<void> {
  const { line, run, records, earlier } = stage;
  const [url, known] = await Promise.all([statusUrl(stage), runRecordNames(line.store, run.id, CHECK_RECORDS)]);
  const author = {
    id: run.id,
    // A thread's runs can begin within one millisecond.
    rank: run.startedAt * 1_000 + Math.min(earlier.length, 999),
    pull: run.pull,
    records,
    externalId: run.id,
    detailsUrl: url ?? `${run.repo.htmlUrl}/pull/${run.pull ?? run.number}`,
  };
  const checks = withStandIn(run, checksOf(run));
  const wanted = new Set(checks.map(recordName));
  const orphans = known.filter((name) => !wanted.has(name)).map((name) => name.split("/"));
  const show = async (own: Check): Promise<void> => {
    const check = await forEveryPull(stage, own);
    if (!check) return closeCheck(line, author, own);
    await showCheck(line, author, check);
    if (check !== own && check.state === "in_progress") throw new Later(OTHER_PULL_MS);
  };
  await line.all([
    ...checks.map(show),
    ...orphans.map(([, commit = "", name = ""]) => closeCheck(line, author, { commit, name })),
  ]);
}

export async function showBlockade(line: Line, blockade: Blockade): Promise<void> {
  const { repo, commit, pull = null, key, title, summary } = blockade;
  const records = sharedRecords(line.store, `blockade/${key}`);
  // It ranks by its first try, so that a late retry cannot cover the result of a run that began meanwhile.
  const rank = (await records.get<number>("rank")) ?? Date.now() * 1_000;
  await records.set("rank", rank);
  const author = {
    id: key,
    rank,
    pull,
    records,
    externalId: undefined,
    detailsUrl: `${repo.htmlUrl}/commit/${commit}`,
  };
  await showCheck(line, author, {
    name: REVIEW_CHECK,
    commit,
    state: "action_required",
    actions: [],
    onlyToReplace: false,
    facts: null,
    output: () => ({ title, summary }),
  });
}
