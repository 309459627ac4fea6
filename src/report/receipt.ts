import type { Receipt } from "../../schemas/receipt.js";
import { addUsage } from "../../schemas/usage.js";
import { everyTask } from "../feature/fold.js";
import { currentRound, type Round, type Run } from "../loop/run.js";
import { overrideOf, remoteOf, reviewPasses, verifyPasses, verifyState } from "../loop/standing.js";
import { findingsOf } from "./findings.js";

export function receiptOf(run: Run, round: Round): Receipt {
  const { commit, review } = round;
  const { usage, costUsd } = spentOn(run);
  const remote = remoteOf(run, commit.sha);
  return {
    format: 1,
    run: run.id,
    kind: run.kind,
    repo: `${run.repo.owner}/${run.repo.name}`,
    round: round.number,
    base: round.base,
    head: remote ?? commit.sha,
    tree: commit.tree,
    published: remote !== null,
    maker: round.maker,
    review: {
      passed: reviewPasses(run, round),
      verdict: review && {
        reviewer: review.provenance,
        correctness: review.reply.overall_correctness,
        confidence: review.reply.overall_confidence_score,
        scope: review.scope,
        parts: review.parts,
        files: review.files,
        leftOut: review.leftOut,
        reusedFrom: review.reusedFrom,
      },
      override: overrideOf(run, round),
      carried: run.carried,
    },
    verify: {
      passed: verifyPasses(run, round),
      state: verifyState(run, round),
      checks: round.verify?.checks.map(({ log: _, ...check }) => check) ?? [],
      proof: round === currentRound(run) ? run.proof : null,
    },
    findings: findingsOf(run, round).map(({ id, source, status, priority, title, path, waiver }) => {
      return { id, source, status, priority, title, path, waiver };
    }),
    tokens: { ...usage, claudeEstimateUsd: costUsd },
  };
}

/** What went into the run's commits: for a feature, its merged tasks too. */
export function spentOn(run: Run): Pick<Run, "usage" | "costUsd"> {
  return everyTask(run)
    .flatMap(({ spent }) => spent ?? [])
    .reduce(
      (sum, { usage, costUsd }) => ({
        usage: { claude: addUsage(sum.usage.claude, usage.claude), codex: addUsage(sum.usage.codex, usage.codex) },
        costUsd: sum.costUsd + costUsd,
      }),
      run,
    );
}
