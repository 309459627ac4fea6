import { html } from "hono/html";
import { isFinished } from "../../../feature/fold.js";
import { isActive, type Run } from "../../../loop/run.js";
import { count } from "../../../report/markup.js";
import type { Dossier } from "../dossier.js";
import { findingsCard } from "./findings.js";
import { REASONS } from "./labels.js";
import { alert, card, page, statusBadge } from "./layout.js";
import { roundsCard } from "./rounds.js";
import { runHeading, titleOf } from "./run-frame.js";
import { sidebar } from "./sidebar.js";
import { standing } from "./standing.js";
import { type Html, output, plain, prose, words } from "./text.js";
import { timelineCard } from "./timeline.js";

/** A control that changed nothing. What was typed is shown, so that it is not lost. */
interface Refused {
  why: string;
  typed: string | undefined;
}

export function runPage(dossier: Dossier, refused?: Refused): Html {
  const { run, spans } = dossier;
  const notice =
    refused && alert("Nothing was changed", refused.why, refused.typed ? output(refused.typed) : undefined);
  return page(
    { title: titleOf(run), section: "/", events: `/events?run=${run.id}`, notice },
    html`${runHeading(run, "overview")}
      <div class="columns">
        <div class="stack" id="story">
          ${standing(dossier)}
          ${run.tasks ? tasksCard(dossier) : blueprintCard(run)}
          ${run.ledger.length > 0 && findingsCard(dossier)}
          ${spans.length > 0 && timelineCard(spans)}
          ${run.rounds.length > 0 && roundsCard(dossier)}
          ${accountCard(run)}
        </div>
        <aside class="stack">${sidebar(dossier)}</aside>
      </div>`,
  );
}

function tasksCard({ run, tasks, activity }: Dossier): Html {
  const states = run.tasks ?? [];
  const summaries = new Map(tasks.map((summary) => [summary.id, summary]));
  const items = states.map(({ task, status, run: id }) => {
    const summary = summaries.get(id ?? "");
    const name = summary ? html`<a href="/runs/${id}">${words(task.title)}</a>` : words(task.title);
    const after = status === "pending" && task.dependsOn.length > 0 && `After ${task.dependsOn.join(", ")}`;
    const note = summary?.reason ? REASONS[summary.reason] : summary?.rounds ? count(summary.rounds, "round") : after;
    // A feature hears from a task only when that comes to rest.
    const latest = summary && (isActive(status) || run.status === "cancelled") ? summary.status : status;
    const doing = latest === "running" && activity.get(id ?? "");
    return html`<li><span class="number">${task.id}</span>
      <span class="grow">${name}${doing && html`<samp>${plain(doing)}</samp>`}</span>
      <span class="quiet">${note}</span>${statusBadge(latest)}</li>`;
  });
  const progress = `${states.filter(isFinished).length} of ${states.length} finished`;
  return card("Tasks", html`<ol class="rows tasks">${items}</ol>`, progress);
}

function blueprintCard({ blueprint }: Run): Html | null {
  if (!blueprint) return null;
  const tasks = blueprint.tasks.map(
    ({ id, title, spec }) =>
      html`<details><summary><span>${id}. ${words(title)}</span></summary>${prose(spec)}</details>`,
  );
  const caveats = blueprint.critique?.issues.map(({ problem, fix }) => html`<li>${words(problem)} ${words(fix)}</li>`);
  return card(
    "Plan",
    html`<div class="body">${prose(blueprint.plan.design)}${tasks}
      ${Boolean(caveats?.length) && html`<h3>Codex's criticism</h3><ul class="bullets">${caveats}</ul>`}</div>`,
  );
}

/** What was asked for, and what Claude says that it did. */
function accountCard({ brief, plan, summary, decisions, assignment }: Run): Html | null {
  const choices = decisions.map(
    ({ what, why, alternative }) => html`<li><strong>${words(what)}</strong>
      <p class="quiet">${words(why)}</p>
      ${alternative && html`<p class="quiet">Instead of: ${words(alternative)}</p>`}</li>`,
  );
  const asked = assignment.kind === "task" ? assignment.task.spec : `${brief.body}\n\n${brief.command}`.trim();
  if (!summary && !plan && !asked) return null;
  return card(
    "The change",
    html`<div class="body">${prose(summary)}${choices.length > 0 && html`<ul class="bullets">${choices}</ul>`}
      ${asked && html`<details id="asked"><summary>What was asked</summary>${prose(asked)}</details>`}
      ${plan && html`<details id="planned"><summary>Claude's plan</summary>${prose(plan.plan)}</details>`}
    </div>`,
  );
}
