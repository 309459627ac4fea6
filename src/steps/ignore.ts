import { runInNewContext } from "node:vm";
import type { FileChange } from "../../schemas/change.js";
import { stopFor } from "../loop/judge.js";
import { ignoredBy } from "../loop/left-out.js";
import { Setback } from "./step.js";

/** Short enough for the runner to keep its leases meanwhile. */
const MATCH_MS = 1_500;

/** A pattern with many stars can take years on one path, and would hold up every run of this runner. */
export function ignoredAmong(changes: FileChange[], patterns: string[]): Set<FileChange> {
  if (patterns.length === 0) return new Set();
  const match = (): Set<FileChange> => new Set(changes.filter(ignoredBy(patterns)));
  try {
    return runInNewContext("match()", { match }, { timeout: MATCH_MS });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    const cause = "The patterns in reviewer.ignore take too long to match.";
    throw new Setback({
      stop: stopFor("budget", { cause, remedy: "Use fewer patterns and fewer stars, then retry." }),
    });
  }
}
