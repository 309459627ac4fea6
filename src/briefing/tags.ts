// Prompts carry data in tags. Nothing inside a tag can close it, or pass for another.
import { digest } from "../basics/digest.js";

const OURS =
  "brief|title|body|command|comment|guidance|plan|conventions|instructions|ledger|finding|answer|ruling|thread|job|check|diff|files";
const OUR_TAG = new RegExp(`<(?=\\s*/?\\s*(?:${OURS})\\b)`, "gi");

type Attributes = Record<string, string | number | null>;

/** Foreign text in a tag; nothing at all if there is no text. */
export function tag(name: string, text: string, attributes: Attributes = {}): string {
  return group(name, [text.replace(OUR_TAG, "&lt;")], attributes);
}

/** Tags in a tag; nothing at all if there are none. */
export function group(name: string, children: string[], attributes: Attributes = {}): string {
  const content = children.filter((child) => child.trim() !== "").join("\n");
  const listed = Object.entries(attributes).flatMap(([key, value]) =>
    value === null ? [] : [` ${key}=${JSON.stringify(String(value)).replaceAll("<", "&lt;")}`],
  );
  return content === "" ? "" : `<${name}${listed.join("")}>\n${content}\n</${name}>`;
}

/** Text that must arrive unchanged. Its tag is named for its hash, which it cannot hold. */
export function verbatim(name: string, text: string): string {
  const mark = `${name}-${digest(text, 16)}`;
  return `<${mark}>\n${text}</${mark}>`;
}

export function paragraphs(...parts: (string | null | false)[]): string {
  return parts
    .filter((part) => typeof part === "string" && part !== "")
    .map((part) => String(part).trimEnd())
    .join("\n\n");
}
