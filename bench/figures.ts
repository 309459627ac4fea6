// What a row reports, and how it is shown.
import { gfmToMarkdown } from "mdast-util-gfm";
import { toMarkdown } from "mdast-util-to-markdown";

export interface Amount {
  value: number;
  unit: string;
}

export interface Figure extends Amount {
  measure: string;
  /** The yardstick, and the totals that the figure comes from. */
  beside?: Record<string, Amount>;
  samples: number;
  /** In the figure's own unit. */
  target?: ["at most" | "under" | "at least", number];
}

export const ms = (value: number): Amount => ({ value, unit: "ms" });
export const times = (value: number): Amount => ({ value, unit: "×" });
export const megabytes = (value: number): Amount => ({ value, unit: "MB" });
export const count = (value: number, unit: string): Amount => ({ value, unit });

export const sum = (values: number[]) => values.reduce((a, b) => a + b, 0);

export function percentile(values: number[], rank: number) {
  return values.toSorted((a, b) => a - b)[Math.ceil((rank / 100) * values.length) - 1]!;
}

export function median<T>(samples: T[], read: (sample: T) => number = Number) {
  return percentile(samples.map(read), 50);
}

/** One after another, so that no sample competes with the next. */
export async function sample<T>(length: number, take: (index: number) => Promise<T>) {
  const taken: T[] = [];
  while (taken.length < length) taken.push(await take(taken.length));
  return taken;
}

export async function timed(work: () => Promise<unknown>) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** Null for a figure without a target. */
export function isMet({ value, target }: Figure) {
  if (!target) return null;
  const [relation, limit] = target;
  return { "at most": value <= limit, under: value < limit, "at least": value >= limit }[relation];
}

/** Markdown that is aligned, so that it serves both the terminal and the docs. */
export function table(figures: Figure[]) {
  const lines = figures.map((figure) => [
    figure.measure,
    show(figure),
    Object.entries(figure.beside ?? {})
      .map(([name, amount]) => `${name} ${show(amount)}`)
      .join(", "),
    String(figure.samples),
    figure.target ? `${figure.target[0]} ${show({ ...figure, value: figure.target[1] })}` : "",
    figure.target ? (isMet(figure) ? "yes" : "NO") : "",
  ]);
  const isUsed = (_: string, column: number) => lines.some((cells) => cells[column]);
  const rows = [["Measure", "Figure", "Beside", "Samples", "Target", "Met"], ...lines].map((cells) => ({
    type: "tableRow" as const,
    children: cells
      .filter(isUsed)
      .map((value) => ({ type: "tableCell" as const, children: [{ type: "text" as const, value }] })),
  }));
  return toMarkdown({ type: "table", children: rows }, { extensions: [gfmToMarkdown()] }).trimEnd();
}

function show({ value, unit }: Amount): string {
  if (unit === "ms" && Math.abs(value) >= 1000) return show({ value: value / 1000, unit: "s" });
  const digits = { s: 2, "×": value < 1 ? 3 : 2 }[unit] ?? Number(Math.abs(value) < 10);
  return `${value.toLocaleString("en", { maximumFractionDigits: digits })} ${unit}`;
}
