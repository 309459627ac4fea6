// When a review of the same change stands in for a new one, so that no verdict is paid for twice or rerolled.
import type { Scope } from "../../schemas/config.js";
import type { Finding } from "../../schemas/finding.js";
import type { Review, Verdict } from "../../schemas/review.js";
import { Effort } from "../../schemas/usage.js";
import { applyReview, findingKey } from "./ledger.js";
import { reviewEffort, scopeOf } from "./modes.js";
import { currentRound, type Run } from "./run.js";
import { isBlocking } from "./standing.js";

/** A plan is not read as code, and a feature's task is not a change to its target branch. */
export function keepsVerdicts(run: Run): boolean {
  return run.kind !== "plan_loop" && run.kind !== "feature_task";
}

/** The stored verdict as this run's review; null unless it answers the same question at least as thoroughly. */
export function reuse(run: Run, verdict: Verdict): Review | null {
  const { review } = verdict;
  const asksMore = run.assignment.kind !== "none" || run.brief.command !== "" || run.guidance.length > 0;
  const thorough = isThoroughEnough(review.scope, review.provenance.asked.effort ?? "low", run);
  if (asksMore || run.rounds.length > 1 || run.commits.length > 0 || !thorough) return null;

  // That reviewer ruled on none of this thread's findings. If they alone would block, a new review must.
  const stood = new Set(review.reply.findings.map(({ title, code_location }) => keyAt(title, code_location)));
  const ledger = applyReview(run.ledger, review.reply, 1, verdict.commit);
  const blocking = ledger.filter((finding) => finding.source === "reviewer" && isBlocking(run, finding));
  if (blocking.length > 0 && !blocking.some((finding) => stood.has(findingKey(finding)))) return null;
  const { run: source, thread, commit } = verdict;
  return { ...review, reusedFrom: { run: source, thread, commit } };
}

/** Whether the run reviews as thoroughly as the gate would. Its options can ask for less. */
export function standsForGate(run: Run): boolean {
  return isThoroughEnough(scopeOf(run), reviewEffort(run), { ...run, options: {}, plan: null, rounds: [] });
}

/** A review that needs no ledger to be understood: it lists every finding that stood after it. */
export function toVerdict(run: Run, review: Review, commit: string): Verdict {
  const ledger = applyReview(run.ledger, review.reply, currentRound(run)?.number ?? 1, commit);
  // A maintainer's ruling belongs to this thread, so another one with the same change must see the finding.
  const stands = ({ source, status }: Finding): boolean =>
    source === "reviewer" && status !== "resolved" && status !== "withdrawn";
  const touched = new Set([...review.files, ...review.leftOut.map(({ path }) => path)]);
  const findings = ledger
    .filter((finding) => stands(finding) && (finding.status === "open" || touched.has(finding.path)))
    .map(({ priority, title, body, path, start, end, suggestion, confidence }) => ({
      priority,
      title,
      body,
      code_location: `${path}:${start}-${end}`,
      confidence_score: confidence.at(-1) ?? 1,
      same_as: null,
      suggestion,
    }));
  const reply = { ...review.reply, findings, rulings: [] };
  return { review: { ...review, reply, commentable: [] }, run: run.id, thread: run.thread, commit };
}

function isThoroughEnough(scope: Scope, effort: Effort, run: Run): boolean {
  const isDeep = Effort.options.indexOf(effort) >= Effort.options.indexOf(reviewEffort(run));
  return isDeep && (scope === "full" || scopeOf(run) === "light");
}

function keyAt(title: string, location: string): string {
  return findingKey({ source: "reviewer", title, path: location.slice(0, location.lastIndexOf(":")) });
}
