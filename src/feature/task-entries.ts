import type { Heading, List, Root, RootContent } from "mdast";
import { allNodes, spanOf, textOf } from "../commands/markdown.js";

/** One task as it was written, without its list marker or heading marks. */
export interface Entry {
  text: string;
  number: number | null;
  /** Whether it is a section whose every step is ticked. */
  isDone: boolean;
}

/** Lists that read as one, and what stands above them. */
interface Group {
  lists: List[];
  end: number;
  headings: string[];
  caption: string;
}

const TASK_HEADING =
  /^[^\p{L}\d]*(?:x\][^\p{L}\d]*)?(task|step|phase|)\s*#?(\d{1,4})(?:[.):]|\s+[-–—]|(?<=[a-z]\s*#?\d+)\b)(?!\.?\d)/iu;
const TASKS = /^(?:\w+ ){0,2}(?:(?:sub ?)?tasks|task ?list|task breakdown|to ?dos?(?: list)?|work items)(?: \w+){0,2}$/;
const PLAN = /\b(?:plan|steps|implementation|checklist|breakdown|roadmap|tasks)\b/;
const NOT_TASKS =
  /\b(?:acceptance|criteria|definition of done|done when|notes?|caveats?|risks?|questions?|out of scope|non goals?|goals?|background|context|motivation|references?|related|see also|links|alternatives?|reproduce|reproduction|expected|actual|environment|assumptions?|constraints?|requirements|test plan|code of conduct|before submitting)\b/;
const MARKER = /^(?:[-+*]|(\d+)[.)])[ \t]*/;

/** The tasks of a text: its `Task 1` sections, else the lists that look most like tasks. */
export function findEntries(tree: Root, source: string): Entry[] {
  const sections = numberedSections(tree, source);
  const named = sections.filter(({ word }) => word === "task");
  if (named.length > 0) return named.map(({ entry }) => entry);

  const ranked = listGroups(tree).map((group) => ({ group, rank: rankOf(group) }));
  const best = Math.max(0, ...ranked.map(({ rank }) => rank));
  const steps = sections.filter(({ word, parent }) => (word !== "" || TASKS.test(parent)) && !NOT_TASKS.test(parent));
  if (steps.length > 1 && (best < UNDER_TASKS || steps.every(({ parent }) => TASKS.test(parent)))) {
    return steps.map(({ entry }) => entry);
  }
  return ranked.filter(({ rank }) => rank === best && rank > 0).flatMap(({ group }) => listEntries(group, source));
}

function numberedSections(tree: Root, source: string): { word: string; parent: string; entry: Entry }[] {
  const sections: { word: string; parent: string; number: number; heading: Heading; body: RootContent[] }[] = [];
  let headings: Heading[] = [];
  for (const node of tree.children) {
    const last = sections.at(-1);
    if (node.type === "heading") headings = enter(headings, node);
    const match = node.type === "heading" ? TASK_HEADING.exec(textOf(node).slice(0, 100)) : null;
    const word = match?.[1]?.toLowerCase() ?? "";
    if (last && headings.includes(last.heading) && (word !== "task" || last.word === "task")) last.body.push(node);
    else if (match && node.type === "heading") {
      sections.push({ word, parent: labelOf(headings.at(-2)), number: Number(match[2]), heading: node, body: [] });
    }
  }
  return sections.map(({ word, parent, number, heading, body }) => {
    const [first = heading] = heading.children;
    const title = source.slice(spanOf(first)[0], spanOf(heading.children.at(-1) ?? heading)[1]);
    const last = body.findLast((node) => node.type !== "thematicBreak") ?? heading;
    const boxes = body.flatMap(allNodes).flatMap((node) => (node.type === "listItem" ? (node.checked ?? []) : []));
    const text = title.replace(/^\d+[.)]\s+/, "") + source.slice(spanOf(heading)[1], spanOf(last)[1]);
    return { word, parent, entry: { text, number, isDone: boxes.length > 0 && boxes.every(Boolean) } };
  });
}

function listGroups(tree: Root): Group[] {
  const groups: Group[] = [];
  let headings: Heading[] = [];
  let current: Group | undefined;
  let previous: RootContent | undefined;
  for (const node of tree.children) {
    if (node.type === "heading") {
      headings = enter(headings, node);
      current = undefined;
    } else if (node.type === "list") {
      const countsOn = current?.lists[0]?.ordered && (node.start ?? 0) > 1;
      if (!current || !(countsOn || previous?.type === "list")) {
        current = { lists: [], end: 0, headings: headings.map(labelOf), caption: captionOf(previous) };
        groups.push(current);
      }
      current.lists.push(node);
      current.end = spanOf(node)[1];
    }
    previous = node;
  }
  return groups;
}

const UNDER_TASKS = 16;

/** The higher, the more surely these are the tasks. Zero for lists that say they are something else. */
function rankOf({ lists, headings, caption }: Group): number {
  const nearest = [caption, ...headings.toReversed()];
  const label = nearest.find((text, index) => TASKS.test(text) || (index < 2 && NOT_TASKS.test(text))) ?? "";
  if (label !== "" && !TASKS.test(label)) return 0;
  const items = lists.flatMap((list) => list.children);
  const hasBoxes = items.some((item) => typeof item.checked === "boolean");
  if (label !== "") return UNDER_TASKS * (headings.includes(label) ? 2 : 1) + Number(hasBoxes);
  const isPlan = nearest.slice(0, 2).some((text) => PLAN.test(text));
  const isOrdered = lists[0]?.ordered === true;
  return 1 + 4 * Number(hasBoxes) + 2 * Number(isPlan && !hasBoxes) + Number(isOrdered && !hasBoxes);
}

/** Bullets between numbered items are their detail, even when they are not indented far enough. */
function listEntries({ lists, end }: Group, source: string): Entry[] {
  const starts = lists
    .filter((list) => list.ordered || !lists[0]?.ordered)
    .flatMap((list) => list.children.map((item) => spanOf(item)[0]));
  return starts.map((start, index) => {
    const written = source.slice(start, starts[index + 1] ?? end).trimStart();
    const [marker = "", number] = MARKER.exec(written) ?? [];
    return { text: written.slice(marker.length), number: number ? Number(number) : null, isDone: false };
  });
}

function enter(headings: Heading[], heading: Heading): Heading[] {
  return [...headings.filter(({ depth }) => depth < heading.depth), heading];
}

/** A short line such as `Notes:` or `**Tasks**` names the list under it. A sentence does not. */
function captionOf(node: RootContent | undefined): string {
  if (node?.type !== "paragraph" && node?.type !== "html") return "";
  const label = wordsOf(textOf(node).split("\n").at(-1) ?? "");
  return label.split(" ").length <= 5 ? label : "";
}

function labelOf(heading: Heading | undefined): string {
  return heading ? wordsOf(textOf(heading)) : "";
}

function wordsOf(text: string): string {
  return text
    .slice(0, 200)
    .toLowerCase()
    .replace(/<[^<>]*>|[^a-z<]+|</g, " ")
    .replace(/ +/g, " ")
    .trim();
}
