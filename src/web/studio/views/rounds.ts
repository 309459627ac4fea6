import { html } from "hono/html";
import type { CheckResult, Proof, VerifyResult } from "../../../../schemas/verify.js";
import { MODES, roundCap } from "../../../loop/modes.js";
import { currentRound, type Round, type Run } from "../../../loop/run.js";
import { isHeld, isJudged, remoteOf, reviewPasses, verifyPasses, verifyState } from "../../../loop/standing.js";
import { isUnderWay, reviewWords, verifyWords } from "../../../report/evidence.js";
import { atMost, count } from "../../../report/markup.js";
import type { Dossier } from "../dossier.js";
import type { Tone } from "./labels.js";
import { badge, card } from "./layout.js";
import { duration, type Html, output, plain, prose } from "./text.js";

const OUTCOMES: Record<CheckResult["outcome"], [string, Tone]> = {
  passed: ["Passed", "good"],
  flaky: ["Flaky", "warn"],
  failed: ["Failed", "bad"],
  modified_files: ["Changed files", "bad"],
  missing_tool: ["Tool missing", "warn"],
  timed_out: ["Timed out", "warn"],
  no_tests: ["No tests", "warn"],
};

const BASELINES: Record<VerifyResult["kind"], [string, Tone]> = {
  green: ["Checks pass", "good"],
  red: ["Checks fail", "bad"],
  inconclusive: ["The checks could not run", "warn"],
};

const PROOFS: Partial<Record<Proof["outcome"], string>> = {
  fail_on_base: "The new tests fail without this change.",
  pass_on_base: "The new tests also pass without this change, so they do not show that it works.",
};

export function roundsCard({ run, rawReviews }: Dossier): Html {
  const base =
    run.baseline &&
    html`<details class="fold" id="baseline">
    <summary><strong class="grow">Base <code>${run.baseline.commit.slice(0, 7)}</code></strong>
      <span class="axes">${badge(...BASELINES[run.baseline.result.kind])}</span></summary>
    <div class="body">${checks(run.baseline.result)}</div>
  </details>`;
  const rounds = run.rounds.map((round) => roundFold(run, round, rawReviews));
  return card(
    "Rounds",
    html`${base}${rounds}`,
    `${run.rounds.length} of at most ${Math.max(roundCap(run), run.rounds.length)}`,
  );
}

/** The review and the checks, a badge each. */
export function axes(run: Run, round: Round): Html {
  const pending = isUnderWay(run, round) ? "busy" : "calm";
  const review = isJudged(run, round) ? (reviewPasses(run, round) ? "good" : "bad") : pending;
  const tones = { off: "calm", unknown: pending, inconclusive: "warn", red: "bad", green: "warn" } as const;
  const verify = verifyPasses(run, round) ? "good" : tones[verifyState(run, round)];
  return html`<span class="axes">${badge(reviewWords(run, round), review)}
    ${MODES[run.kind].subject === "code" && badge(verifyWords(run, round), verify)}</span>`;
}

/** A link once the commit is on GitHub, and until then a word on why it is not. */
export function commitOf(run: Run, round: Round): Html {
  const remote = remoteOf(run, round.commit.sha);
  if (remote) return html`<a href="${run.repo.htmlUrl}/commit/${remote}"><code>${remote.slice(0, 7)}</code></a>`;
  const held = isHeld(run) && round === currentRound(run);
  return html`<code>${round.commit.sha.slice(0, 7)}</code> ${held ? badge("Held", "warn") : badge("Not pushed", "calm")}`;
}

function roundFold(run: Run, round: Round, rawReviews: string[]): Html {
  const { number, verify } = round;
  const isCurrent = round === currentRound(run);
  const own = rawReviews.filter((name) => name.startsWith(`${number}:`));
  const raw = own.map(
    (name, index) =>
      html`<a href="/runs/${run.id}/reviews/${encodeURIComponent(name)}">Raw review${own.length > 1 && ` ${index + 1}`}</a>`,
  );
  const proof = isCurrent && run.proof && PROOFS[run.proof.outcome];
  return html`<details class="fold" id="round-${number}" ${isCurrent && "open"}>
    <summary><strong class="grow">Round ${number}</strong>${axes(run, round)}</summary>
    <div class="body">
      ${verdict(round)}${verify && checks(verify)}${proof && html`<p>${proof}</p>`}
      <p class="links"><span>${commitOf(run, round)}</span><a href="/runs/${run.id}/diff?round=${number}">Diff</a>
        <a href="/runs/${run.id}/rounds/${number}/receipt.json">Receipt</a>${raw}</p>
    </div>
  </details>`;
}

function verdict({ review }: Round): Html | null {
  if (!review) return null;
  const { reply, provenance, files, leftOut, reusedFrom } = review;
  const skipped = atMost(
    10,
    leftOut.map(({ path, why }) => `${plain(path)} (${why})`),
  );
  return html`<blockquote class="codex"><span class="facts quiet"><span class="key">Codex</span>
      <span>${provenance.seen.model}</span>${provenance.seen.effort && html`<span>${provenance.seen.effort} effort</span>`}
      <span>${count(files.length, "file")}</span>
      ${reusedFrom && html`<span><a href="/runs/${reusedFrom.run}">Reused from an earlier run</a></span>`}</span>
    ${prose(reply.overall_explanation)}${skipped.length > 0 && html`<p class="quiet">Left out: ${skipped.join(", ")}</p>`}
  </blockquote>`;
}

function checks(result: VerifyResult): Html {
  const rows = result.checks.map(
    ({ command, outcome, exitCode, ms, log }) => html`<div class="check">
      <p><samp class="grow">${plain(command)}</samp>
        <span class="quiet">${Boolean(exitCode) && `exit ${exitCode} · `}${duration(ms)}</span>${badge(...OUTCOMES[outcome])}</p>
      ${log && output(log)}
    </div>`,
  );
  return html`${result.kind === "inconclusive" && prose(`${result.cause}\n${result.remedy}`)}${rows}`;
}
