// Beside a run: the two token meters, its settings, and what people told it.
import { html } from "hono/html";
import type { Control } from "../../../../schemas/command.js";
import { addUsage, totalTokens, type Usage, type Vendor, weigh } from "../../../../schemas/usage.js";
import type { ControlName } from "../../../loop/controls.js";
import { currentRound, type Run } from "../../../loop/run.js";
import { compact, figure } from "../../../report/markup.js";
import type { Dossier } from "../dossier.js";
import { WORKERS } from "./labels.js";
import { card } from "./layout.js";
import { ago, type Html, percent, plain, prose } from "./text.js";

const DEEDS: Record<ControlName, string> = {
  answer: "answered",
  accept: "accepted",
  refine: "asked for more rounds",
  dismiss: "dismissed",
  retry: "retried",
  push: "pushed a held commit",
  steer: "left a note",
  steer_clear: "cleared the notes",
  pause: "paused the run",
  resume: "resumed the run",
  cancel: "cancelled the run",
  override: "overrode the review",
};
const CHANNELS = {
  comment: "by comment",
  button: "by button",
  studio: "in Studio",
  terminal: "in a terminal",
  event: "by itself",
};

export function sidebar(dossier: Dossier): Html {
  const { run } = dossier;
  return html`${meters(dossier)}${details(run)}${run.controls.length > 0 && history(run)}`;
}

function meters({ run, tasks }: Dossier): Html {
  const usageOf = (vendor: Vendor): Usage =>
    tasks.map(({ usage }) => usage[vendor]).reduce(addUsage, run.usage[vendor]);
  const cost = tasks.reduce((sum, { costUsd }) => sum + costUsd, run.costUsd);
  // Each of a feature's tasks has a budget of its own.
  const budget = run.config.budget.run_tokens * (1 + tasks.length);
  const meter = (vendor: Vendor, estimate?: Html): Html => {
    const usage = usageOf(vendor);
    const lines: [string, string][] = [
      ["Input", figure(usage.input)],
      ["Output", figure(usage.output)],
      ["Cache", figure(usage.cacheRead + usage.cacheWrite)],
    ];
    return html`<div class="body meter ${vendor}" role="group" aria-label="${WORKERS[vendor]}">
      <p><span class="key grow">${WORKERS[vendor]}</span>${estimate}</p>
      <p><strong class="grow">${compact(totalTokens(usage))}</strong>
        <span class="quiet">${Math.round((100 * weigh(usage)) / budget)}% of budget</span></p>
      <svg class="bar" aria-hidden="true"><rect width="${percent(weigh(usage), budget)}" height="100%"/></svg>
      ${pairs(lines)}
    </div>`;
  };
  const estimate = html`<span class="quiet">$${cost.toFixed(2)} estimated</span>`;
  return card("Tokens", [meter("claude", estimate), meter("codex")], tasks.length > 0 ? "with its tasks" : "");
}

function details(run: Run): Html {
  const reviewer = (currentRound(run)?.review ?? run.rounds.at(-2)?.review)?.provenance.seen;
  const lines: [string, Html | string | null | undefined][] = [
    ["Maker", run.maker?.seen.model ?? run.options.model],
    ["Reviewer", reviewer?.model ?? run.options.reviewerModel],
    ["Effort", reviewer?.effort ?? run.options.effort],
    ["Branch", plain(run.branch)],
    ["Into", plain(run.baseBranch)],
    ["Journal", html`<a href="/runs/${run.id}/journal.json">${run.version} events as JSON</a>`],
  ];
  return card("Details", html`<div class="body">${pairs(lines)}</div>`);
}

function history({ controls }: Run): Html {
  const items = controls.toReversed().map(
    ({ control, by, via, at, why }) => html`<li>
      <p><strong>${by ?? "Camus"}</strong> ${DEEDS[control.name]} ${"findings" in control && control.findings.join(", ")}</p>
      ${prose(why ?? wordsOf(control))}<p class="quiet">${ago(at)}, ${CHANNELS[via]}</p>
    </li>`,
  );
  return card("History", html`<ol class="rows history">${items}</ol>`);
}

function wordsOf(control: Control): string {
  if ("text" in control) return control.text;
  return "reason" in control ? control.reason : "";
}

function pairs(lines: [string, Html | string | null | undefined][]): Html {
  const known = lines.filter(([, value]) => value);
  return html`<dl class="pairs">${known.map(([name, value]) => html`<dt>${name}</dt><dd>${value}</dd>`)}</dl>`;
}
