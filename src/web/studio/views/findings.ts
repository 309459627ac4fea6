import { html } from "hono/html";
import type { Finding } from "../../../../schemas/finding.js";
import type { Run } from "../../../loop/run.js";
import { blockers, isBlocking } from "../../../loop/standing.js";
import { gravestFirst } from "../../../report/findings.js";
import type { Dossier } from "../dossier.js";
import { dismissButton } from "./controls.js";
import type { Worker } from "./labels.js";
import { badge, card } from "./layout.js";
import { type Html, output, plain, prose, words } from "./text.js";

const ANSWERS = { fixed: "Claude changed it", disputed: "Claude disagrees", needs_human: "Claude asks you" };
const CLOSED = { resolved: "Resolved", withdrawn: "Withdrawn", dismissed: "Dismissed", accepted: "Accepted" };

export function findingsCard({ run, successor }: Dossier): Html {
  const isClosed = ({ status }: Finding): number => Number(status !== "open");
  const findings = gravestFirst(run.ledger).sort((a, b) => isClosed(a) - isClosed(b));
  const aside = `${blockers(run).length} of ${findings.length} blocking`;
  return card(
    "Findings",
    findings.map((finding) => findingFold(run, finding, successor === null)),
    aside,
  );
}

function findingFold(run: Run, finding: Finding, isLatest: boolean): Html {
  const { id, priority, title, path, start, end, source, answer, evidence, suggestion, waiver } = finding;
  return html`<details class="fold" id="finding-${id}" ${isBlocking(run, finding) && "open"}>
    <summary><span class="priority p${priority}">P${priority}</span>
      <strong class="grow"><span class="quiet">${id}</span> ${words(title)}</strong>
      <span class="axes">${fate(run, finding)}</span></summary>
    <div class="body">
      <samp class="quiet">${plain(path)}:${start}${end > start && `-${end}`}</samp>
      ${source === "guard" ? said("camus", "Tamper guard", finding.body) : said("codex", "Codex", finding.body)}
      ${suggestion && html`<details><summary>Suggested change</summary>${output(suggestion)}</details>`}
      ${answer && said("claude", ANSWERS[answer.status], answer.notes)}
      ${evidence && said("codex", "Codex, on a second look", evidence)}
      ${waiver && said("camus", waiver.by, waiver.reason || "Accepted as it is.")}
      ${isLatest && finding.status === "open" && html`<div>${dismissButton(run, finding)}</div>`}
    </div>
  </details>`;
}

function fate(run: Run, finding: Finding): Html {
  const { status, closedIn } = finding;
  if (status === "open") return isBlocking(run, finding) ? badge("Blocks", "bad") : badge("Nit", "calm");
  return badge(CLOSED[status] + (closedIn === null ? "" : ` in round ${closedIn}`), finding.waiver ? "calm" : "good");
}

function said(worker: Worker, who: string, text: string): Html {
  return html`<blockquote class="${worker}"><span class="key quiet">${who}</span>${prose(text)}</blockquote>`;
}
