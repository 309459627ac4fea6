// What past runs have to teach. It only counts, and calls no model.
import type { Reason, Status } from "../../schemas/events.js";
import type { Finding } from "../../schemas/finding.js";
import { weigh } from "../../schemas/usage.js";
import { groupBy } from "../basics/group-by.js";
import { findingKey } from "../loop/ledger.js";
import { MODES } from "../loop/modes.js";
import { isActive, type Run, reviewedRounds } from "../loop/run.js";

/** With fewer cases than this, a share says nothing. */
const ENOUGH = 10;
const MAX_RECURRING = 5;

/** Each value with how often it occurs. */
export type Tally<Value> = { value: Value; count: number }[];

export interface Spread {
  p50: number;
  p90: number;
}

export interface Retro {
  /** Runs that have come to rest. A feature counts once, with its tasks' tokens and findings. */
  runs: number;
  outcomes: Tally<Status>;
  /** Of the loops that ended `done`, fewest rounds first. */
  roundsToConverge: Tally<number>;
  /** Where runs stand stopped now. */
  stopReasons: Tally<Reason>;
  /** Titles of blocking findings that came up in more than one thread. */
  recurring: Tally<string>;
  /** The reviewer's P0 to P2 findings, and how many of them maintainers dismissed. */
  findings: { raised: number; dismissed: number };
  /** Working time, without queueing or waiting for people. */
  seconds: Spread | null;
  /** Weighed as budgets weigh them. */
  tokens: Spread | null;
  advice: string[];
}

/** `all` holds features' tasks beside the other runs, newest first. */
export function retroOf(all: Run[]): Retro {
  const rested = all.filter(({ status }) => !isActive(status));
  const runs = rested.filter(({ kind }) => kind !== "feature_task");
  const byId = new Map(all.map((run) => [run.id, run]));
  const withTasks = (run: Run): Run[] => [run, ...(run.tasks ?? []).flatMap((task) => byId.get(task.run ?? "") ?? [])];
  const total = (measure: (run: Run) => number): number[] =>
    runs
      .filter(({ status }) => status !== "cancelled")
      .map((run) => withTasks(run).reduce((sum, one) => sum + measure(one), 0));
  const converged = rested.filter(({ kind, status }) => status === "done" && MODES[kind].fixes);
  const findings = findingsOf(rested);

  const figures = {
    runs: runs.length,
    outcomes: tally(runs.map(({ status }) => status)),
    roundsToConverge: tally(converged.map(reviewedRounds)).sort((a, b) => a.value - b.value),
    stopReasons: tally(runs.flatMap(({ stop }) => stop?.reason ?? [])),
    recurring: recurring(findings),
    findings: {
      raised: findings.length,
      dismissed: findings.filter(({ finding }) => finding.status === "dismissed").length,
    },
    seconds: spread(total((run) => Math.round(workingMs(run) / 1_000))),
    tokens: spread(total(({ usage }) => weigh(usage.claude) + weigh(usage.codex))),
  };
  return { ...figures, advice: adviceOn(figures) };
}

/** The time in which at least one step was under way. */
function workingMs({ timeline }: Run): number {
  let [total, coveredUntil] = [0, 0];
  for (const { endedAt, ms } of timeline.toSorted((a, b) => a.endedAt - a.ms - (b.endedAt - b.ms))) {
    total += Math.max(0, endedAt - Math.max(coveredUntil, endedAt - ms));
    coveredUntil = Math.max(coveredUntil, endedAt);
  }
  return total;
}

/** A thread's runs inherit its ledger, so each finding is taken once, as the newest run has it. */
function findingsOf(runs: Run[]): { thread: string; finding: Finding }[] {
  const found = new Map<string, { thread: string; finding: Finding }>();
  for (const run of runs) {
    const thread = `${run.repo.id} ${run.thread}`;
    for (const finding of run.ledger.filter(({ source, priority }) => source === "reviewer" && priority < 3)) {
      const key = `${thread} ${findingKey(finding)}`;
      if (!found.has(key)) found.set(key, { thread, finding });
    }
  }
  return [...found.values()];
}

function recurring(findings: ReturnType<typeof findingsOf>): Tally<string> {
  const kinds = new Map<string, { value: string; threads: Set<string> }>();
  for (const { thread, finding } of findings) {
    const key = findingKey({ ...finding, path: "" });
    const kind = kinds.get(key) ?? { value: finding.title, threads: new Set() };
    kinds.set(key, { ...kind, threads: kind.threads.add(thread) });
  }
  return [...kinds.values()]
    .map(({ value, threads }) => ({ value, count: threads.size }))
    .filter(({ count }) => count > 1)
    .sort((a, b) => b.count - a.count)
    .slice(0, MAX_RECURRING);
}

function adviceOn({ runs, stopReasons, roundsToConverge, recurring, findings }: Omit<Retro, "advice">): string[] {
  const stops = (...reasons: Reason[]): number => sum(stopReasons.filter(({ value }) => reasons.includes(value)));
  const often = (count: number, of: number, share: number): boolean => of >= ENOUGH && count >= of * share;
  const slow = sum(roundsToConverge.filter(({ value }) => value > 2));
  const rules: [boolean, string][] = [
    [
      often(findings.dismissed, findings.raised, 0.3),
      "Many findings are dismissed. Say what does not matter in reviewer.instructions, or set block_on: P1.",
    ],
    [
      often(slow, sum(roundsToConverge), 0.3),
      "Many loops need three rounds or more. Smaller issues, or a plan first, converge sooner.",
    ],
    [
      often(stops("no_verifier", "verify_inconclusive", "base_red"), runs, 0.2),
      "Runs often stop on the checks themselves. Set setup and verify in .github/camus.yml, and keep the base green.",
    ],
    [often(stops("budget"), runs, 0.2), "Runs often use up their budget. Raise it, or split the work."],
    [often(stops("infra_error"), runs, 0.2), "Runs often fail on outages. Run camus doctor on the server."],
    [
      findings.raised >= ENOUGH && (recurring[0]?.count ?? 0) >= 3,
      "The same finding keeps coming back. A line about it in CLAUDE.md or AGENTS.md would prevent it.",
    ],
  ];
  return rules.flatMap(([applies, advice]) => (applies ? [advice] : []));
}

function tally<Value>(values: Value[]): Tally<Value> {
  return [...groupBy(values, (value) => value)]
    .map(([value, same]) => ({ value, count: same.length }))
    .sort((a, b) => b.count - a.count);
}

function sum(entries: Tally<unknown>): number {
  return entries.reduce((total, { count }) => total + count, 0);
}

/** By nearest rank, so each figure is one that a run really had. */
function spread(values: number[]): Spread | null {
  const sorted = values.toSorted((a, b) => a - b);
  const at = (share: number): number => sorted[Math.ceil(share * sorted.length) - 1] ?? 0;
  return sorted.length > 0 ? { p50: at(0.5), p90: at(0.9) } : null;
}
