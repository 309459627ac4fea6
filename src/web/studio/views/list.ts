import { html } from "hono/html";
import type { Summary } from "../../../../schemas/summary.js";
import { totalTokens } from "../../../../schemas/usage.js";
import { isOver, isWaiting } from "../../../loop/run.js";
import { compact, count, figure } from "../../../report/markup.js";
import { type Filter, GROUPS, type Group, type Listing, type Row } from "../listing.js";
import { KINDS, REASONS } from "./labels.js";
import { empty, hidden, options, page, statusBadge, tab } from "./layout.js";
import { ago, type Html, words } from "./text.js";

const GROUP_NAMES: Record<Group, string> = { waiting: "Waiting for you", working: "Working", ended: "Ended" };
const MAX_TASKS = 6;

export function listPage(listing: Listing, filter: Filter): Html {
  const { counts, repos } = listing;
  const title = counts.waiting > 0 ? `(${counts.waiting}) Runs` : "Runs";
  const firstSteps = html`Comment <code>/camus</code> on an issue, or open a pull request. The run appears here as it starts.`;
  const body =
    repos.length === 0
      ? empty("No runs yet", firstSteps, html`<a class="button primary" href="/start">Start from an issue's link</a>`)
      : html`${toolbar(listing, filter)}${groups(listing)}${pager(listing, filter)}`;
  return page({ title, section: "/", events: "/events" }, html`<div class="heading"><h1>Runs</h1></div>${body}`);
}

function toolbar({ counts, repos }: Listing, filter: Filter): Html {
  const groupTab = (group: Filter["group"], name: string, total: number): Html =>
    tab(address({ ...filter, group, page: 1 }), html`${name} <small>${figure(total)}</small>`, filter.group === group);
  const kinds = Object.entries(KINDS).filter(([kind]) => kind !== "feature_task");
  return html`<div class="toolbar" id="toolbar">
    <nav class="segments" aria-label="State">
      ${groupTab("", "All", counts.waiting + counts.working + counts.ended)}
      ${groupTab("waiting", "Waiting", counts.waiting)}
      ${groupTab("working", "Working", counts.working)}
      ${groupTab("ended", "Ended", counts.ended)}
    </nav>
    <form class="filters" role="search" action="/">
      ${hidden({ group: filter.group })}
      <input type="search" name="q" value="${filter.q}" aria-label="Search runs" placeholder="Title, #number or id">
      <select name="repo" aria-label="Repository">
        ${options([["", "All repositories"], ...repos.map((repo) => [repo])], filter.repo)}
      </select>
      <select name="kind" aria-label="Kind">${options([["", "All kinds"], ...kinds], filter.kind)}</select>
      <button class="button">Filter</button>
    </form>
  </div>`;
}

function groups({ rows }: Listing): Html | Html[] {
  if (rows.length === 0) {
    return empty("No run matches", "Try fewer words or filters.", html`<a class="button" href="/">Show all runs</a>`);
  }
  return GROUPS.flatMap((group) => {
    const own = rows.filter((row) => row.group === group);
    if (own.length === 0) return [];
    return html`<section class="group" id="${group}" aria-label="${GROUP_NAMES[group]}">
      <h2>${GROUP_NAMES[group]}</h2><ul class="card runs">${own.map(row)}</ul>
    </section>`;
  });
}

function row({ run, tasks }: Row): Html {
  const tokens = totalTokens(...[run, ...tasks].flatMap(({ usage }) => [usage.claude, usage.codex]));
  return html`<li id="run-${run.id}">
    <a class="run" href="/runs/${run.id}">
      <span class="title">${words(run.title || "Untitled")}</span>
      <span class="facts quiet">
        <span>${run.repo}#${run.number}</span><span>${KINDS[run.kind]}</span>
        ${tasks.length > 0 && html`<span>${count(tasks.length, "task")}</span>`}
        ${run.reason && html`<span>${REASONS[run.reason]}</span>`}
      </span>
      <span class="state">${statusBadge(run.status)}</span>
      <span class="amount quiet">${run.rounds > 0 && count(run.rounds, "round")}</span>
      <span class="amount quiet">${tokens > 0 && `${compact(tokens)} tokens`}</span>
      <span class="when quiet">${ago(run.updatedAt)}</span>
    </a>
    ${!isOver(run.status) && taskList(tasks)}
  </li>`;
}

function taskList(tasks: Summary[]): Html {
  const urgency = ({ status }: Summary): number => Number(isWaiting(status)) - Number(isOver(status));
  const openFirst = tasks.toSorted((a, b) => urgency(b) - urgency(a));
  const items = openFirst.slice(0, MAX_TASKS).map(
    ({ id, title, status, updatedAt }) => html`<li><a class="run" href="/runs/${id}">
      <span class="title">${words(title)}</span><span class="state">${statusBadge(status)}</span>
      <span class="when quiet">${ago(updatedAt)}</span>
    </a></li>`,
  );
  return html`${items.length > 0 && html`<ul class="subtasks" aria-label="Tasks">${items}</ul>`}`;
}

function pager({ page, pages }: Listing, filter: Filter): Html {
  const link = (to: number, label: string): Html =>
    to >= 1 && to <= pages
      ? html`<a class="button" href="${address({ ...filter, page: to })}">${label}</a>`
      : html`<span></span>`;
  const position = html`<span class="quiet">Page ${figure(page)} of ${figure(pages)}</span>`;
  const links = [link(page - 1, "Previous"), position, link(page + 1, "Next")];
  return html`${pages > 1 && html`<nav class="pager" aria-label="Pages">${links}</nav>`}`;
}

function address({ page, ...rest }: Filter): string {
  const fields = Object.entries({ ...rest, page: page > 1 ? String(page) : "" }).filter(([, value]) => value !== "");
  return fields.length > 0 ? `/?${new URLSearchParams(fields)}` : "/";
}
