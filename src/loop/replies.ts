// What a model's reply must hold beyond its schema.
import type { Finding } from "../../schemas/finding.js";
import type { FixResponse, ImplementReply, ReviewReply } from "../../schemas/replies.js";
import { clip } from "../report/safe-text.js";
import { findingId } from "./ledger.js";

const MAX_TITLE = 200;
const MAX_TEXT = 4_000;
const MAX_DECISIONS = 30;

/** Why this is an outage and not a review; null if it is a review. */
export function reviewProblem(reply: ReviewReply, rulesOn: Finding[]): string | null {
  const ruled = new Map(reply.rulings.map(({ finding, status }) => [findingId(finding), status]));
  const missing = rulesOn.filter(({ id }) => !ruled.has(id)).map(({ id }) => id);
  if (missing.length > 0) return `It gave no ruling on ${missing.join(", ")}.`;
  if (reply.findings.some(({ title }) => title.trim() === "")) return "One of its findings has no title.";
  const blocks =
    reply.findings.some(({ priority }) => priority < 3) || rulesOn.some(({ id }) => ruled.get(id) === "open");
  if (reply.overall_correctness === "patch is correct" || blocks) return null;
  return "It called the patch incorrect, and named nothing that blocks.";
}

/** The reply with overlong texts cut, and only the rulings that were asked for. */
export function tidyReview(reply: ReviewReply, rulesOn: Finding[]): ReviewReply {
  const asked = new Set(rulesOn.map(({ id }) => id));
  return {
    ...reply,
    overall_explanation: clip(reply.overall_explanation, MAX_TEXT),
    findings: reply.findings.map((finding) => ({
      ...finding,
      title: clip(finding.title.trim(), MAX_TITLE),
      body: clip(finding.body, MAX_TEXT),
      // Half a suggestion would be a wrong one.
      suggestion: (finding.suggestion?.length ?? 0) > MAX_TEXT ? null : finding.suggestion,
    })),
    rulings: reply.rulings
      .filter(({ finding }) => asked.has(findingId(finding)))
      .map((ruling) => ({ ...ruling, evidence: clip(ruling.evidence, MAX_TEXT) })),
  };
}

/** The parts of one review as a whole, which is only as good as its worst part. */
export function joinReviews(parts: ReviewReply[]): ReviewReply {
  const faulty = parts.filter((part) => part.overall_correctness === "patch is incorrect");
  const explanations = new Set((faulty.length > 0 ? faulty : parts).map((part) => part.overall_explanation));
  return {
    findings: parts.flatMap((part) => part.findings),
    rulings: parts.flatMap((part) => part.rulings),
    overall_correctness: faulty.length > 0 ? "patch is incorrect" : "patch is correct",
    overall_explanation: clip([...explanations].join("\n\n"), MAX_TEXT),
    overall_confidence_score: Math.min(...parts.map((part) => part.overall_confidence_score)),
  };
}

/** What the fixer still owes; null if it has answered everything. */
export function responsesProblem(responses: FixResponse[], owed: string[]): string | null {
  const given = new Map(tidyResponses(responses, owed).map((response) => [response.finding, response]));
  const problems = owed.flatMap((id) => {
    const response = given.get(id);
    if (!response) return [`${id} has no response.`];
    return response.status !== "fixed" && response.notes.trim() === "" ? [`${id} needs a reason in its notes.`] : [];
  });
  return problems.length > 0 ? problems.join(" ") : null;
}

/** The last response to each id that was owed. */
export function tidyResponses(responses: FixResponse[], owed: string[]): FixResponse[] {
  const byId = new Map(responses.map((response) => [findingId(response.finding), response]));
  return owed.flatMap((id) => {
    const response = byId.get(id);
    return response ? [{ ...response, finding: id, notes: clip(response.notes, MAX_TEXT) }] : [];
  });
}

export function tidyAccount({ summary, decisions }: ImplementReply): ImplementReply {
  return {
    summary: clip(summary.trim(), MAX_TEXT),
    decisions: decisions.slice(0, MAX_DECISIONS).map(({ what, why, alternative }) => ({
      what: clip(what, MAX_TEXT),
      why: clip(why, MAX_TEXT),
      alternative: alternative === null ? null : clip(alternative, MAX_TEXT),
    })),
  };
}
