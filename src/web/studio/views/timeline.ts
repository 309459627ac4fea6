import { html } from "hono/html";
import type { Span } from "../spans.js";
import { STEPS, WORKERS } from "./labels.js";
import { card } from "./layout.js";
import { duration, type Html, percent, words } from "./text.js";

/** An outage that lasts for hours leaves a row for each try. */
const MAX_ROWS = 150;

export function timelineCard(spans: Span[]): Html {
  const length = spans.reduce((longest, { offset, ms }) => Math.max(longest, offset + ms), 0);
  const shares = Object.entries(WORKERS).map(([worker, name]) => {
    const ms = spans.reduce((sum, span) => sum + (STEPS[span.step][1] === worker ? span.ms : 0), 0);
    return ms > 0 && html`<li class="${worker}"><span class="key">${name}</span> <strong>${duration(ms)}</strong></li>`;
  });
  const earlier = spans.length > MAX_ROWS && html`<li class="gap">${spans.length - MAX_ROWS} earlier steps</li>`;
  return card(
    "Timeline",
    html`<div class="body"><ul class="legend" aria-label="Time by worker">${shares}</ul>
      <ol class="timeline">${earlier}${spans.slice(-MAX_ROWS).map((span) => row(span, length))}</ol></div>`,
    `${duration(length)} of work`,
  );
}

function row({ step, offset, ms, underWay, outage, waitedMs }: Span, length: number): Html {
  const [name, worker] = STEPS[step];
  // Even the quickest step leaves a mark, inside the drawing.
  const drawn = Math.max(ms, length / 200);
  return html`${waitedMs > 0 && html`<li class="gap">Waited ${duration(waitedMs)}</li>`}
    <li class="${outage ? "bad" : worker} ${underWay && "under-way"}">
      <span>${name}</span>
      <svg aria-hidden="true">
        <rect x="${percent(Math.min(offset, length - drawn), length)}" width="${percent(drawn, length)}" height="100%" rx="3"/>
      </svg>
      <span class="quiet">${duration(ms)}${underWay && html`<span class="unseen"> so far</span>`}</span>
      ${outage && html`<small>Could not run: ${words(outage)}</small>`}
    </li>`;
}
