// Answers to commands.
import type { Control } from "../../schemas/command.js";
import type { Summary } from "../../schemas/summary.js";
import type { Trouble } from "../../schemas/verify.js";
import type { ControlName } from "../loop/controls.js";
import { isActive, pendingNotes, type Run } from "../loop/run.js";
import { controlName, controlsTable } from "./advice.js";
import { headline } from "./headline.js";
import { atMost, blocks, bullets, command, listed, person, table, troubleText } from "./markup.js";
import { inline } from "./safe-text.js";
import { statusComment } from "./status-comment.js";

const TRIGGERS = [
  ["`/camus [TEXT]`", "an issue", "Plan, implement, review and verify it, and open a pull request"],
  ["`/camus --plan PATH`", "an issue", "Implement a Markdown plan, a commit for each task"],
  ["`/camus-plan [TEXT]`", "an issue", "Split it into tasks, and write no code"],
  ["`/camus-feat`", "an issue", "Do all of its tasks, in one pull request"],
  ["`/camus review`", "a pull request", "Review it once"],
  ["`/camus-loop [PATH.md]`", "a pull request", "Review and fix it, or one plan file in it, until nothing blocks"],
  ["`/camus TEXT`", "a pull request", "Make that change, then loop"],
  ["`/camus fix`", "a pull request", "Address open review threads and failed CI jobs, then loop"],
];
const OPTIONS =
  "Options: `--rounds 1..10`, `--policy`, `--model`, `--skip-plan`, `--reviewer-model`, `--effort`, " +
  '`--scope full|light`, `--verify "COMMAND"`, `--path DIR`.';
const QUERIES =
  "`/camus status`, `/camus steer --show` and `/camus retro` only read. In a feature, add `--task ID` to name a task.";
const NO_RUN = "Camus has not worked here yet. `/camus help` lists the ways to start.";

export function helpReply(): string {
  const start = table(["Comment", "On", "To"], TRIGGERS);
  return blocks("### Start a run", start, OPTIONS, "### Guide a run", controlsTable(null), QUERIES);
}

export function statusReply(run: Run | null, tasks: Summary[]): string {
  return run ? statusComment(run, tasks) : NO_RUN;
}

export function notesReply(run: Run): string {
  const notes = pendingNotes(run);
  if (notes.length === 0) return `No note is pending. Leave one with ${command(run, "steer", "TEXT")}.`;
  return blocks(
    "These notes go to Claude's next step:",
    bullets(
      atMost(
        15,
        notes.map(({ by, text }) => `${person(by)}: ${inline(text, 600)}`),
      ),
    ),
    `Drop them with ${command(run, "steer", "--clear")}.`,
  );
}

/** `why` is plain text. */
export function refusedControlReply(run: Run | null, control: ControlName, why: string): string {
  const typed = command(run, controlName(control), control === "steer_clear" ? "--clear" : "");
  const others = run ? controlsTable(run) : "";
  const instead = others ? blocks("What applies now:", others) : "`/camus help` lists the ways to start a run.";
  return blocks(`${typed} changed nothing. ${inline(why)}`, instead);
}

/** Null where the status comment, or the comment that follows, already shows the effect. */
export function controlReply(run: Run, control: Control): string | null {
  switch (control.name) {
    case "steer":
      return isActive(run.status) ? "Noted for Claude's next step." : "Noted. Claude gets it once the run goes on.";
    case "steer_clear":
      return "The pending notes are dropped.";
    case "dismiss":
      return run.by === null ? `Dismissed ${listed(atMost(20, control.findings))}, for later pushes too.` : null;
    case "override":
      return "The review of this commit is overridden, on the record. A new push is reviewed as usual.";
    case "cancel":
      return run.by === null && run.kind === "gate" ? "The review is cancelled. `/camus review` starts another." : null;
    default:
      return null;
  }
}

export function busyReply(run: Run): string {
  const pull = run.pull !== null && run.pull !== run.number ? `, with pull request #${run.pull}` : "";
  const where = `Camus already has a run on #${run.number}${pull}, so nothing new was started.`;
  return blocks(where, `**${headline(run)}**`, controlsTable(run));
}

export function noAccessReply(login: string): string {
  return `Camus takes commands only from people with write access, and could not confirm it for ${person(login)}. A maintainer can repeat the command.`;
}

/** Each problem is plain text. */
export function configReply(problems: string[]): string {
  return blocks(
    "Camus did nothing, because `.github/camus.yml` has to be corrected first:",
    bullets(
      atMost(
        20,
        problems.map((problem) => inline(problem, 500)),
      ),
    ),
    "Camus reads that file from the default branch. Correct it there, then ask again.",
  );
}

export function problemReply(trouble: Trouble): string {
  return blocks("Camus could not do that.", troubleText(trouble));
}
