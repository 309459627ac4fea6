import { stripVTControlCharacters } from "node:util";
import type { Nodes, PhrasingContent, RootContent } from "mdast";
import { gfmToMarkdown } from "mdast-util-gfm";
import { toMarkdown } from "mdast-util-to-markdown";
import { normalizeLines, parseMarkdown, spanOf, textOf } from "../commands/markdown.js";

/** A zero-width space: a reader sees nothing, and GitHub no longer sees one word. */
const GAP = "\u200B";
const CONTROLS = /[^\P{Cc}\n\t]|[\p{Bidi_Control}\u{E0000}-\u{E007F}\uFEFF]/gu;
const CODE_SPAN = /(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)/g;
/** GitHub draws these fences, or offers to commit them. */
const ACTIVE_LANGUAGE = /^(suggestion|mermaid|math|geojson|topojson|stl)/i;
/** Each match is followed by a gap. */
const ACTIVE_TEXT = [
  /@/g,
  /#(?=\d)|\bGH-(?=\d)|\/(?:issues|pulls?|discussions)\/(?=\d)/gi,
  /^[\t\p{Zs}\p{DI}]*\/(?=[a-z])/gimu,
];

/**
 * Markdown blocks that read as written, but notify nobody, load nothing and close all they open.
 * Put a blank line on both sides. Here and below, `maxChars` counts the text before it is escaped.
 */
export function prose(text: string, maxChars = 60_000): string {
  const source = clip(terminal(text), maxChars);
  const tree = parseMarkdown(source);
  if (!tree) return fenced(source);
  return toMarkdown(
    { type: "root", children: tameChildren(tree, source) },
    {
      bullet: "-",
      extensions: [gfmToMarkdown({ tablePipeAlign: false })],
      handlers: { code: (node) => fenced(node.value, ACTIVE_LANGUAGE.test(node.lang ?? "") ? "" : (node.lang ?? "")) },
    },
  ).trimEnd();
}

