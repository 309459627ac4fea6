// One check of one commit, taken from what it was to what it should be.

import { digest } from "../basics/digest.js";
import { type Check, type CheckState, isPending } from "../report/checks.js";
import { marker } from "../report/markup.js";
import { claimCheck, isClaimed, type Records } from "../store/shown.js";
import { Later, type Line } from "./line.js";

/** Whoever shows a check: a run, or a blockade. */
export interface Author {
  id: string;
  /** When it began. Among the authors for one pull request, a check belongs to the one of the highest rank. */
  rank: number;
  pull: number | null;
  records: Records;
  externalId: string | undefined;
  detailsUrl: string;
}

interface Shown {
  id: number;
  state: CheckState;
  digest: string;
  startedAt: string;
}

interface CheckRecord {
  shown: Shown | null;
  /** Counts the writes that were tried, which gives each its own marker. */
  tries: number;
  /** The last write, while it is not known to have worked. */
  doubt: Omit<Shown, "id"> | null;
}

export const CHECK_RECORDS = "check/";
/** Longer than a request may take. */
const TURN_MS = 35_000;

export function recordName({ commit, name }: Pick<Check, "commit" | "name">): string {
  return `${CHECK_RECORDS}${commit}/${name}`;
}

export async function showCheck(line: Line, author: Author, check: Check): Promise<void> {
  const record = await settledRecord(line, author, check);
  const { shown } = record;
  const place = `${line.repo.id}/${check.commit}/${check.name}`;
  if (shown?.digest === digestOf(check)) return;
  if (!shown && check.onlyToReplace && !(await isClaimed(line.store, place))) return;
  // A check never goes back to the queue.
  if (shown?.state === "in_progress" && check.state === "queued") return;

  // Authors take turns, or an older one's request could land after a newer one's.
  const { notes } = line.store;
  if ((await notes.setOnce(`turn/${place}`, author.id, TURN_MS)) !== author.id) throw new Later(200);
  try {
    const { isNewest, isShared } = await claimCheck(line.store, place, author.rank, author.pull);
    // Another pull request's check may have come in front of a pending one, so the result needs a new one.
    const startsAnew = isShared && !isPending(check.state);
    if (!isNewest || startsAnew) await closeCheck(line, author, check);
    if (isNewest) await write(line, author, check, startsAnew ? await settledRecord(line, author, check) : record);
  } finally {
    await notes.delete(`turn/${place}`);
  }
}

/** Cancels the author's check if it is still pending, without putting it in front of a later one. */
export async function closeCheck(line: Line, author: Author, check: Pick<Check, "commit" | "name">): Promise<void> {
  const record = await settledRecord(line, author, check);
  const { shown } = record;
  if (!shown || !isPending(shown.state)) return;
  const output = { title: "Superseded", summary: "Later work has taken the place of this check." };
  // GitHub takes the check that was completed last for the latest.
  const change = { conclusion: "cancelled", completed_at: shown.startedAt, output } as const;
  await line.write("result", (client, repo) =>
    client.rest.checks.update({ ...repo, check_run_id: shown.id, ...change }),
  );
  await author.records.set(recordName(check), { ...record, shown: { ...shown, state: "cancelled", digest: "" } });
}

async function write(line: Line, author: Author, check: Check, record: CheckRecord): Promise<void> {
  const { name, commit, state, actions } = check;
  // A completed check run cannot be changed reliably, so only a pending one is updated.
  const open = record.shown && isPending(record.shown.state) ? record.shown : null;
  const tries = record.tries + 1;
  const doubt = { state, digest: digestOf(check), startedAt: open?.startedAt ?? new Date().toISOString() };
  // Until a pending check takes its place, an earlier result still stands.
  const urgency = open && isPending(state) ? "progress" : "result";
  const { data } = await line.write(urgency, async (client, repo) => {
    const output = check.output();
    const fields = {
      ...repo,
      ...(isPending(state) ? { status: state } : { status: "completed" as const, conclusion: state, actions }),
      external_id: author.externalId,
      details_url: author.detailsUrl,
      output: { ...output, summary: `${output.summary}\n\n${markerOf(author, tries)}` },
    };
    await author.records.set(recordName(check), { ...record, tries, doubt });
    return open
      ? client.rest.checks.update({ ...fields, check_run_id: open.id })
      : client.rest.checks.create({ ...fields, name, head_sha: commit });
  });
  await author.records.set(recordName(check), { shown: { ...doubt, id: Number(data.id) }, tries, doubt: null });
}

/** The record, after asking GitHub about a write that was left in doubt. */
async function settledRecord(line: Line, author: Author, check: Pick<Check, "commit" | "name">): Promise<CheckRecord> {
  const record = (await author.records.get<CheckRecord>(recordName(check))) ?? { shown: null, tries: 0, doubt: null };
  if (!record.doubt) return record;
  const query = { ref: check.commit, check_name: check.name, filter: "all", per_page: 100 } as const;
  const runs = await line.read((client, repo) => client.paginate(client.rest.checks.listForRef, { ...repo, ...query }));
  const mark = markerOf(author, record.tries);
  const found = runs.find(({ app, output }) => app?.id === line.appId && output.summary?.includes(mark));
  const settled = { ...record, shown: found ? { ...record.doubt, id: Number(found.id) } : record.shown, doubt: null };
  await author.records.set(recordName(check), settled);
  return settled;
}

function digestOf({ state, actions, facts }: Check): string {
  return digest([state, actions, facts]);
}

function markerOf(author: Author, tries: number): string {
  return marker(digest([author.id, tries], 16));
}
