// An issue and its Camus pull request are one thread. The branch's name ties them together.
import type { Finding } from "../../schemas/finding.js";
import type { Stretch } from "../../schemas/request.js";
import type { Run } from "./run.js";
import { agentsWork, publicLedger } from "./standing.js";

export function branchFor(kind: "task" | "feature", issue: number): string {
  return `camus/${kind === "task" ? "issue" : "feat"}-${issue}`;
}

/** The thread that a pull request would belong to if Camus opened it. */
export function threadOfPull(number: number, branch: string): number {
  return Number(/^camus\/(?:issue|feat)-(\d+)(?:-\d+)?$/.exec(branch)?.[1] ?? number);
}

/** The findings that a new run takes over. Those of abandoned work keep their numbers and rulings, and close. */
export function inheritedLedger(previous: Run | null, pull: number | null): Finding[] {
  if (!previous) return [];
  const sameWork = pull !== null && previous.pull === pull;
  return publicLedger(previous).map((finding) =>
    finding.status === "open" && !sameWork ? { ...finding, status: "withdrawn" } : finding,
  );
}

/** The agents' work that a new run on the same pull request must still guard. */
export function inheritedWork(previous: Run): Stretch[] {
  const isGuarded = previous.rounds.some(({ commit, guarded }) => guarded && commit.sha === previous.published);
  const isClean = !publicLedger(previous).some(({ source, status }) => source === "guard" && status === "open");
  return isGuarded && isClean ? [] : agentsWork(previous);
}
