// Why a run stopped, what Camus would do, and what can be typed.
import type { Reason, Stop } from "../../schemas/events.js";
import { applicableControls, type ControlName } from "../loop/controls.js";
import { leaning } from "../loop/judge.js";
import { hasP0, MODES } from "../loop/modes.js";
import { EXTRA_ROUNDS } from "../loop/patience.js";
import { isWaiting, type Run } from "../loop/run.js";
import { blockers } from "../loop/standing.js";
import { atMost, command, listed, table } from "./markup.js";

/** Plain text, to follow a colon. */
const REASONS: Record<Reason, string> = {
  deferred: "Claude needs your decision",
  verification_changed: "the change weakens the checks",
  oscillating: "a finding came back after it was closed",
  stuck: "Claude and Codex disagree",
  no_progress: "the fixes are not gaining ground",
  base_red: "the checks fail on the base branch too",
  verify_failed: "the checks fail",
  round_cap: "findings are still open after the last round",
  verify_inconclusive: "the checks could not run",
  no_verifier: "there are no checks to run",
  infra_error: "a step could not run",
  budget: "the budget is used up",
  conflict: "the branch changed under the work",
  push_refused: "the commits could not be pushed",
};

/** What follows each control's name, and what it does. */
const CONTROLS: Record<ControlName, [string, string]> = {
  answer: ["TEXT", "Answer the question"],
  accept: ["", "Take this commit as it is, with its open findings on the record"],
  refine: ["[TEXT]", `Run ${EXTRA_ROUNDS} more rounds, with your text as binding guidance`],
  dismiss: ["F2 REASON", "Close a finding for good"],
  retry: ["", "Read the configuration again and go on, with a fresh budget"],
  push: ["", "Publish a commit that is held back"],
  steer: ["TEXT", "Leave a note for Claude's next step"],
  steer_clear: ["--clear", "Drop the notes that are not used yet"],
  pause: ["", "Pause after the present step"],
  resume: ["", "Go on after a pause"],
  cancel: ["", "End the run"],
  override: ["REASON", "Pass this commit's review, on the record"],
};

export function reasonWords(run: Run, { reason, trouble }: Stop): string {
  if (trouble?.gist) return trouble.gist;
  return reason === "round_cap" && !MODES[run.kind].fixes ? "the review found problems" : REASONS[reason];
}

export function controlName(name: ControlName): string {
  return name === "steer_clear" ? "steer" : name;
}

/** The controls that apply to the run as it stands; without a run, all of them. */
export function controlsTable(run: Run | null): string {
  const names = run ? applicableControls(run).filter((name) => helps(run, name)) : Object.keys(CONTROLS);
  const open = run && (blockers(run)[0] ?? run.ledger.find(({ status }) => status === "open"));
  const rows = (names as ControlName[]).map((name) => {
    const [rest, effect] = CONTROLS[name];
    return [command(run, controlName(name), rest.replace("F2", open?.id ?? "F2")), effect];
  });
  return table(["Comment", "To"], rows);
}

/** One recommendation, and only of something that applies. A stop with a trouble has its remedy instead. */
export function advice(run: Run, stop: Stop): string {
  if (stop.trouble) return "";
  const controls = applicableControls(run);
  const findings = blockers(run).filter(({ id }) => stop.findings.includes(id));
  const ids =
    listed(
      atMost(
        5,
        findings.map(({ id }) => id),
      ),
    ) || "what is open";
  const [accept, refine] = [command(run, "accept"), command(run, "refine", "TEXT")];
  const mayAccept = controls.includes("accept") && !hasP0(blockers(run));
  const orAccept = (when: string): string => (mayAccept ? ` ${when}, ${accept}.` : "");
  if (!controls.includes("refine")) {
    const loop = "Push a fix, or comment `/camus-loop` to have Claude make one.";
    return stop.reason === "base_red" ? "Repair the base branch, and merge it into this one." : loop;
  }
  switch (stop.reason) {
    case "deferred":
      return `Read Claude's question on ${ids}, and give your ruling with ${refine}.${orAccept("If it can stay")}`;
    case "verification_changed":
      return `Read ${ids}, and have the checks restored with ${refine}.${orAccept("If the change is meant")}`;
    case "oscillating":
      return `The fixes for ${ids} undo each other. Say which way it should go with ${refine}.`;
    case "base_red":
      return `Repair the base branch and merge it into this one, or have Claude try with ${refine}.`;
    case "verify_failed":
      return `Read the failure below, and point Claude at the cause with ${refine}.`;
    case "stuck":
      if (!reviewerWavers(run, stop)) return `${refine}, saying how to settle ${ids}. Codex stands by its view.`;
      return advisedControl(run, stop) === "accept"
        ? `${accept}. Codex has grown less sure of ${ids}, and nothing else blocks.`
        : `${refine}. Codex has grown less sure of ${ids}, but ${whyNotAccept(run, stop)}.`;
    case "no_progress":
      return `${refine}, saying what approach to take to ${ids}.${orAccept("If you can live with what is open")}`;
    default:
      return `${command(run, "refine")}, for ${EXTRA_ROUNDS} more rounds on ${ids}.${orAccept("If you can live with what is open")}`;
  }
}

/** The control that the advice, or a trouble's remedy, leads with. */
export function advisedControl(run: Run, stop: Stop): ControlName {
  if (stop.trouble) return "retry";
  return reviewerWavers(run, stop) && whyNotAccept(run, stop) === null ? "accept" : "refine";
}

/** `accept` waives all that blocks, so it is advised only where the doubt covers all of it. */
function whyNotAccept(run: Run, stop: Stop): string | null {
  if (!applicableControls(run).includes("accept")) return "the checks have yet to pass";
  if (blockers(run).some(({ id }) => !stop.findings.includes(id))) return "other findings block too";
  return hasP0(blockers(run)) ? "a P0 is too grave to pass on a doubt" : null;
}

function reviewerWavers(run: Run, stop: Stop): boolean {
  const disputed = stop.reason === "stuck" ? blockers(run).filter(({ id }) => stop.findings.includes(id)) : [];
  return disputed.length > 0 && disputed.every((finding) => leaning(finding) === "accept");
}

/** Some controls are allowed at a stop, but would lead straight back to it or away from the question. */
function helps(run: Run, name: ControlName): boolean {
  if (!isWaiting(run.status)) return true;
  if (name === "retry") return run.stop?.trouble != null || run.stop?.findings.length === 0;
  if (name === "override") return run.kind === "gate";
  return name === "dismiss" ? blockers(run).length > 0 : name !== "steer";
}
