// Tokens and time, as limits that code enforces.

import type { Config } from "../../schemas/config.js";
import type { Stop } from "../../schemas/events.js";
import { figure } from "../report/markup.js";
import { stopFor } from "./judge.js";
import type { Run } from "./run.js";

/** The operator's ceilings on any repository's budget. */
export interface Ceilings {
  runTokens: number;
  dayTokens: number;
}

/** A repository's weighed tokens so far today. */
export interface DaySpend {
  work: number;
  gates: number;
}

const GATES_SHARE = 1 / 5;

export function budgetUnder({ runTokens, dayTokens }: Ceilings, { budget }: Config): Config["budget"] {
  return {
    ...budget,
    run_tokens: Math.min(budget.run_tokens, runTokens),
    day_tokens: Math.min(budget.day_tokens, dayTokens),
  };
}

/** How many more tokens the run may use, and the stop that follows when it has. */
export function allowance(run: Run, day: DaySpend, ceilings: Ceilings, now: number): { tokens: number; stop: Stop } {
  const { run_tokens: runLimit, day_tokens: dayLimit } = budgetUnder(ceilings, run.config);
  const forWork = run.kind === "gate" ? Infinity : dayLimit * (1 - GATES_SHARE) - day.work;
  const today = Math.min(dayLimit - day.work - day.gates, forWork);
  const thisRun = runLimit - run.used.tokens;
  if (thisRun < today) {
    const cause = `The run has used its ${figure(runLimit)} tokens.`;
    const raise = runLimit < ceilings.runTokens ? inConfig("run_tokens") : "the server's `CAMUS_MAX_RUN_TOKENS`";
    return {
      tokens: thisRun,
      stop: stopFor("budget", { cause, remedy: retryOrRaise(raise) }),
    };
  }
  const share = run.kind === "gate" ? "" : ", less the fifth that is kept for gates";
  const raise = dayLimit < ceilings.dayTokens ? inConfig("day_tokens") : "the server's `CAMUS_MAX_DAY_TOKENS`";
  const trouble = {
    cause: `This repository has used today's ${figure(dayLimit)} tokens${share}.`,
    remedy: `Retry after midnight UTC, or raise ${raise}.`,
  };
  const midnight = new Date(now).setUTCHours(24, 0, 0, 0);
  return { tokens: today, stop: stopFor("budget", trouble, run.kind === "gate" ? midnight : null) };
}

export function msLeft(run: Run, now: number): number {
  return Math.ceil(run.config.budget.minutes * 60_000 - run.used.ms - (now - (run.clockAt ?? now)));
}

export function outOfTime(run: Run): Stop {
  return stopFor("budget", {
    cause: `The run has used its ${run.config.budget.minutes} minutes.`,
    remedy: retryOrRaise(inConfig("minutes")),
  });
}

function retryOrRaise(limit: string): string {
  return `Retry, to go on from here with a fresh budget. If that is too little, raise ${limit} first.`;
}

function inConfig(key: keyof Run["config"]["budget"]): string {
  return `\`budget.${key}\` in .github/camus.yml`;
}
