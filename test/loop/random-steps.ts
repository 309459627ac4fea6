// Every step of a run, with its result left to chance.
import type { Commit, RunEvent, StepName } from "../../schemas/events.js";
import type { VerifyResult } from "../../schemas/verify.js";
import { readyTasks } from "../../src/feature/agenda.js";
import { stopFor } from "../../src/loop/judge.js";
import { wantsVerify } from "../../src/loop/modes.js";
import { type PreparedRun, unusedGuidance } from "../../src/loop/run.js";
import { blockers, fixParents, lineSince, publishedHead, unpublished } from "../../src/loop/standing.js";
import { eventOf, finding, makerTurn, reviewed, ruling } from "../support/journal.js";

export type Pick = <T>(...choices: T[]) => T;

export const TROUBLE = { cause: "It broke.", remedy: "Mend it." };
export const TASKS = ["1", "2"].map((id) => ({ id, title: `Task ${id}`, spec: "", dependsOn: [], issue: null }));
const ACCOUNT = { summary: "Done", decisions: [] };
const DOUBTS = { question: "Which?", interpretations: [] };

/** The commits that exist, and where the branch on GitHub is. */
export class History {
  readonly #parents = new Map<string, string[]>();
  head: string | null = null;

  commit(...parents: string[]): Commit {
    const sha = `c${this.#parents.size}`;
    this.#parents.set(sha, parents);
    return { sha, tree: `tree of ${sha}`, parents, message: "" };
  }

  /** The commit and all that it builds on. */
  ancestry(sha: string): string[] {
    return [sha, ...this.#parents.get(sha)!.flatMap((parent) => this.ancestry(parent))];
  }
}

export const pointAt = (sha: string) => ({ sha, tree: `tree of ${sha}` });

/** What the step finds, given the run as it was when the step began. */
export function resultOf(step: StepName, run: PreparedRun, history: History, pick: Pick): RunEvent[] {
  const turn = { ...makerTurn, notes: unusedGuidance(run).map(({ id }) => id) };
  const clarity = () => pick("clear", "design_decision", "ambiguous" as const);
  const commit = run.tip?.sha;

  switch (step) {
    case "prepare":
      return [
        { type: "prepared", trunk: "c0", base: pointAt("c0"), head: pointAt(run.head ?? "c0"), branch: run.branch },
      ];
    case "preflight": {
      const checks = wantsVerify(run) && run.config.verify !== "none" ? ["test"] : null;
      const blocked = run.pull === null ? null : pick(null, null, null, null, TROUBLE);
      return [{ type: "cleared", checks, signed: false, blocked }];
    }
    case "baseline":
      return [{ type: "baselined", commit: run.base.sha, result: verifyResult(pick) }];
    case "plan":
      return [{ type: "planned", ...turn, plan: { tier: "standard", clarity: clarity(), ...DOUBTS, plan: "" } }];
    case "implement": {
      const task = run.tasks?.find(({ status }) => status === "pending")?.task.id ?? null;
      const made = pick(1, 1, 1, 1, 1, 0) ? history.commit(commit) : null;
      return [{ type: "implemented", ...turn, ...ACCOUNT, responses: [], commit: made, task }];
    }
    case "review": {
      const titles = pick([], [], ["A"], ["B"], ["C"], ["D"], ["A", "B"], [`New in ${commit}`]);
      const findings = titles.map((title) => finding({ title, priority: pick(0, 1, 2, 3) }));
      const rulings = blockers(run)
        .filter(({ source }) => source === "reviewer")
        .map(({ id }) => ruling(id, pick("resolved", "resolved", "withdrawn", "open")));
      return [eventOf(reviewed(findings, rulings), run)];
    }
    case "guard": {
      const skip = { path: "a.test.js", line: 1, title: "Skip", body: "", since: run.origin };
      return [{ type: "guarded", commit, tampering: pick([], [], [], [], [], [skip]) }];
    }
    case "verify":
    case "recheck":
      return [{ type: "verified", commit, result: verifyResult(pick), recheck: step === "recheck" }];
    case "fix": {
      // A fixer with a habit finds what a fickle one would escape by chance.
      const habit = run.brief.command;
      const status = () => (habit === "ask" ? "needs_human" : pick("fixed", "fixed", "disputed", "needs_human"));
      const responses = blockers(run).map(({ id }) => ({ finding: id, status: status(), notes: "Because." }));
      const made = habit === "" && pick(1, 1, 1, 0) ? history.commit(...fixParents(run)) : null;
      return [{ type: "fixed", ...turn, ...ACCOUNT, responses, commit: made }];
    }
    case "push": {
      if (run.clearance?.blocked || pick(0, 0, 0, 0, 0, 0, 0, 0, 0, 1)) {
        return [{ type: "push_declined", commit: run.clear, trouble: TROUBLE, patch: null }];
      }
      if (history.head !== publishedHead(run)) return [{ type: "head_moved", head: history.head!, trusted: true }];
      const remotes = Object.fromEntries(unpublished(run, run.clear).map(({ sha }) => [sha, sha]));
      return [{ type: "pushed", commit: run.clear, remotes, pull: 8 }];
    }
    case "replay": {
      if (pick(0, 0, 0, 0, 1)) return [{ type: "halted", stop: stopFor("conflict", TROUBLE) }];
      const onto = run.movedHead!.head;
      const commits: Commit[] = [];
      for (const { parents } of lineSince(run, run.published)) {
        commits.push(history.commit(commits.at(-1)?.sha ?? onto, ...parents.slice(1)));
      }
      return [{ type: "replayed", onto: pointAt(onto), base: run.base, commits }];
    }
    case "sync": {
      if (pick(0, 1)) return [{ type: "synced", base: run.base, commit: null }];
      const base = history.commit(run.base.sha);
      return [{ type: "synced", base: pointAt(base.sha), commit: history.commit(commit, base.sha) }];
    }
    case "proof":
      return [{ type: "proved", proof: { outcome: "no_new_tests", tests: [] } }];
    case "carry":
      return [{ type: "carried", pulls: [] }];
    case "draft_plan": {
      const plan = { clarity: clarity(), ...DOUBTS, design: "", tasks: [] };
      return [{ type: "plan_drafted", ...turn, plan, tasks: TASKS }];
    }
    case "criticise":
      return [{ type: "plan_criticised", critique: { issues: [], verdict: pick("ready", "needs_revision") } }];
    case "launch":
      return readyTasks(run.tasks!).flatMap(({ key }) => [
        { type: "task_launched", key, run: key },
        { type: "task_changed", run: key, version: 1, status: "done", stop: null, head: null },
      ]);
    case "merge": {
      const { key } = run.tasks!.find(({ status }) => status === "done")!;
      const made = history.commit(commit);
      return [{ type: "task_merged", key, commits: [made], head: pointAt(made.sha), ...ACCOUNT, waived: [] }];
    }
  }
}

function verifyResult(pick: Pick): VerifyResult {
  const kind = pick("green", "green", "green", "green", "red", "red", "inconclusive" as const);
  const outcome = kind === "green" ? "passed" : "failed";
  return { kind, checks: [{ command: "test", outcome, exitCode: 0, ms: 1, log: "" }], ...TROUBLE };
}
