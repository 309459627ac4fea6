import type { Task } from "../../schemas/task.js";
import { digest } from "../basics/digest.js";
import { groupBy } from "../basics/group-by.js";
import { MARKDOWN_LIMITS, normalizeLines, parseBlocks } from "../commands/markdown.js";
import { clip, terminal } from "../report/safe-text.js";
import { findEntries } from "./task-entries.js";
import { type Item, type Repo, readItem, withoutDependencies } from "./task-item.js";
import { mentionedNeeds, remarksOnOrder } from "./task-mentions.js";
import { hasTaskTable, withPlainMarkers } from "./task-spelling.js";

export const MAX_TASKS = 100;

/** `problem` is plain text. */
export type ParsedTasks = { kind: "tasks"; tasks: Task[] } | { kind: "none" } | { kind: "invalid"; problem: string };

const EMPTY = "The task list is empty.";
const FRONT_MATTER = /^---\n[\w-]+:[^\n]*\n(?:(?:[\w-]+:|[ -])[^\n]*\n)*?---(?:\n|$)/;
const UNMARKED = 'A task without "(depends on: …)" waits for every task above it.';
const IN_A_TABLE = "The tasks are in a table, and Camus reads only lists and headings.";

/** The open tasks of an issue, a plan comment or a plan file. They have passed `checkTasks`. */
export function parseTasks(markdown: string, repo: Repo): ParsedTasks {
  const written = terminal(markdown).replaceAll("\u00A0", " ").replace(FRONT_MATTER, "");
  const asWritten = parseBlocks(written);
  const source = asWritten ? withPlainMarkers(asWritten, written) : written;
  const tree = source === written ? asWritten : parseBlocks(source);
  if (!tree) return invalid(`The text is too long or too nested to read. The limits are ${MARKDOWN_LIMITS}.`);
  const items = findEntries(tree, source).map((entry, index) => readItem(entry, String(index + 1), repo));
  if (items.length === 0) return hasTaskTable(tree) ? invalid(IN_A_TABLE) : { kind: "none" };
  const open = items.filter((item) => !item.isTicked && item.title !== "");
  if (open.length === 0) {
    return invalid(items.some((item) => item.isTicked) ? "Every task is already ticked." : EMPTY);
  }
  if (open.length > MAX_TASKS) return invalid(tooMany(open.length));

  const ticked = groupBy(
    items.filter(({ isTicked }) => isTicked),
    taskKey,
  );
  const tasks: Task[] = [];
  for (const item of open) {
    // With no word on it, tasks run in the order written, also across one that is ticked.
    const needed = item.needs === null ? lastOf(tasks) : dependencies(item, items, open);
    if (typeof needed === "string") return invalid(needed);
    const { id, title, spec, issue } = item;
    const twins = ticked.get(taskKey(item))?.filter((twin) => Number(twin.id) < Number(id)) ?? [];
    tasks.push({ id, title, spec, dependsOn: needed, issue, ...(twins.length > 0 && { tickedTwins: twins.length }) });
  }
  const cycle = checkTasks(tasks);
  if (cycle && open.some(({ needs }) => needs === null)) return invalid(`${cycle} ${UNMARKED}`);
  const problem = cycle ?? unheededMention(tasks, items, source);
  return problem === null ? { kind: "tasks", tasks } : invalid(problem);
}

/** Why these tasks cannot be run, in plain text, or null if they can. */
export function checkTasks(tasks: Pick<Task, "id" | "dependsOn">[]): string | null {
  if (tasks.length === 0) return EMPTY;
  if (tasks.length > MAX_TASKS) return tooMany(tasks.length);
  const needs = new Map<string, string[]>();
  for (const { id, dependsOn } of tasks) {
    if (needs.has(id)) return `Two tasks have the number ${id}.`;
    needs.set(id, dependsOn);
  }
  for (const { id, dependsOn } of tasks) {
    const unknown = dependsOn.find((other) => !needs.has(other));
    if (unknown !== undefined) return unknownDependency(id, unknown);
  }
  const cycle = findCycle(needs);
  return cycle && `The tasks depend on each other in a cycle: ${cycle.join(" → ")}.`;
}

