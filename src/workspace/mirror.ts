import { randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { FileChange } from "../../schemas/change.js";
import type { Commit } from "../../schemas/events.js";
import { listChanges, rawChanges, rawPatch } from "./changes.js";
import { Git, isObjectId, joinRecords, readable, revision, splitRecords } from "./git.js";
import type { Memo } from "./memo.js";
import { isRefName, type Remote, Transport } from "./transport.js";

/** The author of commits that only serve a step, and are never published. */
export const SCAFFOLDER = { name: "Camus", email: "camus@localhost" };
const SCAFFOLD = { message: "Scaffold for a merge", author: SCAFFOLDER };

export interface NewCommit extends Omit<Commit, "sha"> {
  author: { name: string; email: string };
}

export type PushResult =
  { kind: "pushed" } | { kind: "moved"; head: string | null } | { kind: "refused"; cause: string };

/** One repository's objects, in a bare repository that only the host writes to. */
export class Mirror {
  readonly git: Git;
  private readonly transport: Transport;

  constructor(
    readonly repoId: number,
    dir: string,
    hostEnv: NodeJS.ProcessEnv,
    private readonly memo: Memo,
  ) {
    this.git = new Git(dir);
    this.transport = new Transport(dir, hostEnv);
  }

  /**
   * The commit of each full ref, branch name or sha, or null where the remote lacks it. Throws on an outage.
   * A sha that the mirror already holds counts as found.
   */
  fetch(remote: Remote, wanted: string[], signal?: AbortSignal): Promise<Record<string, string | null>> {
    return this.transport.fetch(remote, [...new Set(wanted)], signal);
  }

  /** Fast-forwards a branch that is still at `expected`. Safe to repeat; throws on an outage. */
  async push(remote: Remote, commit: string, branch: string, expected: string | null): Promise<PushResult> {
    const ref = `refs/heads/${branch}`;
    if (!isRefName(ref)) return { kind: "refused", cause: `${JSON.stringify(branch)} is not a valid branch name` };
    if (expected !== null && !(await this.isAncestor(expected, commit))) {
      return { kind: "refused", cause: `${commit} is not a fast-forward from ${expected}` };
    }
    const cause = await this.transport.push(remote, revision(commit), branch, expected);
    if (cause === null) return { kind: "pushed" };
    const head = (await this.fetch(remote, [ref]))[ref] ?? null;
    if (head === expected) return { kind: "refused", cause };
    const landedEarlier = head !== null && commit !== expected && (await this.isAncestor(commit, head));
    return landedEarlier ? { kind: "pushed" } : { kind: "moved", head };
  }

  async has(sha: string): Promise<boolean> {
    return (await this.git.run(["cat-file", "-e", revision(sha)], { answers: [1] })).code === 0;
  }

  async treeOf(commit: string): Promise<string> {
    const args = ["rev-parse", "--verify", `${revision(commit)}^{tree}`];
    return this.memo.recall(`${this.repoId} tree`, [commit], () => this.git.line(args));
  }

  /** How many files differ between two trees. Infinity if the mirror lacks one. */
  distance(from: string, to: string): Promise<number> {
    return this.memo.recall(`${this.repoId} distance`, [from, to], async () => {
      const args = ["diff-tree", "-r", "-z", "--name-only", revision(from), revision(to)];
      const { code, stdout } = await this.git.run(args, { answers: [128] });
      return code === 0 ? splitRecords(stdout).length : Infinity;
    });
  }

  async mergeBase(a: string, b: string): Promise<string | null> {
    return (await this.git.line(["merge-base", revision(a), revision(b)], { answers: [1] })) || null;
  }

  async isAncestor(a: string, b: string): Promise<boolean> {
    const { code } = await this.git.run(["merge-base", "--is-ancestor", revision(a), revision(b)], { answers: [1] });
    return code === 0;
  }

  /** The commit and its first parents, newest first. */
  async history(commit: string, limit: number): Promise<{ tree: string; subject: string }[]> {
    const args = ["rev-list", "--first-parent", `-${limit}`, "--no-commit-header", "--format=%T%s", revision(commit)];
    return (await this.git.line(args))
      .split("\n")
      .map((line) => ({ tree: line.slice(0, 40), subject: line.slice(40) }));
  }

  /** A file's bytes, or a symlink's target. Null for anything else at that path, or nothing. */
  async readFile(commit: string, path: string): Promise<Buffer | null> {
    const inside = path.replace(/^(\.\/)+/, "");
    if (inside.includes("\0") || inside.split("/").includes("..")) return null;
    return this.memo.recall(`${this.repoId} file ${inside}`, [commit], async () => {
      // Git says "missing" of an unknown commit too, which must not pass for a missing file.
      const input = `info ${revision(commit)}^{tree}\0contents ${commit}:${inside}\0`;
      const { stdout } = await this.git.run(["cat-file", "-z", "--batch-command=%(objecttype)"], { input });
      const kinds = stdout.toString("latin1", 0, 10);
      if (!kinds.startsWith("tree\n")) throw new Error(`The mirror lacks the commit ${commit}`);
      return kinds === "tree\nblob\n" ? stdout.subarray(kinds.length, -1) : null;
    });
  }

  async readBlob(id: string): Promise<Buffer> {
    return (await this.git.run(["cat-file", "blob", revision(id)])).stdout;
  }

  /** Throws `DiffTooLarge` past 10,000 files or 48 MiB of patch. */
  changes(from: string, to: string): Promise<FileChange[]> {
    return listChanges(this.git, from, to);
  }

  /** The difference in the form that `git apply` takes, byte for byte. Throws `DiffTooLarge` past 48 MiB. */
  patch(from: string, to: string): Promise<Buffer> {
    return rawPatch(this.git, from, to, ["--find-renames", "--binary"], { quotes: true });
  }

  async commit({ tree, parents, message, author }: NewCommit): Promise<string> {
    const args = ["commit-tree", ...parents.flatMap((parent) => ["-p", parent]), revision(tree)];
    const sha = await this.git.line(args, {
      input: `${message.replaceAll("\0", "").trimEnd()}\n`,
      env: {
        GIT_AUTHOR_NAME: author.name,
        GIT_AUTHOR_EMAIL: author.email,
        GIT_COMMITTER_NAME: author.name,
        GIT_COMMITTER_EMAIL: author.email,
      },
    });
    // The next checkout begins by asking for this.
    if (isObjectId(tree)) await this.memo.recall(`${this.repoId} tree`, [sha], async () => tree);
    return sha;
  }

  /** With `base`, applies what changed from `base` to `theirs` onto `ours`. A conflicted tree holds markers. */
  async merge(ours: string, theirs: string, base?: string): Promise<{ tree: string; conflicts: string[] }> {
    // Before git 2.40 the only way to choose the merge base is to make it the parent of both sides.
    const onBase = (side: string): Promise<string> | string =>
      base ? this.commit({ ...SCAFFOLD, tree: `${side}^{tree}`, parents: [base] }) : revision(side);
    const sides = await Promise.all([onBase(ours), onBase(theirs)]);
    const flags = ["--write-tree", "-z", "--name-only", "--no-messages", "--allow-unrelated-histories"];
    const [tree, ...conflicts] = await this.git.records(["merge-tree", ...flags, ...sides], { answers: [1] });
    if (!tree) throw new Error(`git cannot merge ${theirs} into ${ours}: the mirror lacks one of them`);
    return { tree, conflicts: conflicts.map(readable) };
  }

  /** The tree of `baseCommit`, with these files as `fromCommit` has them. One that is absent there is deleted. */
  async graft(baseCommit: string, fromCommit: string, paths: string[]): Promise<string> {
    const wanted = new Set(paths);
    const entries = (await rawChanges(this.git, baseCommit, fromCommit, "--no-renames"))
      .filter((change) => wanted.has(readable(change.path)))
      .map(({ mode, blob, path }) => `${mode} ${blob}\t${path}`);
    const env = { GIT_INDEX_FILE: join(this.git.dir, `graft-${randomUUID()}`) };
    try {
      await this.git.run(["read-tree", baseCommit], { env });
      await this.git.run(["update-index", "-z", "--index-info"], { env, input: joinRecords(entries) });
      return await this.git.line(["write-tree"], { env });
    } finally {
      await rm(env.GIT_INDEX_FILE, { force: true });
    }
  }

  /** What a mirror that holds the commits in `have` needs in order to hold `commit`. */
  async pack(commit: string, have: string[]): Promise<Buffer> {
    const input = [revision(commit), ...have.map((sha) => `^${revision(sha)}`), ""].join("\n");
    return (await this.git.run(["pack-objects", "-q", "--revs", "--thin", "--stdout"], { input })).stdout;
  }

  /** Throws on a malformed object, or on one that refers to something the mirror lacks. */
  async unpack(pack: Uint8Array): Promise<void> {
    await this.git.run(["unpack-objects", "-q", "--strict"], { input: pack });
  }
}
