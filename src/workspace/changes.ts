import { isUtf8 } from "node:buffer";
import type { FileChange } from "../../schemas/change.js";
import { type Git, OutputTooLarge, type RawName, readable, revision } from "./git.js";
import { withHiddenText } from "./hidden-text.js";

const MAX_FILES = 10_000;
const MAX_PATCH_MIB = 48;
const STATUSES: Record<string, FileChange["status"]> = { A: "added", D: "deleted", R: "renamed" };

/** The modes of a submodule, and of the side of a change that has no file. */
export const GITLINK = "160000";
export const ABSENT = "000000";

export class DiffTooLarge extends Error {
  override readonly name = "DiffTooLarge";
}

export interface RawChange {
  letter: string;
  oldPath: RawName;
  path: RawName;
  oldMode: string;
  mode: string;
  oldBlob: string;
  blob: string;
}

/** Every file that differs between two commits or trees, with its patch. */
export async function listChanges(git: Git, from: string, to: string): Promise<FileChange[]> {
  const changes = await rawChanges(git, from, to, "--find-renames");
  if (changes.length > MAX_FILES) {
    throw new DiffTooLarge(`The change touches ${changes.length} files, and Camus reads at most ${MAX_FILES}.`);
  }
  if (changes.length === 0) return [];
  // Decoding would make names that differ only in such bytes alike, so git is asked to spell them out.
  const quotes = changes.some(({ oldPath, path }) => !isUtf8(Buffer.from(`${oldPath}/${path}`, "latin1")));
  const diff = await rawPatch(git, from, to, ["--find-renames"], { quotes });
  const plain = sectionsOf(diff);
  // Git prints a change of type, such as file to symlink, as a deletion and then an addition.
  const countOf = ({ letter }: RawChange): number => (letter === "T" ? 2 : 1);
  const paths = changes.flatMap((change) => Array<string>(countOf(change)).fill(change.path));
  if (paths.length !== plain.length) throw new Error(`The patch of ${from}..${to} does not match its list of files`);
  const sections = await withHiddenText(
    git,
    plain.map((patch, index) => ({ path: paths[index] ?? "", patch })),
    async (...trees) => sectionsOf(await rawPatch(git, ...trees, ["--text"], { spent: diff.length })),
  );
  let next = 0;
  return changes.map((change) => {
    const start = next;
    next += countOf(change);
    const binary = plain.slice(start, next).some((section) => section.includes("\nBinary files "));
    return describe(change, sections.slice(start, next), binary);
  });
}

/** Not a multiline pattern: that would also split after a carriage return inside a file's content. */
function sectionsOf(diff: Buffer): string[] {
  return diff.toString().split(/(?<=\n)(?=diff --git )/);
}

export async function rawChanges(
  git: Git,
  from: string,
  to: string,
  renames: "--find-renames" | "--no-renames",
): Promise<RawChange[]> {
  const records = await git.records(["diff-tree", "-r", "-z", "--raw", renames, revision(from), revision(to), "--"]);
  const changes: RawChange[] = [];
  let next = 0;
  const take = (): string => records[next++] ?? "";
  while (next < records.length) {
    const [oldMode = "", mode = "", oldBlob = "", blob = "", status = ""] = take().slice(1).split(" ");
    const letter = status.charAt(0);
    const oldPath = take();
    changes.push({ letter, oldPath, path: letter === "R" ? take() : oldPath, oldMode, mode, oldBlob, blob });
  }
  return changes;
}

/** With `quotes`, names are written in ASCII. `spent` is how much of the limit on its size is used up. */
export async function rawPatch(
  git: Git,
  from: string,
  to: string,
  flags: ("--find-renames" | "--binary" | "--text")[],
  { quotes = false, spent = 0 }: { quotes?: boolean; spent?: number },
): Promise<Buffer> {
  try {
    const env = { GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "core.quotePath", GIT_CONFIG_VALUE_0: String(quotes) };
    const args = ["diff-tree", "-r", "--patch", "--full-index", ...flags, revision(from), revision(to), "--"];
    return (await git.run(args, { env, maxBytes: MAX_PATCH_MIB * 1024 ** 2 - spent })).stdout;
  } catch (error) {
    if (!(error instanceof OutputTooLarge)) throw error;
    throw new DiffTooLarge(`The diff is larger than ${MAX_PATCH_MIB} MiB, the most that Camus reads.`);
  }
}

function describe(change: RawChange, sections: string[], binary: boolean): FileChange {
  const patch = sections.join("");
  const hunks = sections.map((section) => section.slice(section.indexOf("\n@@ "))).join("");
  const unlessAbsent = (value: string): string | null => (/^0+$/.test(value) ? null : value);
  return {
    path: readable(change.path),
    oldPath: readable(change.oldPath),
    status: STATUSES[change.letter] ?? "modified",
    oldMode: unlessAbsent(change.oldMode),
    mode: unlessAbsent(change.mode),
    oldBlob: unlessAbsent(change.oldBlob),
    blob: unlessAbsent(change.blob),
    binary,
    patch,
    added: hunks.match(/\n\+/g)?.length ?? 0,
    removed: hunks.match(/\n-/g)?.length ?? 0,
  };
}
