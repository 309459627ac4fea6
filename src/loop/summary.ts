import type { Summary } from "../../schemas/summary.js";
import { type Run, reviewedRounds } from "./run.js";

export function summarise(run: Run): Summary {
  const { id, kind, repo, number, status, pull, usage, costUsd, startedAt, updatedAt } = run;
  return {
    id,
    kind,
    repo: `${repo.owner}/${repo.name}`,
    number,
    status,
    reason: run.stop?.reason ?? null,
    rounds: reviewedRounds(run),
    title: run.assignment.kind === "task" ? run.assignment.task.title : run.brief.title,
    repoId: repo.id,
    pull,
    model: run.maker?.seen.model ?? null,
    usage,
    costUsd,
    startedAt,
    updatedAt,
  };
}
