import { styleText } from "node:util";
import Table from "cli-table3";
import type { Status } from "../../schemas/events.js";
import { clip, unbroken } from "../../src/report/safe-text.js";

const COLOURS: Record<Status, Parameters<typeof styleText>[0]> = {
  queued: "dim",
  running: "cyan",
  needs_answer: "yellow",
  needs_decision: "yellow",
  paused: "yellow",
  done: "green",
  no_changes: "dim",
  failed: "red",
  cancelled: "dim",
};
const BORDERS =
  "top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid";
const CHARS = { ...Object.fromEntries(BORDERS.split(" ").map((name) => [name, ""])), middle: "  " };

/** Aligned columns with no lines between them. */
export function columns(rows: string[][], head: string[] = []): string {
  const table = new Table({ chars: CHARS, style: { "padding-left": 0, "padding-right": 0, border: [] } });
  table.push(...(head.length > 0 && rows.length > 0 ? [head.map((name) => dim(name))] : []), ...rows);
  return table.toString().replace(/ +$/gm, "");
}

/** Foreign text on one line, with nothing in it that a terminal would obey. */
export function oneLine(text: string, maxChars = 80): string {
  return clip(unbroken(text), maxChars);
}

export function statusWords(status: Status, reason: string | null): string {
  return styleText(COLOURS[status], reason ? `${status} (${reason})` : status);
}

export function sections(...texts: string[]): string {
  return texts.filter(Boolean).join("\n\n");
}

// `styleText` leaves text plain under NO_COLOR, and where the output is no terminal.
export function dim(text: string): string {
  return styleText("dim", text);
}

export function bold(text: string): string {
  return styleText("bold", text);
}
