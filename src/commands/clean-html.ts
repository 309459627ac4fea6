/** Replaces a stretch of the source, and may name the image that it shows. */
export interface Edit {
  start: number;
  end: number;
  text: string;
  image?: string;
}

/** A comment, a declaration or a tag. As in a browser, one that is left open runs to the end. */
const MARKUP =
  /<!--(?:-?>|[\s\S]*?(?:-->|$))|<!\[CDATA\[[\s\S]*?(?:\]\]>|$)|<[!?][^>]*>?|<(\/?)([a-z][^\s/>]*)((?:=\s*"[^"]*"|=\s*'[^']*'|[^>])*)>?/gi;
const ATTRIBUTE = /([^\s=/]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S*)))?/g;
const UNSEEN_ELEMENTS = new Set(["script", "style", "template", "noscript", "iframe", "svg", "math", "rp"]);
/** What follows the name in `<T extends Item>` or `<string, number>`, which only look like tags. */
const TYPE_PARAMETERS = /^(?: extends [\w.]{1,40}|(?: [\w.]{1,40},){0,4}(?<=,|^) [\w.[\]]{1,40})$/;

/** Edits that take comments, unseen elements and unseen attributes out of the HTML at `spans`. */
export function htmlEdits(source: string, spans: [start: number, end: number][]): Edit[] {
  const edits: Edit[] = [];
  // For each name, its open elements: where one starts if it is hidden, else null.
  const open = new Map<string, (number | null)[]>();
  for (const [offset, limit] of spans) {
    for (const match of source.slice(offset, limit).matchAll(MARKUP)) {
      const [whole, slash, name, rest = ""] = match;
      const start = offset + match.index;
      const end = start + whole.length;
      if (name === undefined) {
        edits.push({ start, end, text: "" });
        continue;
      }
      const element = name.toLowerCase();
      const starts = open.get(element) ?? [];
      open.set(element, starts);
      if (slash) {
        const hiddenFrom = starts.pop() ?? null;
        edits.push(hiddenFrom === null ? { start, end, text: `</${name}>` } : { start: hiddenFrom, end, text: "" });
        continue;
      }
      const attributes = readAttributes(rest);
      starts.push(isHidden(element, attributes) ? start : null);
      if (!isTypeParameter(name, rest)) edits.push({ start, end, ...visibleTag(name, attributes) });
    }
  }
  return edits;
}

function isTypeParameter(name: string, rest: string): boolean {
  return (
    /^\/?$/.test(rest.trim()) || ((name.endsWith(",") || rest.startsWith(" extends ")) && TYPE_PARAMETERS.test(rest))
  );
}

function readAttributes(text: string): Map<string, string> {
  const attributes = new Map<string, string>();
  for (const [, name = "", double, single, bare] of text.matchAll(ATTRIBUTE)) {
    if (!attributes.has(name.toLowerCase())) attributes.set(name.toLowerCase(), double ?? single ?? bare ?? "");
  }
  return attributes;
}

function isHidden(element: string, attributes: Map<string, string>): boolean {
  const isStyledAway = /display\s*:\s*none|visibility\s*:\s*hidden/i.test(attributes.get("style") ?? "");
  return UNSEEN_ELEMENTS.has(element) || attributes.has("hidden") || isStyledAway;
}

function visibleTag(name: string, attributes: Map<string, string>): Pick<Edit, "text" | "image"> {
  const isImage = name.toLowerCase() === "img";
  const key = name.toLowerCase() === "a" ? "href" : "src";
  const url = attributes.get(key)?.trim() ?? "";
  if (!/^[^\s"<>]+$/.test(url)) return { text: `<${name}>` };
  return { text: `<${name} ${key}="${url}">`, image: isImage ? url.replaceAll("&amp;", "&") : undefined };
}
