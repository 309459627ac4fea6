// What Camus says on the lines of a pull request.
import type { Finding } from "../../schemas/finding.js";
import type { FixResponse } from "../../schemas/replies.js";
import type { Round, Run } from "../loop/run.js";
import { remoteOf } from "../loop/standing.js";
import { anchor } from "./anchor.js";
import { reviewerBlockers } from "./evidence.js";
import { findingInFull, findingTitle, gravestFirst, suggestionOf } from "./findings.js";
import { fit } from "./fit.js";
import { blocks, commitLink, count, MAX_BODY, marker, ranked } from "./markup.js";
import { fenced, prose } from "./safe-text.js";

export interface InlineFinding {
  finding: Finding;
  /** Rendering waits until it is known that the finding is new. */
  comment: () => { path: string; line: number; side: "RIGHT"; start_line?: number; start_side?: "RIGHT"; body: string };
}

const MAX_SUGGESTION = 6_000;

/** The round's blocking findings that the diff has a line for. The check run lists the others too. */
export function inlineFindings(run: Run, round: Round): InlineFinding[] {
  return gravestFirst(reviewerBlockers(run, round)).flatMap((finding) => {
    const spot = anchor(round.review?.commentable ?? [], finding);
    if (!spot) return [];
    const range = spot.startLine === null ? {} : { start_line: spot.startLine, start_side: "RIGHT" as const };
    // Lines that were counted in another commit may have moved since.
    const isExact = spot.exact && finding.commit === round.commit.sha;
    const comment: InlineFinding["comment"] = () => {
      return { path: finding.path, line: spot.line, side: "RIGHT", ...range, body: inlineBody(finding, isExact) };
    };
    return [{ finding, comment }];
  });
}

export function findingMarker(id: string): string {
  return marker(`finding:${id}`);
}

export function reviewBody(run: Run, round: Round, inline: number): string {
  const others = reviewerBlockers(run, round).length - inline;
  const rest = others > 0 ? ` The check lists ${others} more.` : "";
  return `Codex raised ${count(inline, "blocking finding")} on ${commitLink(run, round.commit.sha)}.${rest}`;
}

/** For when GitHub will not take the lines. */
export function reviewBodyInFull(run: Run, round: Round, findings: Finding[]): string {
  const texts = findings.map((finding) => findingInFull(run, finding));
  return fit([...ranked(0, reviewBody(run, round, findings.length)), ...ranked(1, ...texts)], MAX_BODY);
}

/** The maker's answer in a maintainer's review thread. */
export function threadAnswer(run: Run, { status, notes }: FixResponse): string {
  const pushed = run.commits.find(({ sha }) => remoteOf(run, sha));
  const opening = {
    fixed: pushed
      ? `Addressed in ${commitLink(run, pushed.sha)}.`
      : "Claude worked on this, but **nothing was pushed**.",
    disputed: "Claude left this as it is.",
    needs_human: "Claude needs your decision here.",
  };
  return blocks(opening[status], prose(notes, 4_000));
}

function inlineBody(finding: Finding, isExact: boolean): string {
  const offer = (isExact && oneClick(finding.suggestion)) || suggestionOf(finding);
  return blocks(findingTitle(finding), prose(finding.body, 5_000), offer, findingMarker(finding.id));
}

/** A click commits these very bytes, so code that had to be made safe, or that does not fit, is only shown. */
function oneClick(suggestion: string | null): string {
  if (!suggestion || suggestion.length > MAX_SUGGESTION) return "";
  const block = fenced(suggestion, "suggestion");
  return block.includes(`\n${suggestion.replace(/\n$/, "")}\n`) && block.startsWith("`") ? block : "";
}
