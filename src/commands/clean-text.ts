import type { Definition, Nodes } from "mdast";
import { type Edit, htmlEdits } from "./clean-html.js";
import { allNodes, normalizeLines, parseMarkdown, spanOf } from "./markdown.js";

export interface CleanText {
  text: string;
  images: string[];
}

const INVISIBLE = /\p{Default_Ignorable_Code_Point}|[^\P{Cc}\n\t]/gu;
/** One joiner or selector changes how an emoji, or a word in a joining script, looks. */
const VISIBLE_JOINER =
  /(?<=\p{Emoji})\uFE0F|(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}]\uFE0F?)\u200D(?=\p{Extended_Pictographic})|(?<=[\u0620-\u0DFF])[\u200C\u200D](?=[\u0620-\u0DFF])/u;
const JOINER_OR_INVISIBLE = new RegExp(`(${VISIBLE_JOINER.source})|${INVISIBLE.source}`, "gu");

/** What a reader sees of this Markdown on GitHub, so that the models are told nothing that a maintainer was not. */
export function cleanText(markdown: string): CleanText {
  const source = normalizeLines(markdown);
  const tree = parseMarkdown(source);
  const { text, images } = tree ? applyEdits(source, hiddenParts(allNodes(tree), source)) : cleanUnparsed(source);
  // Only blank lines go from the start: the first line's indent may make it code.
  return {
    text: withoutInvisible(text)
      .trimEnd()
      .replace(/^\s*\n/, ""),
    images,
  };
}

function hiddenParts(nodes: Nodes[], source: string): Edit[] {
  const definitions = new Map<string, Definition>();
  const used = new Set<string>();
  for (const node of nodes) {
    if (node.type === "definition" && !definitions.has(node.identifier)) definitions.set(node.identifier, node);
    if (node.type === "linkReference") used.add(node.identifier);
    if (node.type === "footnoteReference") used.add(`^${node.identifier}`);
  }

  const edits = nodes.flatMap((node): Edit[] => {
    const [start, end] = spanOf(node);
    switch (node.type) {
      case "image":
      case "imageReference": {
        const url = node.type === "image" ? node.url : (definitions.get(node.identifier)?.url ?? "");
        return [{ start, end, text: `![](${destination(url)})`, image: url }];
      }
      case "link": {
        const last = node.children.at(-1);
        if (!last) return [{ start, end, text: "" }];
        return node.title ? [{ start: spanOf(last)[1], end, text: `](${destination(node.url)})` }] : [];
      }
      case "definition": {
        const isUsed = used.has(node.identifier) && definitions.get(node.identifier) === node;
        return [{ start, end, text: isUsed ? `[${node.identifier}]: ${destination(node.url)}` : "" }];
      }
      case "footnoteDefinition":
        return used.delete(`^${node.identifier}`) ? [] : [{ start, end, text: "" }];
      case "code": {
        // Whatever follows the language on a fence's first line is not shown.
        const opening = node.meta ? /^([`~]+[ \t]*[^ \t\n]+)[^\n]*/.exec(source.slice(start, end)) : null;
        return opening ? [{ start, end: start + opening[0].length, text: opening[1] ?? "" }] : [];
      }
      case "table":
        // Nor are cells beyond the header's last.
        return node.children.flatMap((row) => {
          const extra = row.children[node.align?.length ?? 0];
          return extra ? [{ start: spanOf(extra)[0], end: spanOf(row)[1], text: "|" }] : [];
        });
      case "text":
      case "html":
        return invisibleEntities(source.slice(start, end), start);
      default:
        return [];
    }
  });
  return [...edits, ...htmlEdits(source, nodes.filter((node) => node.type === "html").map(spanOf))];
}

/** Past the parser's limits code cannot be told from prose, so whatever could be hidden goes, wherever it is. */
function cleanUnparsed(source: string): CleanText {
  const stripped = source
    .replace(/!\[[^\]]*\]?/g, "![]")
    .replace(/(\]\([^\s()[\]]*)\s+(?:"[^"]*"|'[^']*'|\([^()]*\))/g, "$1")
    .replace(/^[ \t>]*\[[^[\]]+\]:.*(?:\n[ \t]*["'(].*)?/gm, "");
  const images = [...stripped.matchAll(/!\[\]\(([^\s()]+)\)/g)].map(
    (match): Edit => ({ start: match.index, end: match.index + match[0].length, text: match[0], image: match[1] }),
  );
  const html = htmlEdits(stripped, [[0, stripped.length]]);
  return applyEdits(stripped, [...images, ...html, ...invisibleEntities(stripped, 0)]);
}

function invisibleEntities(text: string, offset: number): Edit[] {
  return [...text.matchAll(/&#(x[\da-f]{1,6}|\d{1,7});/gi)]
    .filter((match) => {
      // The zero makes `x41` a hexadecimal number, and leaves a decimal one as it is.
      const codePoint = Number(`0${match[1]}`);
      return codePoint <= 0x10ffff && withoutInvisible(String.fromCodePoint(codePoint)) === "";
    })
    .map((match) => ({ start: offset + match.index, end: offset + match.index + match[0].length, text: "" }));
}

function applyEdits(source: string, edits: Edit[]): CleanText {
  const images: string[] = [];
  let text = "";
  let done = 0;
  for (const edit of edits.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    if (edit.start >= done) {
      text += source.slice(done, edit.start) + edit.text;
      if (edit.image) images.push(edit.image);
    }
    done = Math.max(done, edit.end);
  }
  return { text: text + source.slice(done), images };
}

function destination(url: string): string {
  return url.replace(/[ \t\n<>()]/g, (char) => `%${char.charCodeAt(0).toString(16).padStart(2, "0")}`);
}

function withoutInvisible(text: string): string {
  return text.replace(JOINER_OR_INVISIBLE, "$1");
}
