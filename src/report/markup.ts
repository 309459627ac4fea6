// The small pieces that every report is built from. Their arguments are Markdown that is already safe.
import type { Trouble } from "../../schemas/verify.js";
import type { Run } from "../loop/run.js";
import { remoteOf } from "../loop/standing.js";
import type { Part } from "./fit.js";
import { inline, prose } from "./safe-text.js";

/** GitHub takes 65,535 bytes. The rest is room for markers. */
export const MAX_BODY = 64_000;

const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
const AND = new Intl.ListFormat("en-GB");

/** Hidden text by which Camus knows what it has posted. */
export function marker(name: string): string {
  return `<!-- camus:${name} -->`;
}

export function ranked(rank: number, ...texts: string[]): Part[] {
  return texts.map((text) => ({ text, rank }));
}

export function blocks(...texts: string[]): string {
  return texts.filter(Boolean).join("\n\n");
}

export function bullets(items: string[]): string {
  return items.map((item) => `- ${item}`).join("\n");
}

/** The first items, and a last one that counts the others. */
export function atMost(limit: number, items: string[]): string[] {
  return items.length > limit ? [...items.slice(0, limit), `${items.length - limit} more`] : items;
}

export function table(head: string[], rows: string[][]): string {
  if (rows.length === 0) return "";
  return [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

export function folded(summary: string, body: string, unfolded = false): string {
  return body && `<details${unfolded ? " open" : ""}>\n<summary>${summary}</summary>\n\n${body}\n\n</details>`;
}

export function quoted(text: string): string {
  return text === "" ? "" : text.replace(/^/gm, "> ").replace(/^> $/gm, ">");
}

export function count(amount: number, noun: string): string {
  return `${figure(amount)} ${noun}${amount === 1 ? "" : "s"}`;
}

export function figure(amount: number): string {
  return amount.toLocaleString("en-US");
}

export function compact(amount: number): string {
  return COMPACT.format(amount);
}

export function listed(items: string[]): string {
  return AND.format(items);
}

/** A person's name, which notifies nobody. */
export function person(login: string): string {
  return `**${inline(login, 60)}**`;
}

export function shortSha(sha: string): string {
  return `\`${sha.slice(0, 7)}\``;
}

/** A link, once the commit is on GitHub. */
export function commitLink(run: Run, sha: string): string {
  const remote = remoteOf(run, sha);
  return remote ? `[${shortSha(remote)}](${run.repo.htmlUrl}/commit/${remote})` : shortSha(sha);
}

/** Something to type. A feature's task has to be named in it. */
export function command(run: Run | null, name: string, rest = ""): string {
  const task = run?.assignment.kind === "task" ? `--task ${run.assignment.task.id}` : "";
  return `\`${["/camus", name, task, rest].filter(Boolean).join(" ")}\``;
}

export function troubleText({ cause, remedy }: Trouble): string {
  return blocks(quoted(prose(cause, 3_000)), prose(remedy, 1_000));
}
