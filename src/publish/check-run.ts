// One check of one commit, taken from what it was to what it should be.

import { digest } from "../basics/digest.js";
import { type Check, type CheckState, isPending } from "../report/checks.js";
import { marker } from "../report/markup.js";
import { LeaseLost } from "../store/journal.js";
import { claimCheck, isClaimed, type Records, SHARED_MS } from "../store/shown.js";
import { type Call, Later, type Line } from "./line.js";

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
  const place = placeOf(line, check);
  const { notes } = line.store;
  const strays = Number(await notes.get(`strays/${place}`));
  const wanted = digestOf(check, strays);
  if (shown?.digest === wanted) return;
  if (!shown && check.onlyToReplace && !(await isClaimed(line.store, place))) return;
  // A check never goes back to the queue.
  if (shown?.state === "in_progress" && check.state === "queued") return;

  // Authors take turns, or an older one's request could land after a newer one's.
  if ((await notes.setOnce(`turn/${place}`, author.id, TURN_MS)) !== author.id) throw new Later(200);
  try {
    const { isNewest, isShared } = await claimCheck(line.store, place, author.rank, author.pull);
    // A stray, or another pull request's check, may have come in front of a pending one. Only a new one passes it.
    const startsAnew = strays > 0 || (isShared && !isPending(check.state));
    if (!isNewest || startsAnew) await closeCheck(line, author, check);
    if (isNewest)
      await write(line, author, check, wanted, startsAnew ? await settledRecord(line, author, check) : record);
  } finally {
    await notes.delete(`turn/${place}`);
  }
}

/** Cancels the author's check if it is still pending, without putting it in front of a later one. */
export async function closeCheck(line: Line, author: Author, check: Pick<Check, "commit" | "name">): Promise<void> {
  const record = await settledRecord(line, author, check);
  const { shown } = record;
  if (!shown || !isPending(shown.state)) return;
  await line.write("result", cancelling(shown));
  await author.records.set(recordName(check), { ...record, shown: { ...shown, state: "cancelled", digest: "" } });
}

async function write(line: Line, author: Author, check: Check, wanted: string, record: CheckRecord): Promise<void> {
  const { name, commit, state, actions } = check;
  // A completed check run cannot be changed reliably, so only a pending one is updated.
  const open = record.shown && isPending(record.shown.state) ? record.shown : null;
  const tries = record.tries + 1;
  const doubt = { state, digest: wanted, startedAt: open?.startedAt ?? new Date().toISOString() };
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
  const shown = { ...doubt, id: Number(data.id) };
  try {
    await author.records.set(recordName(check), { shown, tries, doubt: null });
  } catch (error) {
    if (error instanceof LeaseLost) await disown(line, check, shown);
    throw error;
  }
}

/** A process that froze with its request on the way can write after its successor has, who must then write again. */
async function disown(line: Line, check: Check, stray: Shown): Promise<void> {
  await line.store.notes.add(`strays/${placeOf(line, check)}`, 1, SHARED_MS);
  // Sent as a read, since the fence would stop a write.
  if (isPending(stray.state)) await line.read(cancelling(stray));
}

function cancelling({ id, startedAt }: Shown): Call<unknown> {
  const output = { title: "Superseded", summary: "Later work has taken the place of this check." };
  // GitHub takes the check that was completed last for the latest.
  const change = { conclusion: "cancelled", completed_at: startedAt, output } as const;
  return (client, repo) => client.rest.checks.update({ ...repo, check_run_id: id, ...change });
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

function placeOf({ repo }: Line, { commit, name }: Check): string {
  return `${repo.id}/${commit}/${name}`;
}

function digestOf({ state, actions, facts }: Check, strays: number): string {
  return digest([state, actions, facts, ...(strays > 0 ? [strays] : [])]);
}

function markerOf(author: Author, tries: number): string {
  return marker(digest([author.id, tries], 16));
}
