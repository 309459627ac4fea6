// The top of a run's page: what it is doing or waiting for, and what can be done about it.
import { html } from "hono/html";
import { applicableControls } from "../../../loop/controls.js";
import { currentRound, doubtsOf, isActive, isOver, pendingNotes, type Run } from "../../../loop/run.js";
import { isHeld } from "../../../loop/standing.js";
import { advice } from "../../../report/advice.js";
import { headline } from "../../../report/headline.js";
import type { Dossier } from "../dossier.js";
import { answerForm, controls } from "./controls.js";
import { STATUSES, STEPS, WORKERS } from "./labels.js";
import { axes } from "./rounds.js";
import { duration, type Html, plain, prose, words } from "./text.js";

export function standing(dossier: Dossier): Html {
  const { run } = dossier;
  const round = currentRound(run);
  const trouble = run.stop?.trouble;
  const notes = isOver(run.status) ? [] : pendingNotes(run);
  return html`<section class="card standing ${STATUSES[run.status][1]}" id="standing" aria-label="Now">
    <div class="body">
      <h2 aria-live="polite">${run.status === "queued" ? "Waiting for a runner" : headline(run)}</h2>
      ${round && !isActive(run.status) && axes(run, round)}
      ${run.stop && !trouble && !isOver(run.status) && html`<p><strong>Advice:</strong> ${words(advice(run, run.stop))}</p>`}
      ${trouble && html`${prose(trouble.cause)}<div class="quiet">${prose(trouble.remedy)}</div>`}
      ${isHeld(run) && !isActive(run.status) && held(run)}
      ${run.declined?.patch && html`<p><a href="/runs/${run.id}/camus.patch" download>Download the unpushed work as a patch</a></p>`}
      ${dossier.successor && html`<p><a href="/runs/${dossier.successor}">A later run goes on from this one</a></p>`}
      ${atWork(dossier)}
      ${isActive(run.status) && outages(run)}
      ${applicableControls(run).includes("answer") && question(run)}
      ${notes.map(({ by, text }) => html`<blockquote><span class="quiet">Pending note from ${by}</span>${prose(text)}</blockquote>`)}
    </div>
    ${controls(run)}
  </section>`;
}

function atWork({ run, spans, activity }: Dossier): Html[] {
  return spans
    .filter(({ underWay }) => underWay)
    .map(({ step, ms }) => {
      const [name, worker] = STEPS[step];
      const doing = (worker === "claude" || worker === "codex") && plain(activity.get(run.id) ?? "");
      return html`<p class="working ${worker}"><span class="key">${WORKERS[worker]}</span><strong>${name}</strong>
        <samp class="grow">${doing}</samp><span class="quiet">${duration(ms)}</span></p>`;
    });
}

function outages(run: Run): Html[] {
  return Object.values(run.outages).map(({ cause }) => html`<p class="caution">Trying again: ${words(cause)}</p>`);
}

function held({ id }: Run): Html {
  return html`<p>This commit is held off GitHub, because a P0 stands against it.
    <a href="/runs/${id}/diff">Read its diff</a></p>`;
}

function question(run: Run): Html {
  const doubts = doubtsOf(run);
  const readings = doubts?.interpretations.map((text) => html`<li>${words(text)}</li>`) ?? [];
  return html`${prose(doubts?.question ?? "Claude can read the request in more than one way. Which do you mean?")}
    ${readings.length > 0 && html`<ol class="bullets">${readings}</ol>`}${answerForm(run)}`;
}