/** One line for a table cell, heading or list item. Code spans are kept; other markup is shown as typed. */
export function inline(text: string, maxChars = 2_000): string {
  const line = clip(unbroken(text), maxChars);
  let result = "";
  let end = 0;
  for (const span of line.matchAll(CODE_SPAN)) {
    result += escapeText(line.slice(end, span.index)) + code(span[2] ?? "");
    end = span.index + span[0].length;
  }
  return (result + escapeText(line.slice(end))).replace(/^(\d+(?=[.)](?: |$))|(?=[-+=#:]))/, "$1\\");
}

/** A code span that is safe in a table cell. Outside a table, a pipe shows a backslash before it. */
export function code(text: string): string {
  const content = tameSpan(text).replaceAll("|", "\\|");
  const ticks = "`".repeat(longestTicks(content) + 1);
  const padding = content.startsWith("`") || content.endsWith("`") ? " " : "";
  return ticks + padding + content + padding + ticks;
}

/** A code block that its content cannot close. */
export function fenced(text: string, lang = ""): string {
  const content = tameCode(terminal(text)).replace(/\n$/, "");
  const fence = "`".repeat(Math.max(3, longestTicks(content) + 1));
  const block = `${fence}${/^[\w+#.-]{1,30}$/.test(lang) ? lang : ""}\n${content}\n${fence}`;
  // Other bots read the raw text for a slash at the start of a line. Markdown takes the indent off again.
  return /^\/[a-z][\w-]*(\s|$)/im.test(content) ? ` ${block.replaceAll("\n", "\n ")}` : block;
}

/** One line for a commit subject or a title, which GitHub scans but does not render. */
export function plain(text: string, maxChars = 250): string {
  const line = unbroken(text)
    .replace(/\[((?:skip|no)[ _-](?:ci|actions)|(?:ci|actions)[ _-]skip)\]/gi, "($1)")
    .replace(/\*\*\*NO_CI|skip-checks(?= ?:)/gi, `$&${GAP}`);
  return clip(defuse(line), maxChars);
}

/** Text without escape sequences or control characters, except line feeds and tabs. */
export function terminal(text: string): string {
  return normalizeLines(stripVTControlCharacters(text))
    .replace(/[\u2028\u2029]/g, "\n")
    .replace(CONTROLS, "")
    .replace(/\p{Surrogate}/gu, "\uFFFD");
}

/** The same on one line, with single spaces. */
export function unbroken(text: string): string {
  return terminal(text).replace(/\s+/g, " ").trim();
}

/** At most `maxChars` UTF-16 units, ending in an ellipsis if anything was cut. */
export function clip(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  return maxChars < 1 ? "" : `${text.slice(0, maxChars - 1).replace(/[\uD800-\uDBFF]$/, "")}…`;
}

function tameChildren(parent: Extract<Nodes, { children: unknown }>, source: string): RootContent[] {
  const holdsBlocks = ["root", "blockquote", "listItem"].includes(parent.type);
  const children: RootContent[] = [];
  for (const node of parent.children.flatMap((child) => tame(child, source))) {
    const last = children.at(-1);
    // Neighbours are joined first, or two harmless halves could spell a reference.
    if (node.type === "text" && last?.type === "text" && !holdsBlocks) last.value += node.value;
    else children.push(node);
  }
  return children.map((node) => {
    if (node.type !== "text") return node;
    const text = words(defuseMarkdown(terminal(node.value).replace(/\n\s*/g, "\n")));
    return holdsBlocks ? { type: "paragraph", children: [text] } : text;
  });
}

function tame(node: RootContent, source: string): RootContent[] {
  switch (node.type) {
    case "text":
    case "code":
    case "break":
    case "thematicBreak":
      return [node];
    case "inlineCode":
      return [{ type: "inlineCode", value: tameSpan(node.value) }];
    case "link":
      return showAddress(textOf(node), node.url);
    case "image":
      return showAddress(node.alt ?? "", node.url);
    case "heading":
      return tame({ type: "paragraph", children: [{ type: "strong", children: node.children }] }, source);
    case "paragraph":
    case "blockquote":
    case "list":
    case "listItem":
    case "emphasis":
    case "strong":
    case "delete":
    case "table":
    case "tableRow":
    case "tableCell":
      return [Object.assign(node, { children: tameChildren(node, source) })];
    default:
      return [words(source.slice(...spanOf(node)))];
  }
}

/** A link never hides where it leads, and one to an issue or a pull request is no link at all. */
function showAddress(label: string, url: string): PhrasingContent[] {
  const isHarmless =
    /^https?:\/\/[\w.~:/?#&=+-]+$/.test(url) && !/\/(issues|pulls?|discussions)\b|(#|GH-)\d/i.test(url);
  const address: PhrasingContent = isHarmless ? { type: "link", url, children: [words(url)] } : words(url);
  return label === "" || url.endsWith(label) ? [address] : [words(`${label} (`), address, words(")")];
}

function words(value: string): PhrasingContent {
  return { type: "text", value };
}

function defuse(text: string): string {
  return ACTIVE_TEXT.reduce((result, pattern) => result.replace(pattern, `$&${GAP}`), text);
}

/** A bare address would also swallow the backslash or backtick that follows it. */
function defuseMarkdown(text: string): string {
  return defuse(text).replace(/:(?=\/\/)|www(?=\.)|<(?=[/!])/gi, `$&${GAP}`);
}

function escapeText(text: string): string {
  return defuseMarkdown(text)
    .replace(/[\\`*[\]|~$]|&(?=#?\w)|#$|(?<![a-z\d])_|_(?![a-z\d])/gi, "\\$&")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;");
}

function tameSpan(text: string): string {
  const line = terminal(text).replaceAll("\n", " ").trim();
  return tameCode(line).replaceAll("\\|", `\\${GAP}|`) || " ";
}

/** Camus finds its comments by a marker in their raw text, and GitHub miscounts very long runs of backticks. */
function tameCode(text: string): string {
  return text.replace(/<(?=!--\s*camus)|`{40}(?=`)/gi, `$&${GAP}`);
}

function longestTicks(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
}
