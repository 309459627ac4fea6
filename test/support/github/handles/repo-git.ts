import { lfsPointer } from "../git/lfs.js";
import { findEntry, isAncestor, readBlob, readLog, resolveCommit } from "../git/objects.js";
import { listRefs, moveRef, noticeRef, withRefs } from "../git/refs.js";
import { git } from "../git/run.js";
import { commitFiles, type Files } from "../git/write.js";
import { webUrl } from "../shapes/accounts.js";
import { NO_COMMIT, type Repo, type Ruleset, tipOf } from "../state/model.js";

interface CommitOptions {
  /** The parent. It defaults to the branch's tip, or for a new branch the default branch's. */
  from?: string;
  by?: string;
  message?: string;
  force?: boolean;
}

/** The git side of a repository. People's pushes pass every rule; only the App's are judged. */
export class RepoGit {
  readonly #repo: Repo;

  constructor(repo: Repo) {
    this.#repo = repo;
  }

  get defaultBranch() {
    return this.#repo.defaultBranch;
  }
  get cloneUrl() {
    return `${webUrl(this.#repo)}.git`;
  }
  /** The bare repository on disk. */
  get dir() {
    return this.#repo.dir;
  }

  /** Commits and pushes as a person, and returns the SHA. */
  commit(branch: string, files: Files, options: CommitOptions = {}) {
    const repo = this.#repo;
    const { from, force, by = repo.parent ? repo.owner : "maintainer", message = `Change ${branch}` } = options;
    return withRefs(repo, async () => {
      const tip = this.head(branch);
      const parent = from ? await this.#resolve(from) : (tip ?? this.head());
      if (tip && parent && tip !== parent && !force && !(await isAncestor(repo, tip, parent))) {
        throw new Error(`Rewriting ${branch} needs force`);
      }
      const sha = await commitFiles(repo, files, { parent, by, message });
      await moveRef(repo, `refs/heads/${branch}`, sha, by);
      return sha;
    });
  }

  /** Uploads Git LFS content, and returns its pointer. Downloads get `served`. */
  lfs(content: string | Uint8Array, served = content) {
    const { oid, text } = lfsPointer(content);
    (this.#repo.parent ?? this.#repo).lfs.set(oid, Buffer.from(served));
    return text;
  }

  deleteBranch(branch: string, by = "maintainer") {
    return withRefs(this.#repo, () => moveRef(this.#repo, `refs/heads/${branch}`, NO_COMMIT, by));
  }

  /** Runs git in the bare repository. A branch that it moves counts as the maintainer's push. */
  git(...args: string[]) {
    const repo = this.#repo;
    return withRefs(repo, async () => {
      const output = await git(repo, args);
      const refs = await listRefs(repo);
      for (const ref of new Set([...repo.refs.keys(), ...refs.keys()])) {
        if (!ref.startsWith("refs/pull/")) await noticeRef(repo, ref, refs.get(ref) ?? NO_COMMIT, "maintainer");
      }
      return output;
    });
  }

  head(branch = this.defaultBranch) {
    return tipOf(this.#repo, branch);
  }

  branches() {
    return [...this.#repo.refs.keys()].flatMap((ref) => ref.match(/^refs\/heads\/(.+)/)?.[1] ?? []).sort();
  }

  /** Undefined when there is no such file. An unknown ref throws. */
  async file(ref: string, path: string) {
    return (await this.bytes(ref, path))?.toString();
  }

  async bytes(ref: string, path: string) {
    const entry = await findEntry(this.#repo, await this.#resolve(ref), path);
    return entry && readBlob(this.#repo, entry.sha);
  }

  /** Newest first. Takes a ref, or a range such as `main..topic`. */
  async log(ref = this.defaultBranch) {
    const range = await Promise.all(ref.split("..").map((end) => this.#resolve(end)));
    return (await readLog(this.#repo, range.join(".."))).map((commit) => ({
      ...commit,
      subject: commit.message.split("\n")[0]!,
      verified: this.#repo.world.signedCommits.has(commit.sha),
    }));
  }

  /** Returns a function that lifts the protection. */
  protect(branch: string) {
    this.#repo.protectedBranches.add(branch);
    return () => void this.#repo.protectedBranches.delete(branch);
  }

  /** Returns a function that removes the ruleset. */
  addRuleset(ruleset: Ruleset) {
    const repo = this.#repo;
    repo.rulesets.push(ruleset);
    return () => {
      repo.rulesets = repo.rulesets.filter((other) => other !== ruleset);
    };
  }

  async #resolve(ref: string) {
    return (await resolveCommit(this.#repo, ref)) ?? git(this.#repo, ["rev-parse", "--verify", `${ref}^{commit}`]);
  }
}
