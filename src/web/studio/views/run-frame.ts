import { html } from "hono/html";
import type { Run } from "../../../loop/run.js";
import { summarise } from "../../../loop/summary.js";
import { KINDS } from "./labels.js";
import { statusBadge, tab } from "./layout.js";
import { ago, type Html, plain, words } from "./text.js";

export function titleOf(run: Run): string {
  return summarise(run).title || "Untitled";
}

/** What stands above both of a run's pages. */
export function runHeading(run: Run, shown: "overview" | "diff"): Html {
  const { id, repo, number, pull, assignment } = run;
  const feature =
    assignment.kind === "task" && html`<a href="/runs/${assignment.feature}">${plain(run.brief.title)}</a>`;
  return html`<nav class="crumbs" aria-label="Breadcrumb"><a href="/">Runs</a>${feature}<span>${id}</span></nav>
    <div class="heading"><h1>${words(titleOf(run))}</h1>${statusBadge(run.status)}</div>
    <p class="facts quiet">
      <span><a href="${repo.htmlUrl}/issues/${number}">${repo.owner}/${repo.name}#${number}</a></span>
      ${pull !== null && pull !== number && html`<span><a href="${repo.htmlUrl}/pull/${pull}">Pull request #${pull}</a></span>`}
      <span>${KINDS[run.kind]}</span>
      <span>Started ${ago(run.startedAt)} by ${run.by ?? "a push"}</span>
    </p>
    <nav class="tabs" aria-label="Run">
      ${tab(`/runs/${id}`, "Overview", shown === "overview")}${tab(`/runs/${id}/diff`, "Diff", shown === "diff")}
    </nav>`;
}
