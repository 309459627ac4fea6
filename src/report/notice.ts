// The comment that notifies people: when one of them is needed, and when a run ends.
import type { Stop } from "../../schemas/events.js";
import type { Finding } from "../../schemas/finding.js";
import { waitsOnPlan, waitsOnTasks } from "../loop/controls.js";
import { currentRound, doubtsOf, isActive, isOver, type Run, reviewedRounds } from "../loop/run.js";
import { blockers, isHeld, isJudged } from "../loop/standing.js";
import { advice, controlsTable } from "./advice.js";
import { tally } from "./board.js";
import { axes, failureLogs } from "./evidence.js";
import { findingInFull, gravestFirst, suggestionOf, waivers } from "./findings.js";
import { fit, type Part } from "./fit.js";
import { headline } from "./headline.js";
import { atMost, blocks, command, commitLink, count, folded, listed, MAX_BODY, quoted, ranked } from "./markup.js";
import { planComment } from "./plan.js";
import { clip, code, fenced, inline, prose } from "./safe-text.js";
import { whoCancelled } from "./status-comment.js";

const MAX_IN_FULL = 25;
/** More than these would push the controls out of sight. */
const FIRST_FINDINGS = 3;

/** What to post now that the run rests; null where an edit of the status comment is enough. */
export function notice(run: Run, statusUrl: string | null): string | null {
  if (!isWorthANotice(run)) return null;
  if (run.blueprint && (waitsOnPlan(run) || (run.kind === "plan" && run.status === "done"))) {
    return planComment(run, run.blueprint);
  }
  const task = run.assignment.kind === "task" ? run.assignment.task : null;
  const parts = [
    ...ranked(
      0,
      `### ${task ? `Task ${task.id} · ` : ""}${headline(run)}`,
      task ? `**${inline(task.title, 200)}**` : "",
    ),
    ...(run.stop ? stopped(run, run.stop) : ranked(0, run.status === "needs_answer" ? question(run) : ending(run))),
    ...ranked(0, footer(run, statusUrl)),
  ];
  return fit(parts, MAX_BODY);
}

/** The reason's own name is what the manual and `camus status` go by. */
function footer({ stop }: Run, statusUrl: string | null): string {
  const items = [stop && `Reason: ${code(stop.reason)}`, statusUrl && `[Full report](${statusUrl})`].filter(Boolean);
  return items.length > 0 ? `<sub>${items.join(" · ")}</sub>` : "";
}

function isWorthANotice(run: Run): boolean {
  if (isActive(run.status) || run.status === "paused") return false;
  if (run.kind === "feature_task") return !isOver(run.status);
  if (run.by === null || whoCancelled(run)?.by === null) return false;
  // A gate that keeps trying by itself says so once.
  const keepsTrying = run.stop?.retryAt != null && run.controls.at(-1)?.by === null;
  return isOver(run.status) || !(keepsTrying || waitsOnTasks(run));
}

function question(run: Run): string {
  const doubts = doubtsOf(run);
  const readings = doubts?.interpretations.slice(0, 10).map((text, i) => `${i + 1}. ${inline(text, 600)}`) ?? [];
  return blocks(
    prose(doubts?.question ?? "Claude can read the request in more than one way. Which do you mean?", 4_000),
    readings.length > 0 ? blocks("It could mean:", readings.join("\n")) : "",
    `Reply with ${command(run, "answer", "TEXT")}, or end the run with ${command(run, "cancel")}.`,
  );
}

function ending(run: Run): string {
  const round = currentRound(run);
  if (run.status === "cancelled") {
    return run.pull === null ? "No pull request was opened." : `What was pushed to #${run.pull} stays as it is.`;
  }
  if (run.status === "no_changes" && run.tasks?.every(({ status }) => status === "skipped")) {
    return `Every task is already in #${run.pull}. To have more done, edit the list and ask again.`;
  }
  if (run.status === "no_changes" || !round) {
    return blocks("The run ended with nothing to push.", quoted(prose(run.summary, 4_000)));
  }
  const pull = run.pull === null || run.pull === run.number ? "This pull request" : `#${run.pull}`;
  const where = run.kind === "plan_loop" ? "The plan" : pull;
  const after = reviewedRounds(run) > 1 ? `, after ${count(reviewedRounds(run), "round")}` : "";
  return blocks(
    `${where} is ready for you at ${commitLink(run, round.commit.sha)}${after}.`,
    tally(run),
    axes(run, round),
    waivers(run.ledger),
  );
}

/** What happened and the advice, then the evidence to decide on, then every way on. */
function stopped(run: Run, stop: Stop): Part[] {
  const round = currentRound(run);
  const { trouble } = stop;
  const counsel = trouble ? prose(trouble.remedy, 1_000) : advice(run, stop);
  const onBase = stop.reason === "base_red" ? (run.baseline?.result ?? null) : null;
  const logs = failureLogs(round ?? { verify: onBase }, !trouble);
  const named = new Set(stop.findings);
  const open = round && isJudged(run, round) ? gravestFirst(blockers(run)) : [];
  const shown = open.toSorted((a, b) => Number(named.has(b.id)) - Number(named.has(a.id))).slice(0, MAX_IN_FULL);
  const others = open.length > shown.length ? `And ${count(open.length - shown.length, "more finding")}.` : "";
  const inFull = (rank: number, findings: Finding[]): Part[] =>
    findings.flatMap((finding) => [
      ...ranked(rank, findingInFull(run, finding)),
      ...ranked(4, run.declined ? suggestionOf(finding) : ""),
    ]);
  return [
    ...ranked(0, quoted(prose(trouble?.cause ?? "", 3_000)), counsel && `**Camus advises:** ${counsel}`),
    ...ranked(0, stop.retryAt ? "Camus tries again by itself." : ""),
    ...ranked(0, round ? blocks(`At ${commitLink(run, round.commit.sha)}:`, axes(run, round)) : "", held(run)),
    ...inFull(1, shown.slice(0, FIRST_FINDINGS)),
    ...ranked(2, ...logs, patch(run)),
    ...ranked(0, controlsTable(run)),
    ...inFull(3, shown.slice(FIRST_FINDINGS)),
    ...ranked(0, others),
  ];
}

function held(run: Run): string {
  const files = currentRound(run)?.review?.files.map((file) => code(clip(file, 200))) ?? [];
  if (run.kind === "feature_task" && files.length > 0) {
    return `The commit reaches GitHub when the task is merged. It touches ${listed(atMost(30, files))}.`;
  }
  if (!isHeld(run) || run.kind === "feature_task") return "";
  return `**This commit is held back,** off GitHub and out of CI, because a P0 stands against it. The change touches ${listed(atMost(30, files))}. To read it on GitHub anyway, comment ${command(run, "push")}.`;
}

/** Only what `git apply` will take: as text where a comment keeps every byte of it, else packed. */
function patch({ declined }: Run): string {
  if (!declined || declined.patch === "") return "";
  const offer = (use: string, block: string): string =>
    folded(
      "The commits that were not pushed, as a patch",
      blocks(`Save this as \`camus.patch\`, and run ${use}.`, block),
    );
  // Copying a block drops its last line feed, which a patch needs.
  const text = declined.patch === null ? "" : fenced(`${declined.patch}\n`, "diff");
  if (text.includes(`\n${declined.patch}\n`)) return offer("`git apply --3way camus.patch`", text);
  if (!declined.packed) return "The patch is too large for a comment. The commits are kept.";
  return offer("`base64 -d < camus.patch | gunzip | git apply --3way`", fenced(declined.packed));
}
