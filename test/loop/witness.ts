// Keeps its own account of what happened to a run, and holds the loop to its promises. It shares none of its rules.
import assert from "node:assert/strict";
import type { Control } from "../../schemas/command.js";
import type { RunEvent, StepName } from "../../schemas/events.js";
import type { Run } from "../../src/loop/run.js";
import type { History } from "./random-steps.js";

const CAPS = { task: 3, feature_task: 3, feature: 3, plan_file: 6, pr_loop: 5, plan_loop: 5, gate: 1, plan: 1 };
const ROUNDS_GRANTED = { refine: 2, steer: 1, dismiss: 1, override: 1, replayed: 1, synced: 2 };
const GUARD = -1;

export class Witness {
  /** The priorities, by title, of the findings that stand and of those that a maintainer waived. */
  readonly #standing = new Map<string, number>();
  readonly #waived = new Map<string, number>();
  readonly #reviewed = new Set<string>();
  readonly #guarded = new Set<string>();
  readonly #verified = new Map<string, string>();
  readonly #overridden = new Set<string>();
  readonly #held = new Set<string>();
  readonly #released = new Set<string>();
  readonly #outages = new Map<StepName, number>();
  #fixes = 0;
  #granted = 0;
  #newCommits = 0;

  constructor(private readonly history: History) {}

  /** `run` is as it was before the event. */
  sees(run: Run, event: RunEvent) {
    const tip = run.tip?.sha ?? run.head!;
    this.#granted += ROUNDS_GRANTED[event.type === "controlled" ? event.control.name : event.type] ?? 0;
    if (event.type === "fixed") this.#fixes++;
    if (event.type === "replayed" || event.type === "synced") this.#newCommits++;
    if (event.type === "controlled") this.#control(run, event.control, tip);
    if (event.type === "verified") this.#verified.set(event.commit, event.result.kind);
    if (event.type === "task_merged") this.#released.add(event.head.sha);
    if (event.type === "pushed") this.#push(event.commit);
    if (event.type === "settled" && event.status === "done" && run.kind !== "plan") this.#done(run, tip);
    if (event.type === "stepped") {
      this.#outages.set(event.step, event.outage ? (this.#outages.get(event.step) ?? 0) + 1 : 0);
    }
    if (event.type === "guarded" && event.commit === tip) {
      this.#guarded.add(tip);
      if (event.tampering.length === 0) this.#standing.delete("Skip");
      else if (!this.#waived.has("Skip")) this.#standing.set("Skip", GUARD);
    }
    if (event.type === "reviewed" && event.commit === tip) {
      const { findings, rulings } = event.review.reply;
      this.#reviewed.add(tip);
      for (const { finding, status } of rulings) if (status !== "open") this.#standing.delete(titleOf(run, finding));
      for (const { title, priority } of findings) {
        if ((this.#waived.get(title) ?? 4) <= priority) continue;
        this.#waived.delete(title);
        this.#standing.set(title, priority);
      }
    }
    if (event.type === "prepared") this.#released.add(event.head.sha);
    if (event.type === "replayed") this.#released.add(event.onto.sha);
    if (this.#reviewed.has(tip) && !this.#released.has(tip)) {
      ([...this.#standing.values()].includes(0) ? this.#held : this.#released).add(tip);
    }
    assert(run.rounds.length <= 1 + this.#fixes + this.#newCommits, "a round was used up by nothing");
  }

  seesStart(run: Run, step: StepName) {
    const allowed = ["prepare", "push", "replay"].includes(step) ? 10 : 3;
    assert((this.#outages.get(step) ?? 0) < allowed, `${step} was tried too often`);
    if (step !== "fix") return;
    const tip = run.tip!.sha;
    const cap = run.kind === "gate" ? 1 : (run.config.rounds ?? CAPS[run.kind]);
    const hasNote = run.guidance.some(({ used }) => !used);
    const isRed =
      this.#verified.get(tip) === "red" ||
      (this.#verified.get(tip) === "inconclusive" && run.baseline?.result.kind === "green");
    assert(this.#fixes < cap - 1 + this.#granted, "the fixer ran past the cap");
    assert(this.#reviewed.has(tip) || this.#overridden.has(tip), "the fixer got work that nobody had reviewed");
    assert(this.#blocking(run, tip).length > 0 || isRed || hasNote, "the fixer ran with nothing to fix");
  }

  #control(run: Run, control: Control, tip: string) {
    if (["retry", "refine", "accept", "override"].includes(control.name)) this.#outages.clear();
    if (control.name === "push" || control.name === "override") this.#released.add(tip);
    if (control.name === "override") this.#overridden.add(tip);
    const dismissed = control.name === "dismiss" ? control.findings.map((id) => titleOf(run, id)) : [];
    for (const title of control.name === "accept" ? this.#blocking(run, tip) : dismissed) {
      this.#waived.set(title, this.#standing.get(title)!);
      this.#standing.delete(title);
    }
  }

  #push(commit: string) {
    const { history } = this;
    const ancestry = history.ancestry(commit);
    assert(this.#released.has(commit), "a commit was pushed before its review let it go");
    assert(!ancestry.some((sha) => this.#held.has(sha) && !this.#released.has(sha)), "a held commit was pushed");
    assert(history.head === null || ancestry.includes(history.head), "a push was not a fast-forward");
    history.head = commit;
  }

  #done(run: Run, tip: string) {
    const isChecked = run.kind === "gate" ? run.config.gate.verify : run.kind !== "plan_loop";
    assert(this.#reviewed.has(tip) || this.#overridden.has(tip), "done without a review of that commit");
    assert.deepEqual(this.#blocking(run, tip), [], "done with a finding that blocks");
    assert(run.kind === "feature_task" || this.history.ancestry(this.history.head!).includes(tip), "done, not pushed");
    if (!isChecked || run.config.verify === "none") return;
    assert(this.#verified.get(tip) === "green" && this.#guarded.has(tip), "done without a green verify of that commit");
  }

  #blocking(run: Run, tip: string) {
    const mildest = this.#overridden.has(tip) ? GUARD : Number(run.config.block_on[1]);
    return [...this.#standing].filter(([, priority]) => priority <= mildest).map(([title]) => title);
  }
}

function titleOf(run: Run, id: string) {
  return run.ledger.find((finding) => finding.id === id)!.title;
}
