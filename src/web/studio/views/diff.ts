import { html } from "hono/html";
import parseDiff from "parse-diff";
import type { Finding } from "../../../../schemas/finding.js";
import type { Round, Run } from "../../../loop/run.js";
import { count } from "../../../report/markup.js";
import type { KeptDiff, KeptFile } from "../../../store/diffs.js";
import { badge, empty, page, tab } from "./layout.js";
import { commitOf } from "./rounds.js";
import { runHeading, titleOf } from "./run-frame.js";
import { figure, type Html, plain, words } from "./text.js";

export function diffPage(run: Run, round: Round | null, diff: KeptDiff | null): Html {
  const tabs = run.rounds.map((one) => tab(`?round=${one.number}`, `Round ${one.number}`, one === round));
  const toolbar =
    round &&
    html`<div class="toolbar">
    <nav class="segments" aria-label="Round">${tabs}</nav>
    <p class="links"><span>${commitOf(run, round)}</span>
      ${diff && html`<span class="quiet">${count(diff.total.files, "file")}</span>${sizes(diff.total)}`}</p>
  </div>`;
  const content =
    round && diff ? files(run, round, diff) : empty("No diff yet", "A commit's diff is kept once its review begins.");
  return page({ title: `Diff of ${titleOf(run)}`, section: "/" }, html`${runHeading(run, "diff")}${toolbar}${content}`);
}

function files(run: Run, round: Round, { files, total }: KeptDiff): Html {
  const findings = round.open.filter(({ commit }) => commit === round.commit.sha);
  const more = total.files - files.length;
  return html`<div class="stack">
    ${files.map((file) =>
      fileFold(
        run,
        file,
        findings.filter(({ path }) => path === file.path),
      ),
    )}
    ${more > 0 && html`<p class="quiet">And ${count(more, "more file")}, too many to keep here.</p>`}
  </div>`;
}

function fileFold(run: Run, file: KeptFile, findings: Finding[]): Html {
  const { path, oldPath, status, oldMode, mode, binary, patch } = file;
  const chunks = parseDiff(patch).flatMap((part) => part.chunks);
  const rows = chunks.map(
    ({ content, changes }) => html`<tr class="hunk"><td colspan="3">${plain(content)}</td></tr>
      ${changes.map((change) => line(run, change, findings))}`,
  );
  const instead = binary ? "A binary file." : patch === null ? "Too large to keep here." : "No line changed.";
  return html`<details class="card fold file" open>
    <summary><samp class="grow">${oldPath !== path && `${plain(oldPath)} → `}${plain(path)}</samp>
      ${oldMode && mode && oldMode !== mode && badge(`${oldMode} → ${mode}`, "warn")}
      ${status !== "modified" && badge(status, "calm")}${sizes(file)}</summary>
    ${rows.length > 0 ? html`<table class="diff">${rows}</table>` : html`<p class="body quiet">${instead}</p>`}
  </details>`;
}

function line(run: Run, change: parseDiff.Change, findings: Finding[]): Html {
  // Git's remark on a missing last newline is no line of the file.
  if (change.content.startsWith("\\")) return html`<tr class="hunk"><td colspan="3">${plain(change.content)}</td></tr>`;
  const before = change.type === "normal" ? change.ln1 : change.type === "del" && change.ln;
  const after = change.type === "normal" ? change.ln2 : change.type === "add" && change.ln;
  const remarks = findings
    .filter(({ end }) => end === after)
    .map(
      ({
        id,
        priority,
        title,
      }) => html`<tr class="remark"><td colspan="3"><span class="priority p${priority}">P${priority}</span>
        <a href="/runs/${run.id}#finding-${id}">${id} ${words(title)}</a></td></tr>`,
    );
  const code = plain(change.content.replace(/\r$/, "").replaceAll("\r", "‹U+000D›"));
  return html`<tr class="${change.type}"><td>${before}</td><td>${after}</td><td>${code}</td></tr>${remarks}`;
}

function sizes({ added, removed }: { added: number; removed: number }): Html {
  return html`<span class="sizes"><ins>+${figure(added)}</ins> <del>−${figure(removed)}</del></span>`;
}
