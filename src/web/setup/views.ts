import { html } from "hono/html";
import type { Vendor } from "../../../schemas/usage.js";
import { type Manifest, webUrlOf } from "../../github/manifest.js";
import type { Html } from "../studio/views/text.js";
import type { Registration, Settled } from "./answers.js";
import { type Form, field, page } from "./layout.js";

const FIELDS = {
  organisation: { label: "Organisation", hint: "Leave it empty for your personal account.", example: "acme" },
  address: { label: "This server's address", hint: "GitHub sends events here, so it must be able to reach it." },
  relay: {
    label: "Relay channel",
    hint: "Camus fetches events from it instead. Anyone who knows the channel can read them.",
    example: "https://smee.io/…",
  },
  github: { label: "GitHub's address", hint: "Leave it empty for github.com.", example: "https://github.example.com" },
};
const KEYS = {
  claude: { label: "Anthropic API key", hint: "Claude plans, writes and fixes.", example: "sk-ant-…" },
  codex: { label: "OpenAI API key", hint: "Codex reviews every change.", example: "sk-…" },
};

export function appPage(form: Form, settled: Settled): Html {
  const ask = (name: keyof typeof FIELDS): Html => field(form, { name, ...FIELDS[name] });
  const folded = (name: keyof typeof FIELDS, summary: string, open = false): Html =>
    html`<details ${open || form.values[name] ? "open" : ""}><summary>${summary}</summary>${ask(name)}</details>`;
  const relay = folded("relay", "This server has no public address", Boolean(form.problems.address));
  return page(
    "GitHub App",
    "Create your GitHub App",
    html`<p>Camus works through a private App that you own. Its key stays on this server.</p>
      <form method="post" action="/setup/app" class="form">
        ${ask("organisation")} ${settled.relayUrl ? "" : [ask("address"), relay]}
        ${settled.apiUrl ? "" : folded("github", "I use GitHub Enterprise")}
        <button class="button primary">Continue</button>
      </form>`,
  );
}

export function confirmPage({ apiUrl, organisation, hookUrl }: Registration, manifest: Manifest, action: string): Html {
  const granted = (level: string): string =>
    Object.entries(manifest.default_permissions)
      .flatMap(([name, given]) => (given === level ? [name.replaceAll("_", " ")] : []))
      .join(", ");
  return page(
    "GitHub App",
    "Confirm on GitHub",
    html`<p>GitHub asks you to name the App, then sends you back here.</p>
      <dl>
        <dt>Owner</dt><dd>${organisation ?? "Your account"} on ${new URL(webUrlOf(apiUrl)).host}</dd>
        <dt>Events go to</dt><dd>${hookUrl}</dd>
        <dt>It may write</dt><dd>${granted("write")}</dd>
        <dt>It may read</dt><dd>${granted("read")}</dd>
      </dl>
      <form method="post" action="${action}" class="actions">
        <input type="hidden" name="manifest" value="${JSON.stringify(manifest)}" />
        <button class="button primary">Create the App</button>
        <a class="button" href="/setup">Back</a>
      </form>`,
  );
}

export function keysPage(form: Form, missing: Vendor[]): Html {
  return page(
    "Model keys",
    "Add your model keys",
    html`<p>Each is checked with its vendor, at no cost, and kept on this server. No agent or test ever sees one.</p>
      <form method="post" action="/setup/keys" class="form">
        ${missing.map((name) => field(form, { name, secret: true, ...KEYS[name] }))}
        <button class="button primary">Check and save</button>
      </form>`,
  );
}

export function troublePage(title: string, explanation: string): Html {
  const again = html`<div class="actions"><a class="button" href="/setup">Start again</a></div>`;
  return page("GitHub App", title, html`<p>${explanation}</p>${again}`);
}

export function installPage(appName: string, installUrl: string): Html {
  return page(
    "Repositories",
    "Choose repositories",
    html`<p>The server is live. Install ${appName} on the repositories that it should work in.</p>
      <div class="actions">
        <a class="button primary" href="${installUrl}">Install on GitHub</a>
        <a class="button" href="/">Open Studio</a>
      </div>`,
  );
}

export function readyPage(installUrl: string): Html {
  return page(
    null,
    "Camus is ready",
    html`<dl>
        <dt>On an issue</dt><dd>Comment <code>/camus</code>, or add the label <code>camus</code>.</dd>
        <dt>Pull requests</dt><dd>Each one that is not a draft is reviewed from now on.</dd>
        <dt>If in doubt</dt><dd>Run <code>camus doctor</code> on this server.</dd>
      </dl>
      <div class="actions">
        <a class="button primary" href="/">Open Studio</a>
        <a class="button" href="${installUrl}">Add repositories</a>
      </div>`,
  );
}
