import type { Nodes, Root } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";

// The parser's time grows with the square of these counts, so they are checked first.
const MAX_CHARS = 262_144;
const MAX_LINES = 10_000;
const MAX_BLOCK_MARKS = 2_000;
const MAX_DEPTH = 20;
const MAX_INLINE_MARKS = 1_500;
const MAX_PIPES = 4_000;

export const MARKDOWN_LIMITS =
  `${MAX_CHARS} characters, ${MAX_LINES} lines, ${MAX_BLOCK_MARKS} list items, quotes and rules, ` +
  `${MAX_DEPTH} levels of nesting, ${MAX_PIPES} table cells and about ${MAX_INLINE_MARKS} markup characters in a paragraph`;

const CONTAINER_MARK = /[ \t]*(?:>|(?:[-+*]|\d{1,9}[.)]|\[\^[^\]\s]{1,999}\]:)(?=[ \t]|$))/gy;
const INLINE_MARK = /[*_~[\]<`@]/g;
const INLINE_CONSTRUCTS = [
  ...["attention", "strikethrough", "codeText", "htmlText", "autolink"],
  ...["labelStartImage", "labelStartLink", "labelEnd", "gfmFootnoteCall", "gfmPotentialFootnoteCall"],
  ...["emailAutolink", "protocolAutolink", "wwwAutolink"],
];

/** Parses GitHub's Markdown, or returns null past `MARKDOWN_LIMITS`. Lines must end in LF. */
export function parseMarkdown(source: string): Root | null {
  if (count(source, INLINE_MARK) <= MAX_INLINE_MARKS) return hasFewBlocks(source) ? parse(source, []) : null;
  const blocks = parseBlocks(source);
  return blocks && hasFewInlineMarks(blocks, source) ? parse(source, []) : null;
}

/** The same, but quicker: headings, lists and fences are found, and the text inside them is left unparsed. */
export function parseBlocks(source: string): Root | null {
  return hasFewBlocks(source) ? parse(source, INLINE_CONSTRUCTS) : null;
}

/** LF line ends, and no byte order mark. */
export function normalizeLines(text: string): string {
  return text.replace(/^\uFEFF+/, "").replace(/\r\n?/g, "\n");
}

/** Every node in reading order, parents first. */
export function allNodes(root: Nodes): Nodes[] {
  const nodes: Nodes[] = [];
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    nodes.push(node);
    if ("children" in node) pending.push(...node.children.toReversed());
  }
  return nodes;
}

export function spanOf(node: Nodes): [start: number, end: number] {
  const start = node.position?.start.offset;
  const end = node.position?.end.offset;
  if (start === undefined || end === undefined) throw new Error(`A parsed ${node.type} has no position`);
  return [start, end];
}

/** A node's words without their markup. */
export function textOf(node: Nodes): string {
  return allNodes(node)
    .map((part) => ("value" in part ? part.value : ""))
    .join("");
}

function parse(source: string, disabled: string[]): Root {
  return fromMarkdown(source, {
    // The library also takes `[ ]` for a checkbox outside any list, so checkboxes stay text.
    extensions: [gfm(), { disable: { null: ["tasklistCheck", ...disabled] } }],
    // The transforms only find more bare links, in nodes that have no position.
    mdastExtensions: gfmFromMarkdown().map((extension) => ({ ...extension, transforms: [] })),
  });
}

function hasFewBlocks(source: string): boolean {
  if (source.length > MAX_CHARS) return false;
  const lines = source.split("\n");
  if (lines.length > MAX_LINES) return false;
  let marks = 0;
  let hasTable = false;
  for (const line of lines) {
    const depth = count(line, CONTAINER_MARK);
    if (depth > MAX_DEPTH) return false;
    const isRule = /^[-=|:>\s]+$/.test(line) && /[-=]/.test(line);
    hasTable ||= isRule && /[|:]/.test(line);
    marks += depth + Number(isRule);
  }
  return marks <= MAX_BLOCK_MARKS && (!hasTable || count(source, /\|/g) <= MAX_PIPES);
}

function hasFewInlineMarks(blocks: Root, source: string): boolean {
  const work = allNodes(blocks)
    .filter((node) => node.type === "paragraph" || node.type === "heading" || node.type === "tableCell")
    .reduce((sum, node) => sum + count(source.slice(...spanOf(node)), INLINE_MARK) ** 2, 0);
  return work <= MAX_INLINE_MARKS ** 2;
}

function count(text: string, pattern: RegExp): number {
  return text.match(pattern)?.length ?? 0;
}
