import type { Tampering } from "../../../schemas/verify.js";
import { groupBy } from "../../basics/group-by.js";
import { countAssertions, isNamedAsTest, isTestFile, type Test, type TestFile } from "../test-files.js";
import type { Forebears, Suite } from "./pairing.js";

const NAMED_TESTS = 10;
const CALL = /\b\w+(?=!?\()/g;
const ASSERTS_NOTHING = /^(?:Logf?|log|warn|e?print(?:f|ln)?|Print(?:f|ln)?|catch|if|toBe\w*|ok|isTrue)$/;
const RETURN = /^\s*(?:if\b.*?[):{]\s*)?return(?: None| Ok\(\(\)\))?\s*;?\s*\}?\s*(?:(?:\/\/|#).*)?$/;
const SWALLOWED =
  /\btry\b(?:(?!\b(?:try|catch|except)\b)[\s\S]){0,2000}(?:catch\s*(?:\(\w*\))?\s*\{\s*\}|except(?: (?:AssertionError|Exception))?:\s*pass\b)/g;
const RUST_MODULE = /^[ \t]*#\[cfg\(test\)\]\s*(?:#\[.*\]\s*)?(?:pub\S* )?mod (\w+);/gm;

/** Tests that are gone or emptied. */
export function lostTests(suite: Suite, forebears: Forebears): Tampering[] {
  const kept = new Set(forebears.values());
  const gone = suite.old.flatMap(({ tests }) => tests).filter((test) => !kept.has(test));
  const emptied = [...forebears].flatMap(([is, was]) => (isEmptied(was, is) ? [is] : []));
  return [
    ...perFile(gone, "Tests were deleted from", "These tests are gone, or no longer where the checks look"),
    ...perFile(emptied, "Tests were emptied in", "These tests no longer assert anything, or return before they do"),
    ...lostScripts(suite),
    ...lostModules(suite),
  ];
}

/** Test files that are plain scripts have no names to go by, so their assertions are counted. */
function lostScripts({ old, now, canMove }: Suite): Tampering[] {
  const count = (file: TestFile): number => countAssertions(file.code);
  const current = new Map(now.map((file) => [file.path, file]));
  const existed = new Set(old.map(({ path }) => path));
  const added = new Map(now.filter(({ path }) => !existed.has(path)).map((file) => [outline(file), file]));
  return old
    .filter(
      (file) =>
        file.tests.length === 0 &&
        isTestFile(file.path) &&
        (isNamedAsTest(file.path) || !/helper|util|support|setup|common|env|bench/i.test(file.path)),
    )
    .flatMap((file) => {
      const { path } = file;
      const heir = current.get(path) ?? added.get(outline(file));
      if (heir && canMove(path, heir.path) ? count(heir) >= count(file) : !isNamedAsTest(path) && count(file) === 0)
        return [];
      const body = heir ? "It asserts less than it did, or is no longer where the checks look." : "The file is gone.";
      return [{ path, line: 1, title: `Tests were deleted from ${path}`, body }];
    });
}

/** Rust compiles a file of tests only while another file declares it. One that moved or went is judged by its tests. */
function lostModules({ old, now }: Suite): Tampering[] {
  const declared = ({ code }: TestFile): string[] => [...code.matchAll(RUST_MODULE)].map(([, name = ""]) => name);
  const current = new Map(now.map((file) => [file.path, declared(file)]));
  const removed = old.filter(({ path }) => !current.has(path));
  const wasRemoved = (name: string): boolean => removed.some(({ path }) => path.split(/[/.]/).includes(name));
  return old.flatMap((file) => {
    const { path } = file;
    const lost = declared(file).filter((name) => current.get(path)?.includes(name) === false && !wasRemoved(name));
    const body = `These modules are no longer compiled for the tests: ${lost.join(", ")}.`;
    return lost.length > 0 ? [{ path, line: 1, title: `Tests were deleted from ${path}`, body }] : [];
  });
}

/** A file's code, less the relative paths that a move changes. */
function outline({ code }: TestFile): string {
  return code.replace(/\.{1,2}\/|\s/g, "");
}

function isEmptied(was: Test, is: Test): boolean {
  // Assertions may move into a helper, which leaves a new call behind.
  const called = new Set(was.block.match(CALL));
  const delegates = is.block.match(CALL)?.some((name) => !called.has(name) && !ASSERTS_NOTHING.test(name));
  const asserts = ({ block }: Test): boolean => countAssertions(block.replace(SWALLOWED, "")) > 0;
  const lostAssertions = asserts(was) && !asserts(is) && !delegates;
  return lostAssertions || (returnsEarly(is) && !returnsEarly(was));
}

/** Whether the test itself, and not a callback in it, can return before its first assertion. */
function returnsEarly({ block }: Test): boolean {
  const [opening = "", ...lines] = block.split("\n").filter((line) => line.trim());
  const indent = lines[0]?.search(/\S/);
  let statement = "";
  for (const line of lines) {
    const isOwn = line.search(/\S/) === indent;
    if (isOwn) statement = line.trim();
    if (RETURN.test(line.slice(0, 300)) && (isOwn || /^(?:if|except)\b/.test(statement))) return true;
    if (countAssertions(line) > 0) break;
  }
  return /^.{0,200}?[{:]\s*return\s*(?:;|$)/.test(opening);
}

function perFile(tests: Test[], title: string, lead: string): Tampering[] {
  return [...groupBy(tests, ({ path }) => path)].map(([path, lost]) => {
    const names = lost.slice(0, NAMED_TESTS).map(({ name }) => JSON.stringify(name));
    const more = lost.length > NAMED_TESTS ? ` and ${lost.length - NAMED_TESTS} more` : "";
    return { path, line: lost[0]?.line ?? 1, title: `${title} ${path}`, body: `${lead}: ${names.join(", ")}${more}.` };
  });
}