/** Some of `all` the tasks. One that needed a task that is gone now needs what that one did, so the order holds. */
export function withoutGaps(kept: Task[], all: Task[]): Task[] {
  return kept.map((task) => {
    const needed = new Set(task.dependsOn);
    for (const id of needed) {
      const gone = kept.some((one) => one.id === id) ? undefined : all.find((one) => one.id === id);
      for (const further of gone?.dependsOn ?? []) needed.add(further);
    }
    return { ...task, dependsOn: kept.map(({ id }) => id).filter((id) => needed.has(id)) };
  });
}

/** Stays the same while a task asks for the same work, wherever it stands in the list. */
export function taskKey({ title, spec, issue }: Pick<Task, "title" | "spec"> & Partial<Task>): string {
  const texts = [title, spec].map((text) =>
    withoutDependencies(normalizeLines(text))
      .text.replace(/^([ \t]*(?:[-+*]|\d+[.)]) )\[x\]/gim, "$1[ ]")
      .split("\n")
      .map((line) => line.trimEnd())
      .join("\n")
      .trim(),
  );
  return digest([texts, issue ?? null], 16);
}

/** The tasks that no other needs. Whatever waits for these waits for all. */
function lastOf(tasks: Task[]): string[] {
  return tasks.map(({ id }) => id).filter((id) => !tasks.some(({ dependsOn }) => dependsOn.includes(id)));
}

/** The open tasks among those that an item names. A string says what is wrong. */
function dependencies({ id, needs }: Item, items: Item[], open: Item[]): string[] | string {
  const ids: string[] = [];
  for (const name of new Set(needs)) {
    const [match, ...others] = named(name, items);
    if (!match) return unknownDependency(id, name);
    if (others.length > 0) return `Task ${id} depends on ${name}, but more than one task has that number.`;
    if (open.includes(match)) ids.push(match.id);
  }
  return [...new Set(ids)];
}

function named(name: string, items: Item[]): Item[] {
  const number = Number(name.replace("#", ""));
  if (name.startsWith("#") && items.some(({ issue }) => issue !== null)) {
    return items.filter(({ issue }) => issue === number);
  }
  // After an edit the written numbers may have gaps, and it is those that the other items name.
  const written = new Set(items.map((item) => item.number));
  const byPlace = written.size === 1 || written.has(null);
  return items.filter((item) => (byPlace ? Number(item.id) : item.number) === number);
}

/** A task's own mark outranks whatever else is said of it, so that a posted plan always reads back. */
function unheededMention(tasks: Task[], items: Item[], source: string): string | null {
  const needs = new Map(tasks.map(({ id, dependsOn }) => [id, dependsOn]));
  const remarks = remarksOnOrder(source).map(({ about, text }) => ({ id: named(about, items)[0]?.id, text }));
  for (const { id, title, spec } of items.filter((item) => item.needs === null && needs.has(item.id))) {
    const before = new Set([id]);
    for (const one of before) for (const other of needs.get(one) ?? []) before.add(other);
    const own = remarks.filter((remark) => remark.id === id).map(({ text }) => text);
    const name = [...new Set(mentionedNeeds([title, spec, ...own].join("\n")))].find((mentioned) =>
      named(mentioned, items).some((item) => needs.has(item.id) && !before.has(item.id)),
    );
    if (name === undefined) continue;
    return `Task ${id} seems to need task ${name}, but would not wait for it. End its first line with "(depends on: ${name})", or reword it.`;
  }
  return null;
}

function findCycle(needs: Map<string, string[]>): string[] | null {
  const seen = new Set<string>();
  const search = (ids: Iterable<string>, path: string[]): string[] | null => {
    for (const id of ids) {
      if (path.includes(id)) return [...path.slice(path.indexOf(id)), id];
      if (seen.has(id)) continue;
      seen.add(id);
      const cycle = search(needs.get(id) ?? [], [...path, id]);
      if (cycle) return cycle;
    }
    return null;
  };
  return search(needs.keys(), []);
}

function unknownDependency(id: string, name: string): string {
  return `Task ${id} depends on "${clip(name, 60)}", which is not the number of a task in the list.`;
}

function tooMany(count: number): string {
  return `The list has ${count} tasks, and the limit is ${MAX_TASKS}. Split it into several features.`;
}

function invalid(problem: string): ParsedTasks {
  return { kind: "invalid", problem };
}
