// The frame and the form fields that every set-up page shares.
import { readFile } from "node:fs/promises";
import { Hono } from "hono";
import { html } from "hono/html";
import type { Html } from "../studio/views/text.js";
import type { Fields } from "./answers.js";

export interface Form {
  values: Fields;
  problems: Fields;
}

const STEPS = ["GitHub App", "Model keys", "Repositories"] as const;
const STYLES = new URL(import.meta.resolve("#root/public/styles/setup.css"));

export function setupStyles(): Hono {
  return new Hono().get("/setup/setup.css", async (c) =>
    c.body(await readFile(STYLES), 200, { "content-type": "text/css; charset=utf-8" }),
  );
}

/** With no step, all of them are done. */
export function page(step: (typeof STEPS)[number] | null, title: string, content: Html): Html {
  const current = step ? STEPS.indexOf(step) : STEPS.length;
  const steps = STEPS.map((name, index) =>
    index === current
      ? html`<li aria-current="step">${name}</li>`
      : html`<li class="${index < current ? "done" : "ahead"}">${name}</li>`,
  );
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${title} · Camus</title>
        <link rel="icon" href="/assets/icon.svg" />
        <link rel="stylesheet" href="/assets/studio.css" />
        <link rel="stylesheet" href="/setup/setup.css" />
      </head>
      <body>
        <header class="masthead">
          <span class="brand"><img src="/assets/icon.svg" alt="" width="26" height="26" />Camus</span>
          <span class="quiet">Set-up</span>
        </header>
        <main>
          <ol class="steps">${steps}</ol>
          <section class="card roomy"><h1>${title}</h1>${content}</section>
        </main>
      </body>
    </html>`;
}

export function field(
  { values, problems }: Form,
  input: { name: string; label: string; hint: string; example?: string; secret?: boolean },
): Html {
  const { name, label, hint, example = "", secret } = input;
  const problem = problems[name];
  return html`<div class="field">
    <label for="${name}">${label}</label>
    <input id="${name}" name="${name}" type="${secret ? "password" : "text"}" value="${secret ? "" : values[name]}"
      placeholder="${example}" aria-describedby="${name}-note" aria-invalid="${problem ? "true" : "false"}"
      autocomplete="off" autocapitalize="none" spellcheck="false" />
    <p id="${name}-note" role="${problem ? "alert" : "note"}">${problem ?? hint}</p>
  </div>`;
}
