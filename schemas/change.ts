/** One file's part of a diff. Bytes that are not UTF-8 appear as U+FFFD, so compare content by blob id. */
export interface FileChange {
  path: string;
  /** The same as `path` unless the file was renamed. */
  oldPath: string;
  status: "added" | "modified" | "deleted" | "renamed";
  /** Git's octal mode, such as `100644`; null on the side where the file does not exist. */
  oldMode: string | null;
  mode: string | null;
  oldBlob: string | null;
  blob: string | null;
  /** Whether git and GitHub show none of its lines. If it is text all the same, `patch` has them. */
  binary: boolean;
  /** The file's whole unified diff, from its `diff --git` line, with three lines of context. */
  patch: string;
  added: number;
  removed: number;
}
