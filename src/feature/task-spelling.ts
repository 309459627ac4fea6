// Lists and headings that people write, and that Markdown takes for plain text.
import type { Root } from "mdast";
import { allNodes, spanOf, textOf } from "../commands/markdown.js";

/** A numbered line such as `**Task 2: Pay**` or `## 2. Pay`, with the text under it. */
export interface Caption {
  number: number;
  title: string;
  body: string;
  start: number;
  end: number;
}

const MARKERS: [RegExp, string][] = [
  [/^( *)(?:[-*] ?)?☐ */, "$1- [ ] "],
  [/^( *)(?:[-*] ?)?[☑☒]\uFE0F? */, "$1- [x] "],
  [/^( *)[-*]?(\[[ x]\] )/i, "$1- $2"],
  [/^( *)(?:[•◦▪●]\s*|– )/, "$1- "],
  [/^( *)(-|\d{1,3}[.)])(?=\p{Lu}\p{Ll})/u, "$1$2 "],
];
const CAPTION = /^(?:(#{1,6}) +)?(\*\*)?(?:(?:task|step) #?(\d{1,3})(?:[.:]| [-–—])|(\d{1,3})[.)](?=[ *])) */i;

/** The text with its list markers as Markdown wants them. */
export function withPlainMarkers(tree: Root, source: string): string {
  return linesOf(tree, source)
    .map(({ text, isCode }) => (isCode ? text : MARKERS.reduce((line, rule) => line.replace(...rule), text)))
    .join("\n");
}

/** Whether the text has a table with a column of tasks. */
export function hasTaskTable(tree: Root): boolean {
  const headers = allNodes(tree).flatMap((node) => (node.type === "table" && node.children[0]?.children) || []);
  return headers.some((cell) => /^\**tasks?\**$/i.test(textOf(cell)));
}

export function findCaptions(tree: Root, source: string): Caption[] {
  const headings = tree.children.filter((node) => node.type === "heading");
  const found = linesOf(tree, source).flatMap(({ text, start, isCode }) => {
    const [lead, hashes, bold = "", named, bare] = CAPTION.exec(text) ?? [];
    // A number alone is a list item.
    if (isCode || !lead || !(named || hashes || bold)) return [];
    const title = (bold + text.slice(lead.length)).replace(/^\*{4} */, "");
    return { number: Number(named ?? bare), title, depth: hashes?.length ?? 7, start, from: start + text.length };
  });
  const outermost = Math.min(...found.map(({ depth }) => depth));
  return found
    .filter(({ depth }) => depth === outermost)
    .map(({ number, title, start, from }, index, all) => {
      const next = headings.find((heading) => heading.depth <= outermost && spanOf(heading)[0] > start);
      const end = Math.min(all[index + 1]?.start ?? source.length, next ? spanOf(next)[0] : source.length);
      return { number, title, body: source.slice(from, end).replace(/\n\n-{3,}\s*$/, ""), start, end };
    });
}

function linesOf(tree: Root, source: string): { text: string; start: number; isCode: boolean }[] {
  const code = allNodes(tree).flatMap((node) => (node.type === "code" || node.type === "html" ? [spanOf(node)] : []));
  let offset = 0;
  return source.split("\n").map((text) => {
    const start = offset;
    offset += text.length + 1;
    return { text, start, isCode: code.some(([from, to]) => from < offset && start < to) };
  });
}
