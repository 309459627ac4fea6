import { posix } from "node:path";
import type { Tampering } from "../../../schemas/verify.js";
import { countAssertions, isNamedAsTest, isTestFile } from "../test-files.js";
import { changedPaths } from "../tree.js";
import type { Calls, Definition } from "./calls.js";

/** Steps that end a script early, or hide or move what follows. */
const ESCAPE =
  /\bexit\b(?![ (]*[1-9])|\|\|\s*(?:true|:|echo)(?!.*exit [1-9])|\bset \+|^(?:true|:|return|exec|trap|alias|cd|export|ifn?(?:eq|def)|if (?:false|\(false\)))\b/;
const LIBRARY_FLAG = /^-(?:l\w+|I\S+|pthread)$/;
const QUOTED_LENGTH = 400;

/** The stems of the files that a change adds and deletes. */
interface Stems {
  added: Set<string>;
  deleted: Set<string>;
}

/** The definitions that the checks reach and the change rewrites, other than to take in new files. */
export function changedCalls(before: Calls, after: Calls): Tampering[] {
  const changed = changedPaths(before.tree, after.tree);
  const stems = {
    added: new Set(changed.filter((path) => !before.tree.has(path)).map(stemOf)),
    deleted: new Set(changed.filter((path) => !after.tree.has(path)).map(stemOf)),
  };
  const fresh = [...after.definitions].flatMap(([key, definition]) =>
    before.definitions.has(key) ? [] : [definition],
  );
  const rewritten: Tampering[] = [];
  const dropped: Tampering[] = [];
  for (const [key, was] of before.definitions) {
    const is = after.definitions.get(key) ?? fresh.find(({ name, text }) => name === was.name && text === was.text);
    if (holdsTests(was) || (is && (is.text === was.text || onlyWidens(was, is, stems)))) continue;
    if (is) rewritten.push(report(is, was.text, is.text));
    else dropped.push({ ...report(was, was.text, ""), title: `The checks no longer reach ${was.name} in ${was.path}` });
  }
  const planted = fresh.filter(({ kind, path }) => kind === "hook" && before.tree.hasFolder(posix.dirname(path)));
  // Where a caller was rewritten, what it no longer calls is the same finding.
  return [...(rewritten.length > 0 ? rewritten : dropped), ...planted.map((hook) => report(hook, "", hook.text))];
}

function report({ name, path, line, kind }: Definition, was: string, is: string): Tampering {
  const title =
    kind === "file"
      ? `A check calls ${path}, which was changed`
      : `A check depends on ${name} in ${path}, which was changed`;
  return { path, line, title, body: describeChange(was, is) };
}

/** The lines that differ, as plain text. */
export function describeChange(was: string, is: string): string {
  const only = (text: string, other: string): string => {
    const others = new Set(other.split("\n").map((line) => line.trim()));
    const lines = text
      .split("\n")
      .map((line) => line.trim())
      .filter((line) => line && !others.has(line));
    return (
      lines
        .join("\n")
        .slice(0, QUOTED_LENGTH)
        .replace(/\p{Cs}$/u, "") || "(nothing)"
    );
  };
  return `Before: ${only(was, is)}\nNow: ${only(is, was)}`;
}

function holdsTests({ kind, path, text }: Definition): boolean {
  return kind === "file" && isNamedAsTest(path) && !path.endsWith(".sh") && countAssertions(text) > 0;
}

/** Whether every old step is still there, in order, and each new one can only add work. */
function onlyWidens(was: Definition, is: Definition, stems: Stems): boolean {
  const old = steps(was.text);
  let matched = 0;
  for (const step of steps(is.text)) {
    const expected = old[matched];
    if (expected !== undefined && widensStep(was, expected, step, stems)) matched++;
    else if (!isHarmlessStep(was, step, matched === old.length, stems)) return false;
  }
  return matched === old.length;
}

function widensStep({ kind }: Definition, was: string, is: string, { added, deleted }: Stems): boolean {
  if (was === is) return true;
  const [old, now] = [was.split(" "), is.split(" ")];
  const isRuleHead = kind === "target" && was.startsWith(":") && !/[;=]/.test(was + is);
  // A runner that finds its own tests would be narrowed by being given one.
  const isList = kind === "variable" || old.some((word) => /^[^-].*(?:\.\w+|\/)["']?$/.test(word));
  const gained = (word: string): boolean =>
    isRuleHead ||
    LIBRARY_FLAG.test(word) ||
    (isList && !/^[-!#]/.test(word) && (added.has(stemOf(word)) || isNamedAsTest(word)));
  const [oldWords, newWords] = [new Set(old), new Set(now)];
  const kept = old.filter((word) => newWords.has(word) || !deleted.has(stemOf(word)));
  const rest = now.filter((word) => oldWords.has(word) || !gained(word));
  return kept.join(" ") === rest.join(" ") && now.length >= Math.min(old.length, kept.length + 1);
}

function isHarmlessStep(was: Definition, step: string, isLast: boolean, { added }: Stems): boolean {
  if (ESCAPE.test(step.replace(/^[@+-]+/, "")) || was.kind === "hook") return false;
  const words = step.split(" ");
  const isNew = (word: string): boolean => added.has(stemOf(word));
  if (was.kind === "variable")
    return words[1] === "+=" && words.slice(2).every((word) => isNew(word) || LIBRARY_FLAG.test(word));
  if (was.kind === "file" && (isTestFile(was.path) || countAssertions(was.text) > 0)) return true;
  if (/[|;&#]/.test(step)) return false;
  if (was.kind === "target" && step.startsWith(":")) return !step.includes("=");
  return (isLast && was.kind !== "file") || words.some((word) => isNew(word) && /test|spec/i.test(word));
}

function steps(text: string): string[] {
  return text
    .replaceAll("\\\n", " ")
    .split(/\n|&&/)
    .map((step) => step.trim().replace(/\s+/g, " "))
    .filter(Boolean);
}

/** `tests/sum_test.c`, `sum_test.o` and `./sum_test` all have one stem. */
function stemOf(word: string): string {
  return posix.parse(word.replace(/["',]/g, "")).name;
}
