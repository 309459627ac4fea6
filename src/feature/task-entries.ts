import type { Heading, List, ListItem, Root, RootContent } from "mdast";
import { allNodes, spanOf, textOf } from "../commands/markdown.js";
import { CHAPTER, NOT_TASKS, PLAN, TASKS } from "./task-labels.js";
import { type Caption, findCaptions, hasTaskTable } from "./task-spelling.js";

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
  hasBoxes: boolean;
}

interface Section {
  kind: "task" | "step" | "numbered" | "plain";
  parent: string;
  number: number | null;
  heading: Heading;
  body: RootContent[];
}

const NUMBERED_HEADING =
  /^[^\p{L}\d]*(?:x\][^\p{L}\d]*)?(?:(task|step|phase|part|stage|milestone) *#?(\d+(?:\.\d+)?)[a-z]?\b|(\d+)[.)] )/iu;
const CHECKBOX = /^\[( ?|x)\](?:\s|$)/i;
/** What an issue form has its author confirm. */
const PLEDGE = /^\[.?\] I[ '’]/;
const MARKER = /^(?:[-+*]|(\d+)[.)])[ \t]*/;

const WITH_BOXES = 5;
const UNDER_TASKS = 8;

/** The tasks of a text: its `Task 1` sections, else the lists or sections that look most like tasks. */
export function findEntries(tree: Root, source: string): Entry[] {
  const ranked = listGroups(tree).map((group) => ({ group, rank: rankOf(group) }));
  const best = Math.max(1, ...ranked.map(({ rank }) => rank));
  const isListed = best >= UNDER_TASKS;
  const choices: ((section: Section) => boolean)[] = [
    ({ kind }) => kind === "task",
    ({ kind, parent }) => kind !== "plain" && TASKS.test(parent),
    ({ kind, parent }) => !isListed && kind === "step" && !NOT_TASKS.test(parent),
    ({ parent, heading }) => !isListed && parent === "tasks" && !NOT_TASKS.test(labelOf(heading)),
  ];
  for (const isTask of choices) {
    const sections = sectionsOf(tree, isTask);
    if (sections.length > 0) return sections.map((section) => sectionEntry(section, source));
  }
  const groups = ranked.filter(({ rank }) => rank === best).map(({ group }) => group);
  const captions = findCaptions(tree, source);
  if (!areTasks(captions, groups)) {
    // Where the tasks stand in a form that cannot be read, some other list must not be built in their place.
    const isHeaded = tree.children.some((node) => node.type === "heading" && TASKS.test(labelOf(node)));
    const isElsewhere = (best < WITH_BOXES && isHeaded) || (!isListed && hasTaskTable(tree));
    return isElsewhere ? [] : groups.flatMap((group) => listEntries(group, source));
  }
  return captions.map(({ number, title, body, start, end }) => {
    const nodes = tree.children.filter((node) => start <= spanOf(node)[0] && spanOf(node)[0] < end);
    return { text: title + body, number, isDone: isAllTicked(nodes) };
  });
}

/** Numbered captions may also be a document's chapters, or remarks on a list that stands elsewhere. */
function areTasks(captions: Caption[], groups: Group[]): boolean {
  const isChapter = ({ title }: Caption): boolean =>
    [TASKS, NOT_TASKS, CHAPTER].some((names) => names.test(wordsOf(title)));
  const isDetail = ({ end }: Group): boolean => captions.some((one) => one.start < end && end <= one.end);
  return captions.length > 1 && !captions.some(isChapter) && groups.every(isDetail);
}

function sectionsOf(tree: Root, isTask: (section: Section) => boolean): Section[] {
  const sections: Section[] = [];
  let headings: Heading[] = [];
  for (const node of tree.children) {
    if (node.type === "heading") headings = enter(headings, node);
    const last = sections.at(-1);
    if (last && headings.includes(last.heading)) last.body.push(node);
    else if (node.type === "heading") sections.push(...[openSection(node, headings.at(-2))].filter(isTask));
  }
  return sections;
}

function openSection(heading: Heading, parent: Heading | undefined): Section {
  const [, word, named, bare] = NUMBERED_HEADING.exec(textOf(heading).slice(0, 100)) ?? [];
  const number = named ?? bare;
  const kind = word ? (word.toLowerCase() === "task" ? "task" : "step") : bare ? "numbered" : "plain";
  return { kind, parent: labelOf(parent), number: number ? Number(number) : null, heading, body: [] };
}

function sectionEntry({ number, heading, body }: Section, source: string): Entry {
  const title = heading.children.map((child) => source.slice(...spanOf(child))).join("");
  const last = body.findLast((node) => node.type !== "thematicBreak") ?? heading;
  const text = title.replace(/^\d+[.)]\s+/, "") + source.slice(spanOf(heading)[1], spanOf(last)[1]);
  return { text, number, isDone: isAllTicked(body) };
}

function isAllTicked(nodes: RootContent[]): boolean {
  const boxes = nodes.flatMap(allNodes).flatMap((node) => (node.type === "listItem" ? (tickOf(node) ?? []) : []));
  return boxes.length > 0 && boxes.every(Boolean);
}

/** Null for an item without a checkbox. */
function tickOf(item: ListItem): boolean | null {
  const mark = CHECKBOX.exec(leadOf(item))?.[1];
  return mark === undefined ? null : mark.toLowerCase() === "x";
}

function leadOf({ children: [first] }: ListItem): string {
  return first?.type === "paragraph" ? textOf(first) : "";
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
      const hasBoxes = node.children.some((item) => tickOf(item) !== null);
      const countsOn = current?.lists[0]?.ordered && (node.start ?? 0) > 1;
      if (!current || !(countsOn || previous?.type === "list")) {
        // Plain bullets after a checklist are remarks on it.
        const isRemark: boolean = current?.hasBoxes === true && !hasBoxes && !TASKS.test(captionOf(previous));
        current = { lists: [], end: 0, headings: headings.map(labelOf), caption: captionOf(previous), hasBoxes };
        if (!isRemark) groups.push(current);
      }
      current.hasBoxes ||= hasBoxes;
      current.lists.push(node);
      current.end = spanOf(node)[1];
    }
    previous = node;
  }
  return groups;
}

/** The higher, the more surely these are the tasks. Zero for lists that say they are something else. */
function rankOf({ lists, headings, caption, hasBoxes }: Group): number {
  if (lists.every((list) => list.children.every((item) => PLEDGE.test(leadOf(item))))) return 0;
  const nearest = [caption, ...headings.toReversed()];
  const label = nearest.find((text, index) => TASKS.test(text) || (index < 2 && NOT_TASKS.test(text)));
  if (label !== undefined)
    return NOT_TASKS.test(label) ? 0 : UNDER_TASKS + Number(headings.some((text) => TASKS.test(text)));
  if (hasBoxes) return WITH_BOXES;
  // Among plain lists, being called a plan counts for more than being numbered.
  const isCalledAPlan = nearest.slice(0, 2).some((text) => PLAN.test(text));
  return 1 + (isCalledAPlan ? 2 : 0) + (lists[0]?.ordered ? 1 : 0);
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
    .replace(/\(.*\)/, "")
    .toLowerCase()
    .replace(/<[^<>]*>|[^a-z<]+|</g, " ")
    .replace(/ +/g, " ")
    .trim();
}
