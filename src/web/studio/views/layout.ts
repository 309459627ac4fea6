// The frame around every page, and the pieces that several pages use.
import { randomUUID } from "node:crypto";
import { html } from "hono/html";
import { STATUSES, type Tone } from "./labels.js";
import { type Html, plain, prose } from "./text.js";

const SECTIONS = { "/": "Runs", "/retro": "Retro", "/queues": "Queues" };

interface Frame {
  title: string;
  section?: keyof typeof SECTIONS;
  /** The address of the events on which the page's content is loaded again. */
  events?: string;
  /** Stays as it is while the content changes. */
  notice?: Html;
}

export function page({ title, section, events, notice }: Frame, content: Html): Html {
  const links = Object.entries(SECTIONS).map(([href, name]) => tab(href, name, href === section));
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8">
        <meta name="viewport" content="width=device-width, initial-scale=1">
        <meta name="color-scheme" content="light dark">
        <title>${plain(title)} · Camus</title>
        <link rel="icon" href="/assets/icon.svg">
        <link rel="stylesheet" href="/assets/studio.css">
        <script type="module" src="/assets/studio.js"></script>
      </head>
      <body>
        <a class="skip button" href="#content">Skip to the content</a>
        <header class="masthead">
          <a class="brand" href="/"><img src="/assets/icon.svg" alt="" width="26" height="26"><span>Camus</span></a>
          <nav aria-label="Studio">${links}</nav>
          <a class="button primary" href="/start">New run</a>
        </header>
        <p id="offline" role="status" hidden>Not up to date. Reconnecting…</p>
        <main>${notice}<div id="content" data-events="${events}">${content}</div></main>
      </body>
    </html>`;
}

export function problemPage(title: string, advice: string): Html {
  const content = html`<div class="empty"><h1>${title}</h1><p>${advice}</p><a class="button" href="/">All runs</a></div>`;
  return page({ title }, content);
}

export function empty(title: string, advice: Html | string, action?: Html): Html {
  return html`<div class="card empty"><h2>${title}</h2><p>${advice}</p>${action}</div>`;
}

export function alert(title: string, why: string, more?: Html): Html {
  return html`<div class="alert" role="alert"><strong>${title}</strong>${prose(why)}${more}</div>`;
}

export function card(title: string, content: Html | Html[], aside?: Html | string): Html {
  return html`<section class="card" id="${title.toLowerCase().replaceAll(" ", "-")}" aria-label="${title}">
    <header><h2>${title}</h2><span class="quiet">${aside}</span></header>${content}
  </section>`;
}

export function badge(label: string, tone: Tone): Html {
  return html`<span class="badge ${tone}">${label}</span>`;
}

export function statusBadge(status: keyof typeof STATUSES): Html {
  return badge(...STATUSES[status]);
}

export function tab(href: string, label: Html | string, isCurrent: boolean): Html {
  return html`<a href="${href}" aria-current="${isCurrent ? "page" : "false"}">${label}</a>`;
}

export function options(choices: string[][], chosen = ""): Html[] {
  return choices.map(
    ([value = "", label = value]) => html`<option value="${value}" ${value === chosen && "selected"}>${label}</option>`,
  );
}

export function hidden(fields: Record<string, string | number>): Html[] {
  return Object.entries(fields).map(([name, value]) => html`<input type="hidden" name="${name}" value="${value}">`);
}

export function nonce(): Html[] {
  return hidden({ nonce: randomUUID() });
}
