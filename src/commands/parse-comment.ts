import { cleanText } from "./clean-text.js";
import { allNodes, MARKDOWN_LIMITS, normalizeLines, parseMarkdown, spanOf } from "./markdown.js";

/** A line that starts with a slash, and the lines under it. */
export interface CommandLine {
  /** The word after the slash, in lower case. */
  name: string;
  line: string;
  below: string;
}

/** A word after a slash that may be a command or a slip for one, at the start of a line. */
const SLASH_LINE = /^(?:[^\S\r\n]|[\u200B-\u200F])*\/(c[a-z]{3,5}(?:[-_][\w-]+)?|camus[a-z]+)[:,.!]?(?!\S)/gim;
/** What `quotedParts` says of a character. */
const QUOTE = 1;
const CODE = 2;
const HTML_QUOTE = /<(\/?)(?:pre|code|blockquote)\b/gi;
/** Where a mail program starts to repeat the message that is being answered. */
const FORWARDED_MAIL = /^(?:-{2,20} ?Original Message ?-{2,20}|(?:_{10,80}\n{1,2})?From: .*\n(?:Sent|Date): )/gim;
/** What a mail program adds under an answer: "On … wrote:" in any language, a signature, or GitHub's own footer. */
const MAIL_TAIL = new RegExp(
  [
    /On (?=.{0,80}\d).{1,200}(?:\n.{0,200})?wrote:\s*?$/,
    /(?=.{0,200}@).{1,300}:(?=\n\n?>)/,
    /-- ?$/,
    /(?:Sent from (?:my|Mail|Outlook|Yahoo|Gmail)|Get Outlook for) ?.{0,40}$/,
    /(?:— ?\n)?Reply to this email directly/,
  ]
    .map((pattern) => `^${pattern.source}`)
    .join("|"),
  "gm",
);

/** The lines that the writer of a comment addressed to Camus. A string says why they cannot be told. */
export function commandLines(body: string, isOurs: (name: string) => boolean): CommandLine[] | string {
  const slashLines = (text: string): RegExpExecArray[] =>
    [...text.matchAll(SLASH_LINE)].filter((match) => isOurs(nameOf(match)));
  if (slashLines(body).length === 0) return [];
  // Taking out invisible characters can undo a code block, so what GitHub shows as code is settled first.
  const typed = normalizeLines(body);
  const shown = quotedParts(typed);
  if (shown && slashLines(typed).every((match) => shown[endOf(match) - 1] === CODE)) return [];

  const { text } = cleanText(body);
  const quoted = quotedParts(text);
  if (!quoted) return `This comment is too long or too nested to read. The limits are ${MARKDOWN_LIMITS}.`;
  const firstOf = (pattern: RegExp, from: number): number =>
    [...text.matchAll(pattern)].find((match) => match.index >= from && quoted[match.index] !== CODE)?.index ??
    text.length;

  const mailStart = firstOf(FORWARDED_MAIL, 0);
  const candidates = slashLines(text).filter((match) => quoted[endOf(match) - 1] !== CODE && match.index < mailStart);
  const first = candidates[0];
  if (!first) return [];
  const end = Math.min(mailStart, firstOf(MAIL_TAIL, endOf(first)));
  const own = candidates.filter((match) => match.index < end && quoted[endOf(match) - 1] !== QUOTE);
  if (own.length === 0) return "This command is shown as part of the quote above it. Put a blank line before it.";

  return own.map((match, index) => {
    const [line = "", ...below] = text.slice(endOf(match), own[index + 1]?.index ?? end).split("\n");
    return { name: nameOf(match), line, below: below.join("\n") };
  });
}

/** For each character: 0 if it is the writer's own, else `QUOTE` or `CODE`. HTML quotes count as code. */
function quotedParts(text: string): Uint8Array | null {
  const tree = parseMarkdown(text);
  if (!tree) return null;
  const kinds = new Uint8Array(text.length);
  let depth = 0;
  let openedAt = 0;
  for (const node of allNodes(tree)) {
    const [start, end] = spanOf(node);
    if (node.type === "blockquote") kinds.fill(QUOTE, start, end);
    if (node.type === "code" || node.type === "inlineCode") kinds.fill(CODE, start, end);
    if (node.type !== "html") continue;
    for (const tag of text.slice(start, end).matchAll(HTML_QUOTE)) {
      const closes = tag[1] === "/";
      if (!closes && depth === 0) openedAt = start + tag.index;
      if (closes && depth === 1) kinds.fill(CODE, openedAt, start + tag.index);
      depth = Math.max(0, depth + (closes ? -1 : 1));
    }
  }
  return depth > 0 ? kinds.fill(CODE, openedAt) : kinds;
}

function nameOf(match: RegExpExecArray): string {
  return (match[1] ?? "").toLowerCase();
}

function endOf(match: RegExpExecArray): number {
  return match.index + match[0].length;
}
