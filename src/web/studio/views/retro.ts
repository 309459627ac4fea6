import { html } from "hono/html";
import { compact, count, figure } from "../../../report/markup.js";
import type { Retro, Spread, Tally } from "../../../report/retro.js";
import { REASONS, STATUSES } from "./labels.js";
import { card, empty, options, page } from "./layout.js";
import { duration, type Html, percent, words } from "./text.js";

export function retroPage(retro: Retro, repos: string[], repo: string): Html {
  const choices = options([["", "All repositories"], ...repos.map((name) => [name])], repo);
  const filter = html`<form class="filters" action="/retro">
    <select name="repo" aria-label="Repository">${choices}</select><button class="button">Show</button>
  </form>`;
  const content =
    retro.runs === 0 ? empty("Nothing to look back on", "Charts appear once a run has come to rest.") : charts(retro);
  return page(
    { title: "Retro", section: "/retro" },
    html`<div class="heading"><h1 class="grow">Retro</h1>${repos.length > 1 && filter}</div>
      <p class="lead">How the latest runs went, counted from their journals.</p>${content}`,
  );
}

function charts(retro: Retro): Html {
  const { runs, outcomes, findings, advice } = retro;
  const done = outcomes.find(({ value }) => value === "done")?.count ?? 0;
  const share = (part: number, whole: number): string => (whole > 0 ? `${Math.round((100 * part) / whole)}%` : "–");
  return html`<div class="stack">
    <dl class="tiles">
      ${tile("Ended done", share(done, runs), `${figure(done)} of ${count(runs, "run")}`)}
      ${spread("Working time", retro.seconds, (seconds) => duration(seconds * 1_000))}
      ${spread("Budget tokens a run", retro.tokens, compact)}
      ${tile("Findings dismissed", share(findings.dismissed, findings.raised), `${findings.dismissed} of ${findings.raised} raised`)}
    </dl>
    ${advice.length > 0 && card("Advice", html`<ul class="rows">${advice.map((line) => html`<li>${line}</li>`)}</ul>`)}
    <div class="charts">
      ${bars("Outcomes", outcomes, (status) => STATUSES[status], "")}
      ${bars("Rounds to converge", retro.roundsToConverge, (rounds) => [count(rounds, "round"), "busy"], "No loop has ended done yet.")}
      ${bars("Stop reasons", retro.stopReasons, (reason) => [REASONS[reason], "warn"], "No run stands stopped.")}
      ${bars("Recurring findings", retro.recurring, (title) => [title, "codex"], "No finding came up in two threads.")}
    </div>
  </div>`;
}

function tile(name: string, value: string, note: string): Html {
  return html`<div class="card"><dt>${name}</dt><dd><strong>${value}</strong><span class="quiet">${note}</span></dd></div>`;
}

function spread(name: string, values: Spread | null, show: (value: number) => string): Html {
  return values ? tile(name, show(values.p50), `median; ${show(values.p90)} at p90`) : tile(name, "–", "");
}

function bars<Value>(title: string, tally: Tally<Value>, look: (value: Value) => [string, string], none: string): Html {
  const total = tally.reduce((sum, entry) => sum + entry.count, 0);
  const rows = tally.map((entry) => {
    const [label, colour] = look(entry.value);
    return html`<li class="${colour}"><span>${words(label)}</span><strong>${figure(entry.count)}</strong>
      <svg class="bar" aria-hidden="true"><rect width="${percent(entry.count, total)}" height="100%" rx="4"/></svg></li>`;
  });
  return card(
    title,
    rows.length > 0 ? html`<ul class="body bars">${rows}</ul>` : html`<p class="body quiet">${none}</p>`,
  );
}
