// What a check run says.
import type { Finding } from "../../schemas/finding.js";
import type { Provenance } from "../../schemas/review.js";
import { currentRound, isWaiting, type Round, type Run } from "../loop/run.js";
import { isJudged, overrideOf } from "../loop/standing.js";
import { advice, controlsTable } from "./advice.js";
import { checksTable, coverage, failureLogs, guardBlockers, reviewerBlockers, tokensLine } from "./evidence.js";
import { findingInFull, findingsOf, gravestFirst, nits, waivers } from "./findings.js";
import { fit, type Part } from "./fit.js";
import { headline } from "./headline.js";
import { blocks, bullets, count, folded, MAX_BODY, person, ranked, shortSha, troubleText } from "./markup.js";
import { receiptOf, spentOn } from "./receipt.js";
import { clip, code, fenced, inline, prose, terminal } from "./safe-text.js";

interface Annotation {
  path: string;
  start_line: number;
  end_line: number;
  annotation_level: "failure";
  title: string;
  message: string;
}

export interface CheckOutput {
  title: string;
  summary: string;
  text?: string;
  annotations?: Annotation[];
}

/** As many annotations as one request takes. A second request could double them. */
const MAX_FINDINGS = 50;

/** For a check that has no result to show. */
export function stateSummary(run: Run): string {
  return blocks(`${headline(run)}.`, whatNext(run, null));
}

export function reviewSummary(run: Run, round: Round): string {
  if (!isJudged(run, round)) return blocks("This commit has no verdict yet.", whatNext(run, round));
  const override = overrideOf(run, round);
  const findings = findingsOf(run, round);
  const open = reviewerBlockers(run, round);
  const carried = (run.carried ?? []).map(
    ({ number, head, passed }) => `#${number} at ${shortSha(head)} ${passed ? "passed" : "has no passing review"}`,
  );
  const parts = [
    ...ranked(0, override ? `${person(override.by)} overrode this review: ${inline(override.reason, 1_000)}` : ""),
    ...ranked(0, bullets(carried), prose(round.review?.reply.overall_explanation ?? "", 3_000)),
    ...inFull(run, open),
    ...ranked(0, open.length > 0 ? whatNext(run, round) : "", coverage(round)),
    ...ranked(3, waivers(findings)),
    ...ranked(4, nits(run, findings)),
  ];
  return fit(parts, MAX_BODY) || "The merge group holds no pull request that Camus knows.";
}

export function verifySummary(run: Run, round: Round): string {
  const { verify } = round;
  if (!verify) return blocks("The checks have no result for this commit yet.", whatNext(run, round));
  const weakened = round.guarded ? guardBlockers(run, round) : [];
  const isTold = run.stop?.reason === "verify_inconclusive";
  const parts = [
    ...ranked(0, `The repository's checks, on a clean checkout of tree ${shortSha(round.commit.tree)}.`),
    ...ranked(1, checksTable(round), verify.kind === "inconclusive" && !isTold ? troubleText(verify) : ""),
    ...inFull(run, weakened),
    ...ranked(3, waivers(findingsOf(run, round).filter(({ source }) => source === "guard")), ...failureLogs(round)),
    ...ranked(0, verify.kind === "green" && weakened.length === 0 ? "" : whatNext(run, round)),
  ];
  return fit(parts, MAX_BODY);
}

export function receiptText(run: Run, round: Round): string {
  const receipt = receiptOf(run, round);
  const tokens = tokensLine([spentOn(run)]);
  const facts = [
    `Base ${code(receipt.base)}`,
    `Head ${code(receipt.head)}`,
    `Tree ${code(receipt.tree)}`,
    round.maker && `Written by ${who(round.maker)}`,
    round.review && `Reviewed by ${who(round.review.provenance)}, ${round.review.scope} scope`,
    tokens && `So far: ${tokens}`,
    `Run ${code(run.id)}, round ${round.number}`,
  ].flatMap((fact) => fact || []);
  const json = folded("As JSON", fenced(JSON.stringify(receipt, null, 2), "json"));
  return fit([...ranked(0, "### Receipt", bullets(facts)), ...ranked(1, json)], MAX_BODY);
}

export function annotationsOf(findings: Finding[]): Annotation[] {
  return gravestFirst(findings)
    .slice(0, MAX_FINDINGS)
    .map(({ id, priority, title, body, path, start, end }) => ({
      path: clip(terminal(path), 1_000) || ".",
      start_line: Math.max(1, start),
      end_line: Math.max(1, end),
      annotation_level: "failure",
      title: clip(terminal(`${id} · P${priority} ${title}`), 200),
      message: clip(terminal(body), 4_000).trim() || id,
    }));
}

function inFull(run: Run, findings: Finding[]): Part[] {
  const shown = gravestFirst(findings).slice(0, MAX_FINDINGS);
  const others = findings.length - shown.length;
  return [
    ...ranked(2, ...shown.map((finding) => findingInFull(run, finding))),
    ...ranked(0, others > 0 ? `And ${count(others, "more finding")}.` : ""),
  ];
}

/** The gate posts no comment, so its check has to say what to do. */
function whatNext(run: Run, round: Round | null): string {
  if (round !== currentRound(run) || !isWaiting(run.status)) return "";
  const { stop } = run;
  const counsel = stop && (stop.trouble ? troubleText(stop.trouble) : advice(run, stop));
  return blocks(
    "### What next",
    counsel ?? "",
    stop?.retryAt ? "Camus tries again by itself." : "",
    controlsTable(run),
  );
}

function who({ asked, seen, cli, endpoint }: Provenance): string {
  const named = (model: string | null, effort: string | null): string =>
    (model === null ? "the default model" : code(model)) + (effort ? ` at ${inline(effort, 20)} effort` : "");
  const wish = named(asked.model, asked.effort);
  return `${named(seen.model, seen.effort)} (asked for: ${wish}; CLI ${inline(cli, 60)}; ${endpoint} endpoint)`;
}
