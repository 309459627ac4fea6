// The one comment that follows a run from its start to its end.
import type { Summary } from "../../schemas/summary.js";
import { waitsOnTasks } from "../loop/controls.js";
import { currentRound, isActive, isWaiting, pendingNotes, type Run } from "../loop/run.js";
import { remoteOf } from "../loop/standing.js";
import { controlsTable } from "./advice.js";
import { board, howToGoOn } from "./board.js";
import { checksTable, coverage, proofLine, roundsTable, tokensLine } from "./evidence.js";
import { findingsTable, nits } from "./findings.js";
import { fit } from "./fit.js";
import { headline } from "./headline.js";
import {
  atMost,
  blocks,
  bullets,
  commitLink,
  count,
  folded,
  MAX_BODY,
  person,
  quoted,
  ranked,
  shortSha,
  troubleText,
} from "./markup.js";
import { planDigest } from "./plan.js";
import { code, inline, prose } from "./safe-text.js";

export function statusComment(run: Run, tasks: Summary[]): string {
  const round = currentRound(run);
  const footer = [tokensLine([run, ...tasks]), `Run ${code(run.id)}`].filter(Boolean).join(" · ");
  const parts = [
    ...ranked(0, `### ${headline(run)}`, subject(run), ...remarks(run)),
    ...ranked(1, board(run, tasks), run.tasks && round ? "The loop over the whole:" : "", roundsTable(run)),
    ...ranked(2, findingsTable(run, run.ledger), proofLine(run)),
    ...ranked(4, nits(run, run.ledger), folded("Plan", run.plan ? prose(run.plan.plan, 8_000) : planDigest(run))),
    ...ranked(3, folded("Evidence", blocks(round ? blocks(coverage(round), checksTable(round)) : "", commits(run)))),
    ...ranked(0, `<sub>${footer}</sub>`),
  ];
  return fit(parts, MAX_BODY);
}

/**
 * What makes an edit worth a write. A change of `news` is shown at once, and one of `progress` when there is room.
 * Whatever else changes, such as the token count, waits for one of them.
 */
export function statusMoment(run: Run, tasks: Summary[]): { news: string; progress: string } {
  if (!isActive(run.status)) return { news: statusComment(run, tasks), progress: "" };
  const states = [run.tasks?.map(({ status }) => status), tasks.map(({ status, rounds }) => [status, rounds])];
  return {
    news: JSON.stringify([run.controls.length, run.generation, run.clearance?.blocked ?? null]),
    progress: JSON.stringify([headline(run), remarks(run), boundHead(run), states]),
  };
}

/** The control that cancelled the run, which says who gave it and why. */
export function whoCancelled(run: Run): Run["controls"][number] | undefined {
  return run.status === "cancelled" ? run.controls.find(({ control }) => control.name === "cancel") : undefined;
}

function subject(run: Run): string {
  const head = boundHead(run);
  const asked = run.by === null ? "Started by a push" : `Asked by ${person(run.by)}`;
  const plan = run.planPath === null ? "" : ` Plan file: ${code(run.planPath)}.`;
  const pull = run.pull !== null && run.pull !== run.number ? ` Pull request: #${run.pull}.` : "";
  return `${asked}${head ? `, at ${shortSha(head)}` : ""}.${plan}${pull}`;
}

function boundHead(run: Run): string | null {
  return run.pull === run.number ? (run.head ?? run.origin) : null;
}

function remarks(run: Run): string[] {
  const blocked = run.clearance?.blocked;
  const outage = isActive(run.status) ? Object.values(run.outages)[0] : undefined;
  const ended = whoCancelled(run);
  const notes = pendingNotes(run).length;
  const waits = isWaiting(run.status);
  return [
    blocked ? blocks("**Camus cannot push to this branch,** so fixes will come as a patch.", troubleText(blocked)) : "",
    outage ? blocks("A step could not run, and will be tried again.", quoted(prose(outage.cause, 1_000))) : "",
    run.stop?.trouble ? troubleText(run.stop.trouble) : "",
    ended?.why ? inline(ended.why, 500) : "",
    ended?.by ? `Cancelled by ${person(ended.by)}.` : "",
    notes > 0 && isActive(run.status) ? `${count(notes, "note")} will go to Claude's next step.` : "",
    waits && waitsOnTasks(run) ? howToGoOn(run) : "",
    waits && !waitsOnTasks(run) ? folded("What you can do", controlsTable(run)) : "",
  ].filter(Boolean);
}

function commits(run: Run): string {
  const lines = run.commits
    .filter(({ sha }) => remoteOf(run, sha))
    .map(({ sha, message }) => `${commitLink(run, sha)} ${inline(message.split("\n", 1)[0] ?? "", 100)}`);
  return lines.length > 0 ? blocks("Commits made:", bullets(atMost(30, lines))) : "";
}
