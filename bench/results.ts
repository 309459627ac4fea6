// A row's result as Markdown, and its place in the docs.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { type Figure, table } from "./figures.js";

const PAGE = new URL("../docs/performance.md", import.meta.url);

export interface Result {
  row: string;
  seconds: number;
  loadAtStart: number;
  figures: Figure[];
}

export function asMarkdown({ row, seconds, loadAtStart, figures }: Result) {
  return `\`script/bench ${row}\` took ${seconds} s, from a load of ${loadAtStart}.\n\n${table(figures)}`;
}

/** Each block goes between `<!-- NAME -->` and `<!-- end -->`. */
export function writeToDocs(blocks: Record<string, string>) {
  let page = readFileSync(PAGE, "utf8");
  for (const [name, text] of Object.entries(blocks)) {
    const place = new RegExp(`(?<=<!-- ${name} -->).*?(?=<!-- end -->)`, "s");
    assert(place.test(page), `docs/performance.md has no place for ${name}`);
    page = page.replace(place, () => `\n\n${text}\n\n`);
  }
  writeFileSync(PAGE, page);
}
