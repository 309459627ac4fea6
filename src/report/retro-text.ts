// The retro in words, for a comment and for the terminal.
import prettyMs from "pretty-ms";
import { blocks, bullets, compact, count, table } from "./markup.js";
import type { Retro, Spread, Tally } from "./retro.js";
import { inline } from "./safe-text.js";

export const NOTHING_TO_LOOK_BACK_ON = "No run has come to rest yet, so there is nothing to look back on.";

/** Pairs of a label and its figures, in plain text. Those with nothing to count are left out. */
export function retroRows(retro: Retro): [string, string][] {
  const { raised, dismissed } = retro.findings;
  const rows: [string, string][] = [
    ["Outcomes", counted(retro.outcomes, String)],
    ["Converged in", counted(retro.roundsToConverge, (rounds) => count(rounds, "round"))],
    ["Stopped on", counted(retro.stopReasons, String)],
    [
      "Findings",
      raised > 0 ? `${raised} raised, ${dismissed} dismissed (${Math.round((100 * dismissed) / raised)}%)` : "",
    ],
    ["Recurring", counted(retro.recurring, (title) => `“${title}”`)],
    ["Time", percentiles(retro.seconds, (seconds) => prettyMs(seconds * 1_000))],
    ["Tokens", percentiles(retro.tokens, compact)],
  ];
  return rows.filter(([, figures]) => figures !== "");
}

export function retroReply(retro: Retro): string {
  if (retro.runs === 0) return NOTHING_TO_LOOK_BACK_ON;
  const rows = retroRows(retro).map(([label, figures]) => [label, inline(figures)]);
  const advice = bullets(retro.advice.map((line) => inline(line)));
  return blocks(`### Looking back on ${count(retro.runs, "run")} in this repository`, table(["", ""], rows), advice);
}

function counted<Value>(tally: Tally<Value>, name: (value: Value) => string): string {
  return tally.map((entry) => `${name(entry.value)}: ${entry.count}`).join(", ");
}

function percentiles(spread: Spread | null, name: (value: number) => string): string {
  return spread ? `p50 ${name(spread.p50)}, p90 ${name(spread.p90)}` : "";
}
