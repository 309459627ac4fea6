import { parsePatch, type StructuredPatchHunk } from "diff";
import { html } from "hono/html";
import type { Finding } from "../../../../schemas/finding.js";
import type { Round, Run } from "../../../loop/run.js";
import { count, figure } from "../../../report/markup.js";
import type { KeptDiff, KeptFile } from "../../../store/diffs.js";
import { badge, empty, page, tab } from "./layout.js";
import { commitOf } from "./rounds.js";
import { runHeading, titleOf } from "./run-frame.js";
import { type Html, plain, words } from "./text.js";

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
  const rows = parsePatch(patch ?? "").flatMap(({ hunks }) => hunks.map((hunk) => hunkRows(run, hunk, findings)));
  const instead = binary ? "A binary file." : patch === null ? "Too large to keep here." : "No line changed.";
  return html`<details class="card fold file" open>
    <summary><samp class="grow">${oldPath !== path && `${plain(oldPath)} → `}${plain(path)}</samp>
      ${oldMode && mode && oldMode !== mode && badge(`${oldMode} → ${mode}`, "warn")}
      ${status !== "modified" && badge(status, "calm")}${sizes(file)}</summary>
    ${rows.length > 0 ? html`<table class="diff">${rows}</table>` : html`<p class="body quiet">${instead}</p>`}
  </details>`;
}

function hunkRows(run: Run, { oldStart, newStart, lines }: StructuredPatchHunk, findings: Finding[]): Html {
  let [oldLine, newLine] = [oldStart, newStart];
  const rows = lines.map((line) => {
    // Git's remark on a missing last newline is no line of the file.
    if (line.startsWith("\\")) return note(line);
    const before = !line.startsWith("+") && oldLine++;
    const after = !line.startsWith("-") && newLine++;
    const look = before === false ? "add" : after === false && "del";
    const code = plain(line.replace(/\r$/, "").replaceAll("\r", "‹U+000D›"));
    const remarks = findings.filter(({ end }) => end === after).map((finding) => remark(run, finding));
    return html`<tr class="${look}"><td>${before}</td><td>${after}</td><td>${code}</td></tr>${remarks}`;
  });
  return html`${note(`From line ${newStart}`)}${rows}`;
}

function note(text: string): Html {
  return html`<tr class="hunk"><td colspan="3">${text}</td></tr>`;
}

function remark(run: Run, { id, priority, title }: Finding): Html {
  return html`<tr class="remark"><td colspan="3"><span class="priority p${priority}">P${priority}</span>
    <a href="/runs/${run.id}#finding-${id}">${id} ${words(title)}</a></td></tr>`;
}

function sizes({ added, removed }: { added: number; removed: number }): Html {
  return html`<span class="sizes"><ins>+${figure(added)}</ins> <del>−${figure(removed)}</del></span>`;
}
