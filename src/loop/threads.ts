// An issue and its Camus pull request are one thread. The branch's name ties them together.
import type { Finding } from "../../schemas/finding.js";
import type { Run } from "./run.js";
import { publicLedger } from "./standing.js";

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
