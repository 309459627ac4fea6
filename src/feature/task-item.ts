import type { Nodes } from "mdast";
import type { Task } from "../../schemas/task.js";
import { parseMarkdown, spanOf } from "../commands/markdown.js";
import type { Entry } from "./task-entries.js";

export interface Repo {
  owner: string;
  name: string;
}

export interface Item extends Omit<Task, "dependsOn"> {
  /** The number that was written before it, if any. */
  number: number | null;
  isTicked: boolean;
  /** What its `(depends on: …)` names, or null if it has none. */
  needs: string[] | null;
}

const CHECKBOX = /^\[ ?([x✓✔]?) ?\](?![(:[])[ \t]*/i;
const NUMBERING =
  /^(?:[Tt]ask|TASK|[Ss]tep|[Pp]hase|[Pp]art|[Ss]tage|[Mm]ilestone) ?#?(\d+(?:\.\d+)?)[a-z]?(?:[.):](?!\d)| [-–—]| (?=\p{Lu})|$) ?/u;
/** As in `- [ ] 2. Pay`. */
const BARE_NUMBER = /^(\d{1,3})[.)] /;
/** What a template leaves for people to fill in. */
const PLACEHOLDER = /^task/i;
const DEPENDS_ON = /[*_]{0,2}\(depends[ -]on(?::|(?= (?:none|(?:tasks? )?#?\d)))([^()\n]{0,600})\)[*_]{0,2}\.?[ \t]*$/i;
const STRUCK_OUT = /^~~[^~]+~~$|^✅| [([]done[)\]]$/i;
const REFERENCE =
  /(?:https?:\/\/[\w.:-]+\/([\w-]+\/[\w.-]+)\/issues\/|([\w-]{1,39}\/[\w.-]{1,100})?#)([1-9]\d{0,8})\b\/?(?:#[\w-]+)?/
    .source;
/** An issue that is only mentioned in passing is not the task's own, and must not be closed with it. */
const OWN_ISSUE = [`^${REFERENCE}`, `\\(${REFERENCE}\\)$`, `(?::| [-–—]) ${REFERENCE}$`].map(
  (pattern) => new RegExp(pattern, "i"),
);
/** A longer title keeps its markup, which would be slow to parse. */
const MAX_TITLE = 400;
const MAX_RANGE = 100;

export function readItem(entry: Entry, id: string, repo: Repo): Item {
  const box = CHECKBOX.exec(entry.text);
  const { text, needs } = withoutDependencies(entry.text.slice(box?.[0].length).trim());
  const [line = "", ...detail] = text.split("\n");
  const words = titleOf(line.trim());
  const numbering = NUMBERING.exec(words) ?? BARE_NUMBER.exec(words);
  const title = words.slice(numbering?.[0].length);
  const spec = dedent(detail);
  // A bare `Task 1` is named by the line under it.
  const [next = "", ...rest] = spec.split("\n");
  return {
    id,
    ...withIssue(title || titleOf(next) || (PLACEHOLDER.test(words) ? "" : words), repo),
    spec: title ? spec : dedent(rest),
    needs,
    number: numbering ? Number(numbering[1]) : entry.number,
    isTicked: entry.isDone || Boolean(box?.[1]) || STRUCK_OUT.test(words),
  };
}

/** Takes `(depends on: …)` off the end of the first line, or of a later one that is not a step of its own. */
export function withoutDependencies(text: string): { text: string; needs: string[] | null } {
  const lines = text.split("\n");
  const fence = lines.findIndex((line) => /^\s*(?:```|~~~)/.test(line));
  const at = lines.findIndex((line, index) => {
    const isStep = index > 0 && /^\s*(?:[-+*>]|\d+[.)]) /.test(line);
    const mayBeCode = fence >= 0 && index >= fence && index < lines.length - 1;
    return !isStep && !mayBeCode && DEPENDS_ON.test(line);
  });
  const match = DEPENDS_ON.exec(lines[at] ?? "");
  if (!match) return { text, needs: null };
  const names = (match[1] ?? "").replace(/\b(?:tasks?|and|none|nothing|n\/a)\b|^ *[-–—] *$|\u200B/gi, "");
  const needs = names.split(/[,;&]|(?<=\d) +(?=#?\d)/).flatMap((name) => expand(name.trim()));
  // Marks that closed a bold title stay with it.
  const closing = /^[*_]/.test(match[0]) ? "" : (/[*_]+(?=[.\s]*$)/.exec(match[0])?.[0] ?? "");
  return { text: lines.with(at, match.input.slice(0, match.index).trimEnd() + closing).join("\n"), needs };
}

function expand(name: string): string[] {
  const [, from, to] = /^(\d{1,3}) ?[-–] ?(\d{1,3})$/.exec(name) ?? [];
  const length = Number(to) - Number(from) + 1;
  if (length > 0 && length <= MAX_RANGE) return Array.from({ length }, (_, index) => String(Number(from) + index));
  return name === "" ? [] : [name];
}

/** The line as it reads, without bold or escapes. Code spans and addresses are kept. */
function titleOf(line: string): string {
  // The first word keeps the line from being read as a list or a heading.
  const source = `a ${line}`;
  const wordsOf = (node: Nodes): string => {
    const written = source.slice(...spanOf(node));
    if (node.type === "text") return node.value;
    const inner = "children" in node ? node.children.map(wordsOf).join("") : "";
    if (node.type === "link") return written.startsWith("[") ? `${inner} (${node.url})` : inner;
    return ["root", "paragraph"].includes(node.type) || written.startsWith("*") ? inner : written;
  };
  const tree = line.length <= MAX_TITLE && /[*\\&[<]/.test(line) ? parseMarkdown(source) : null;
  return (tree ? wordsOf(tree).slice(2) : line).replaceAll("\u200B", "").replace(/\s+/g, " ").trim();
}

function withIssue(title: string, repo: Repo): Pick<Task, "title" | "issue"> {
  const ours = `${repo.owner}/${repo.name}`.toLowerCase();
  for (const pattern of OWN_ISSUE) {
    const match = pattern.exec(title);
    if (!match || (match[1] ?? match[2] ?? ours).toLowerCase() !== ours) continue;
    const rest = title
      .replace(pattern, "")
      .replace(/^[\s:–—-]+/, "")
      .trim();
    return { title: rest || `#${match[3]}`, issue: Number(match[3]) };
  }
  return { title, issue: null };
}

function dedent(lines: string[]): string {
  const indents = lines.map((line) => line.search(/\S/)).filter((indent) => indent >= 0);
  const common = Math.min(...indents);
  return lines
    .map((line) => line.slice(common).trimEnd())
    .join("\n")
    .replace(/^\n+/, "")
    .trimEnd();
}
