import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";
import { listChanges } from "../../src/workspace/changes.js";
import { Git } from "../../src/workspace/git.js";

type Content = string | Buffer;
export type Files = Record<string, Content | { mode: string; content: Content }>;

/** Real git diffs between trees that are described in memory. */
export function scratchRepo() {
  const dir = mkdtempSync(join(tmpdir(), "camus-diff-"));
  afterAll(() => rmSync(dir, { recursive: true }));
  const run = (args: string[], input?: Content) =>
    execFileSync("git", args, { cwd: dir, input, env: { PATH: process.env.PATH }, maxBuffer: 2 ** 27, stdio: "pipe" });
  const text = (args: string[], input?: Content) => run(args, input).toString().trim();
  run(["init", "--quiet"]);

  const tree = (files: Files) => {
    run(["read-tree", "--empty"]);
    for (const [path, file] of Object.entries(files)) {
      const { mode, content } = typeof file === "object" && "mode" in file ? file : { mode: "100644", content: file };
      run(["update-index", "--add", "--cacheinfo", mode, text(["hash-object", "-w", "--stdin"], content), path]);
    }
    return text(["write-tree"]);
  };
  const git = new Git(join(dir, ".git"));

  return {
    changes: (before: Files, after: Files) => listChanges(git, tree(before), tree(after)),
    /** Whether git, given `patch`, turns one tree into the other. */
    leadsTo(patch: string, before: Files, after: Files) {
      const wanted = tree(after);
      tree(before);
      run(["apply", "--cached", "--unidiff-zero", "--whitespace=nowarn"], patch);
      return text(["write-tree"]) === wanted;
    },
  };
}

export function lines(count: number, prefix = "  line") {
  return Array.from({ length: count }, (_, index) => `${prefix} ${index + 1}\n`).join("");
}
