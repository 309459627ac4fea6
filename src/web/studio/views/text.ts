// Words and figures as Studio shows them. `html` escapes whatever is put into it, and nothing here undoes that.
import { stripVTControlCharacters } from "node:util";
import { html } from "hono/html";
import prettyMs from "pretty-ms";
import { normalizeLines } from "../../../commands/markdown.js";

export type Html = ReturnType<typeof html>;

const UNSEEN = /[^\P{Cc}\n\t]|[\p{Bidi_Control}\u{E0000}-\u{E007F}]/gu;

/** Characters that would hide or reorder text are spelled out, so that it reads as a compiler reads it. */
export function plain(text: string): string {
  const name = (mark: string): string => (mark.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0");
  return normalizeLines(text).replace(UNSEEN, (mark) => `‹U+${name(mark)}›`);
}

/** What a person or a model wrote. Backticks set code apart; all other markup is shown as typed. */
export function words(text: string): Html {
  const pieces = plain(text).split(/(?<!`)`([^`\n]+)`(?!`)/);
  return html`${pieces.map((piece, index) => (index % 2 === 1 ? html`<code>${piece}</code>` : piece))}`;
}

export function prose(text: string | null): Html {
  return html`${text?.trim() && html`<p class="prose">${words(text.trim())}</p>`}`;
}

export function output(text: string): Html {
  return html`<pre class="output" tabindex="0">${plain(stripVTControlCharacters(text))}</pre>`;
}

export function duration(ms: number): string {
  return prettyMs(ms, { unitCount: 2, secondsDecimalDigits: ms < 10_000 ? 1 : 0 });
}

export function ago(at: number): Html {
  const ms = Date.now() - at;
  const date = new Date(at);
  const since = ms < 60_000 ? "just now" : `${prettyMs(ms, { compact: true })} ago`;
  return html`<time datetime="${date.toISOString()}" title="${date.toUTCString()}">${since}</time>`;
}

/** For the attributes of a drawing, since the page allows no inline style. */
export function percent(part: number, whole: number): string {
  return `${(whole > 0 ? Math.min(100, (100 * part) / whole) : 0).toFixed(2)}%`;
}
