// Which runs the list shows, and in what order.
import { z } from "zod";
import type { Summary } from "../../../schemas/summary.js";
import { groupBy } from "../../basics/group-by.js";
import { featureIdOf } from "../../feature/task-run.js";
import { isActive, isOver, isWaiting } from "../../loop/run.js";

const PAGE_SIZE = 30;

/** In the order in which they are listed. */
export const GROUPS = ["waiting", "working", "ended"] as const;
export type Group = (typeof GROUPS)[number];

/** An address that was mistyped still gives a list. */
export const Filter = z.object({
  q: z.string().trim().catch(""),
  repo: z.string().catch(""),
  kind: z.string().catch(""),
  group: z.enum([...GROUPS, ""]).catch(""),
  page: z.coerce.number().int().min(1).catch(1),
});
export type Filter = z.infer<typeof Filter>;

export interface Row {
  run: Summary;
  tasks: Summary[];
  group: Group;
}

export interface Listing {
  rows: Row[];
  /** Of the runs that match in everything but the group. */
  counts: Record<Group, number>;
  repos: string[];
  page: number;
  pages: number;
}

/** `all` is newest first. */
export function listing(all: Summary[], filter: Filter): Listing {
  const tasks = tasksByFeature(all);
  const words = filter.q.toLowerCase().split(/\s+/).filter(Boolean);
  const groups: Record<Group, Row[]> = { waiting: [], working: [], ended: [] };
  for (const run of all) {
    const isWanted = (filter.repo || run.repo) === run.repo && (filter.kind || run.kind) === run.kind;
    if (run.kind === "feature_task" || !isWanted) continue;
    const own = tasks.get(run.id) ?? [];
    const group = groupOf(run, own);
    if (mentions([run, ...own], words)) groups[group].push({ run, tasks: own, group });
  }
  const rows = filter.group ? groups[filter.group] : GROUPS.flatMap((group) => groups[group]);
  const pages = Math.max(1, Math.ceil(rows.length / PAGE_SIZE));
  const page = Math.min(filter.page, pages);
  return {
    rows: rows.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE),
    counts: { waiting: groups.waiting.length, working: groups.working.length, ended: groups.ended.length },
    repos: reposOf(all),
    page,
    pages,
  };
}

export function reposOf(all: Summary[]): string[] {
  return [...new Set(all.map(({ repo }) => repo))].sort();
}

function tasksByFeature(all: Summary[]): Map<string, Summary[]> {
  const oldestFirst = all.filter(({ kind }) => kind === "feature_task").reverse();
  return groupBy(oldestFirst, ({ id }) => featureIdOf(id));
}

/** A feature goes on working while one of its tasks waits for a person, and that must not be missed. */
function groupOf(run: Summary, tasks: Summary[]): Group {
  if (isOver(run.status)) return "ended";
  return isActive(run.status) && !tasks.some(({ status }) => isWaiting(status)) ? "working" : "waiting";
}

function mentions(runs: Summary[], words: string[]): boolean {
  if (words.length === 0) return true;
  const about = runs.map(({ id, title, repo, number, pull }) => `${id} ${title} ${repo}#${number} #${pull ?? ""}`);
  const text = about.join(" ").toLowerCase();
  return words.every((word) => text.includes(word));
}
