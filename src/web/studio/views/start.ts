import { html } from "hono/html";
import { Rounds } from "../../../../schemas/config.js";
import { Effort } from "../../../../schemas/usage.js";
import { type Form, MAX_TEXT } from "../forms.js";
import { alert, nonce, options, page } from "./layout.js";
import type { Html } from "./text.js";

const WAYS = [
  ["camus", "Task", "Implement, review and open a pull request."],
  ["plan", "Plan", "Split it into tasks, and write no code."],
  ["feat", "Feature", "Do all of its tasks in one pull request."],
];
const ROUNDS = Array.from({ length: Rounds.maxValue ?? 0 }, (_, index) => [String(index + 1)]);
const DEFAULT = ["", "As configured"];

export function startPage(form: Form, problem?: string): Html {
  const ways = WAYS.map(
    ([verb, name, effect]) => html`<label class="choice">
      <input type="radio" name="verb" value="${verb}" ${(form.verb ?? "camus") === verb && "checked"}>
      <strong>${name}</strong><span class="quiet">${effect}</span>
    </label>`,
  );
  return page(
    { title: "New run" },
    html`<div class="narrow">
      <div class="heading"><h1>New run</h1></div>
      <p class="lead">The same as commenting <code>/camus</code> on the issue. Progress shows there too.</p>
      ${problem && alert("No run was started", problem)}
      <form class="card form roomy" method="post" action="/start">
        ${nonce()}
        <label>Issue
          <input name="link" value="${form.link}" placeholder="Its link, or owner/name#12" required autofocus
            inputmode="url" autocapitalize="none" spellcheck="false">
        </label>
        <fieldset class="choices"><legend>What to do</legend>${ways}</fieldset>
        <label>Further instructions (optional)
          <textarea name="text" rows="3" maxlength="${MAX_TEXT}">${form.text}</textarea>
        </label>
        <div class="fields">
          <label>Claude's model
            <input name="model" value="${form.model}" list="models" placeholder="As configured" autocapitalize="none">
          </label>
          <datalist id="models">${options([["opus"], ["sonnet"], ["haiku"]])}</datalist>
          <label>Codex's model
            <input name="reviewer-model" value="${form["reviewer-model"]}" placeholder="As configured" autocapitalize="none">
          </label>
          <label>Review effort
            <select name="effort">${options([DEFAULT, ...Effort.options.map((effort) => [effort])], form.effort)}</select>
          </label>
          <label>Rounds at most<select name="rounds">${options([DEFAULT, ...ROUNDS], form.rounds)}</select></label>
        </div>
        <div class="actions"><button class="button primary">Start the run</button></div>
      </form>
    </div>`,
  );
}
