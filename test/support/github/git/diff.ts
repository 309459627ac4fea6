import type { Repo } from "../state/model.js";
import { askText } from "./run.js";

export type ChangedFile = Awaited<ReturnType<typeof changedFiles>>[number];
const STATUS: Record<string, string> = { A: "added", D: "removed", M: "modified", R: "renamed", T: "changed" };

export async function changedFiles(repo: Repo, ...range: string[]) {
  const [raw, text] = await Promise.all([
    askText(repo, ["diff", "-M", "--raw", "-z", "--no-abbrev", ...range]),
    askText(repo, ["diff", "-M", ...range]),
  ]);
  const sections = `\n${text}`.split("\ndiff --git ").slice(1).values();
  const fields = raw.split("\0").filter(Boolean).values();
  const files = [];
  for (const field of fields) {
    const [, , before, after, code] = field.split(" ") as [string, string, string, string, string];
    const previous_filename = code.startsWith("R") ? fields.next().value : undefined;
    // Git shows a change of type as a removal and then an addition.
    if (code === "T") sections.next();
    const section = sections.next().value ?? "";
    const start = section.indexOf("\n@@ ");
    const patch = start < 0 ? undefined : section.slice(start + 1);
    const additions = patch?.match(/\n\+/g)?.length ?? 0;
    const deletions = patch?.match(/\n-/g)?.length ?? 0;
    files.push({
      sha: code === "D" ? before : after,
      filename: fields.next().value!,
      previous_filename,
      status: STATUS[code[0]!]!,
      additions,
      deletions,
      changes: additions + deletions,
      patch: additions + deletions > 20_000 ? undefined : patch,
    });
  }
  return files;
}

/** The hunk that holds every one of these lines. */
export function hunkWith(file: ChangedFile, lines: { line: number; side: string }[]) {
  return file.patch?.split(/\n(?=@@ )/).find((hunk) => {
    const [, left, leftCount = 1, right, rightCount = 1] = hunk.match(/^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))?/)!;
    return lines.every(({ line, side }) => {
      const [first, count] = side === "LEFT" ? [left, leftCount] : [right, rightCount];
      return line >= Number(first) && line < Number(first) + Number(count);
    });
  });
}

export async function diffStats(repo: Repo, base: string, head: string) {
  const [commits, summary] = await Promise.all([
    askText(repo, ["rev-list", "--count", `${base}..${head}`]),
    askText(repo, ["diff", "-M", "--shortstat", `${base}...${head}`]).catch(() => ""),
  ]);
  const count = (noun: string) => Number(summary.match(`(\\d+) ${noun}`)?.[1] ?? 0);
  return {
    commits: Number(commits),
    additions: count("insertion"),
    deletions: count("deletion"),
    changed_files: count("file"),
  };
}
