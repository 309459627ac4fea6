import type { Decision } from "../../schemas/replies.js";
import { uniqueBy } from "../basics/unique-by.js";
import { everyTask, isFinished } from "../feature/fold.js";
import { isDelivered } from "../feature/progress.js";
import { currentRound, isActive, type Run, reviewedRounds, type TaskState } from "../loop/run.js";
import { isHeld, remoteOf } from "../loop/standing.js";
import { axes } from "./evidence.js";
import { waivers } from "./findings.js";
import { fit, type Part } from "./fit.js";
import { blocks, bullets, commitLink, count, MAX_BODY, marker, ranked } from "./markup.js";
import { inline, plain, prose } from "./safe-text.js";

const [BEGIN, END] = [marker("begin"), marker("end")];
/** Leaves people room for their own words around Camus's. */
const MAX_SECTION = MAX_BODY - 14_000;

export function pullTitle(run: Run): string {
  return plain(run.brief.title, 200) || `Work on issue ${run.thread}`;
}

/** `earlier` are the runs that worked on the same pull request before, oldest first. */
export function pullBody(run: Run, earlier: Run[] = []): string {
  const runs = [...earlier, run].filter((one) => one === run || one.commits.some(({ sha }) => remoteOf(one, sha)));
  const tasks = new Map<string, TaskState>();
  // Only finished work is told of.
  const told = (one: Run): TaskState[] =>
    everyTask(one).filter((state) => (one === run ? isFinished(state) : isDelivered(one, state)));
  for (const state of [...earlier, run].flatMap(told)) {
    // A task that this run skipped has its account in an earlier one.
    if (state.status !== "skipped" || !tasks.has(state.key)) tasks.set(state.key, state);
  }
  const accounts = [...tasks.values()].flatMap(({ account }) => account ?? []);
  const built = [...tasks.values()].filter(({ status }) => status !== "no_changes");
  const issues = new Set([run.thread, ...built.flatMap(({ task }) => task.issue ?? [])]);
  const closes = [...issues].filter((issue) => issue !== run.pull).map((issue) => `Closes #${issue}`);
  const taskLines = [...tasks.values()].flatMap(({ task, status, account }) => {
    const summary = account && inline(account.summary, 300);
    const outcome = status === "no_changes" ? `Changed nothing. ${summary ?? ""}`.trim() : summary;
    return outcome === null ? [] : `**${inline(task.title, 120)}**: ${outcome}`;
  });
  // A plan file's last task leaves its summary as the run's.
  const summaries = runs.map(({ summary }) => summary).filter((text) => !accounts.some((one) => one.summary === text));
  const parts = [
    ...ranked(1, ...[...new Set(summaries)].map((summary) => prose(summary, 6_000))),
    ...ranked(0, closes.join("\n")),
    ...section(2, "Tasks", taskLines.length > 0 ? [bullets(taskLines)] : []),
    ...section(3, "Decisions", decisionsLog([...accounts, ...runs].flatMap(({ decisions }) => decisions))),
    ...section(0, "Review", recap((run.status === "no_changes" && runs.at(-2)) || run)),
  ];
  return blocks(BEGIN, fit(parts, MAX_SECTION), END);
}

/** Puts a new `pullBody` in place of the old, and keeps what people wrote around it. */
export function withPullBody(present: string, body: string): string {
  const [from, to] = [present.indexOf(BEGIN), present.lastIndexOf(END)];
  return from === -1 || to < from ? present : present.slice(0, from) + body + present.slice(to + END.length);
}

function section(rank: number, heading: string, texts: string[]): Part[] {
  return texts.length > 0 ? [...ranked(0, `### ${heading}`), ...ranked(rank, ...texts)] : [];
}

function decisionsLog(decisions: Decision[]): string[] {
  const lines = uniqueBy(decisions, ({ what }) => what).map(
    ({ what, why, alternative }) =>
      `- ${inline(what, 300)}\n  - Why: ${inline(why, 600)}${alternative ? `\n  - Instead of: ${inline(alternative, 300)}` : ""}`,
  );
  // In tens, so that a long log can be cut without losing all of it.
  return Array.from({ length: Math.ceil(lines.length / 10) }, (_, i) => lines.slice(i * 10, i * 10 + 10).join("\n"));
}

function recap(run: Run): string[] {
  const round = currentRound(run);
  const unverified = run.clearance?.checks === null ? " This work is **unverified**: no checks are run." : "";
  if (isActive(run.status) || !round) {
    return [`This is not finished. The status comment on #${run.number} follows the work.${unverified}`];
  }
  const resolved = run.ledger.filter(({ status }) => status === "resolved").length;
  const fixed = resolved > 0 ? `, and ${count(resolved, "finding")} resolved` : "";
  const rounds = count(reviewedRounds(run), "round");
  const after =
    run.kind === "feature"
      ? `after Codex reviewed each task's change, and then the whole in ${rounds}${fixed}`
      : `after ${rounds} of review by Codex${fixed}`;
  const commit = commitLink(run, round.commit.sha) + (isHeld(run) ? ", which is held back" : "");
  const unfinished = run.status === "cancelled" ? "**Cancelled** before it was finished," : "**Not finished.** Stopped";
  return [
    `${run.status === "done" ? "Finished" : unfinished} at ${commit}, ${after}. The full report is on #${run.number}.${unverified}`,
    axes(run, round),
    waivers(run.ledger),
  ];
}
