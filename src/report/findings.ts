// Findings, at three lengths: a line, a table row, and both sides' words.
import type { Finding } from "../../schemas/finding.js";
import { currentRound, type Round, type Run } from "../loop/run.js";
import { isBlocking, remoteOf } from "../loop/standing.js";
import { atMost, blocks, bullets, count, folded, person, quoted, table } from "./markup.js";
import { clip, code, fenced, inline, prose } from "./safe-text.js";

const MAX_ROWS = 40;
const ANSWERS = { fixed: "changed it", disputed: "disagrees", needs_human: "asks for a decision" };

/** What a round has to show: the whole ledger for the current one; for an earlier one, what stood open then. */
export function findingsOf(run: Run, round: Round): Finding[] {
  return round === currentRound(run) ? run.ledger : round.open;
}

export function gravestFirst(findings: Finding[]): Finding[] {
  return findings.toSorted((a, b) => a.priority - b.priority);
}

export function findingTitle({ id, priority, title }: Finding): string {
  return `**${id} · P${priority}** ${inline(title, 200)}`;
}

/** The finding with what each side said about it. */
export function findingInFull(run: Run, finding: Finding): string {
  const { source, body, answer, evidence } = finding;
  return blocks(
    `${findingTitle(finding)} (${place(run, finding)})`,
    quoted(
      blocks(
        said(source === "guard" ? "Camus" : "Codex", body),
        answer ? said(`Claude ${ANSWERS[answer.status]}`, answer.notes) : "",
        said("Codex, on a second look", evidence ?? ""),
      ),
    ),
  );
}

export function suggestionOf(finding: Finding): string {
  if (finding.suggestion === null) return "";
  return folded(`Codex's suggestion for ${finding.id}`, fenced(clip(finding.suggestion, 3_000)));
}

/** Every finding but the open nits, with what became of it. */
export function findingsTable(run: Run, findings: Finding[]): string {
  const shown = findings.filter((finding) => !isNit(run, finding));
  const openFirst = shown.toSorted((a, b) => Number(b.status === "open") - Number(a.status === "open"));
  const rows = openFirst.slice(0, MAX_ROWS).map((one) => [findingTitle(one), place(run, one), fate(one)]);
  const more = shown.length > MAX_ROWS ? `And ${shown.length - MAX_ROWS} more.` : "";
  return blocks(table(["Finding", "Where", "Outcome"], rows), more);
}

export function nits(run: Run, findings: Finding[]): string {
  const lines = findings
    .filter((finding) => isNit(run, finding))
    .map((finding) => `${findingTitle(finding)} (${place(run, finding)}): ${inline(finding.body, 400)}`);
  return folded(`${count(lines.length, "nit")}, not blocking`, bullets(atMost(MAX_ROWS, lines)));
}

/** What maintainers accepted or dismissed. */
export function waivers(findings: Finding[]): string {
  const lines = findings.filter(({ waiver }) => waiver).map((finding) => `${findingTitle(finding)}: ${fate(finding)}`);
  return bullets(atMost(MAX_ROWS, lines));
}

function isNit(run: Run, finding: Finding): boolean {
  return finding.status === "open" && !isBlocking(run, finding) && !run.setAside.includes(finding.id);
}

function said(who: string, text: string): string {
  const words = prose(text, 2_500);
  // Only a plain paragraph can follow the name on its line.
  return words && `**${who}:**${/^(\p{L}|`[^`])[^|\n]*(\n|$)/u.test(words) ? " " : "\n\n"}${words}`;
}

function fate({ status, waiver, answer, closedIn }: Finding): string {
  if (waiver) return `${status} by ${person(waiver.by)}${waiver.reason && `: ${inline(waiver.reason, 200)}`}`;
  const state = closedIn === null ? status : `${status} in round ${closedIn}`;
  if (!answer || answer.status === "fixed") return state;
  return `${state}; Claude ${answer.status === "disputed" ? "disputed it" : "asked"}: ${inline(answer.notes, 200)}`;
}

function place(run: Run, { path, start, end, commit }: Finding): string {
  const label = code(`${clip(path, 200)}:${start}${end > start ? `-${end}` : ""}`);
  const remote = remoteOf(run, commit);
  // A model wrote the path, so only a plain one inside the repository becomes an address.
  if (!remote || !/^[\w./-]{1,200}$/.test(path) || path.includes("..")) return label;
  return `[${label}](${run.repo.htmlUrl}/blob/${remote}/${path}#L${start}${end > start ? `-L${end}` : ""})`;
}
