import { copyFileSync, mkdirSync, readFileSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { type Mount, type Sandbox, WORKSPACE } from "../sandbox/sandbox.js";
import type { Cache } from "./cache.js";
import { type RawName, splitRecords } from "./git.js";
import { assertSucceeded, GIT_DIR, gitMounts, runGitScript, writeGitDir } from "./git-dir.js";
import type { Mirror } from "./mirror.js";

/** Past this many changed files, a new full checkout serves later commits better than a delta does. */
const MAX_DELTA_FILES = 2000;
const FULL_TREES_TRIED = 3;

// Git re-reads every file that is as young as the index, to the second. A large tree is worth waiting that out once.
const CHECK_OUT = `
git ls-tree -r -d -z "$1" > ${GIT_DIR}/folders & listing=$!
git read-tree "$2" -u "$1"
wait $listing
if [[ $2 == --reset ]]; then
  echo "gitdir: ${GIT_DIR}" > .git
  if (($(stat -c %s ${GIT_DIR}/index) > 500000)); then
    now=$EPOCHSECONDS
    while (($(stat -c %Y ${GIT_DIR}/index) <= now)); do sleep 0.05; touch ${GIT_DIR}/index; done
  fi
fi`;

/** A commit's files as git wrote them, before any other command ran. */
export interface Pristine {
  tree: string;
  /** Overlay folders, bottom first. Empty when the files were written straight into the checkout. */
  lower: string[];
  /** Holds the index of those files, and the list of their folders. */
  gitDir: string;
}

/** Makes checkouts cheap: one full tree is cached, and each nearby commit is a small delta on top of it. */
export class PristineTrees {
  constructor(
    private readonly cache: Cache,
    private readonly sandbox: Sandbox,
  ) {}

  /** The cached files of a tree, held for as long as the scratch folder `holder` exists. */
  async cached(mirror: Mirror, tree: string, holder: string): Promise<Pristine> {
    const base = await this.nearestFullTree(mirror, tree);
    const full = await this.entry(`full-${mirror.repoId}-${base}`, holder, (folder) =>
      this.writeInto(folder, mirror, base),
    );
    if (base === tree) return { tree, lower: [join(full, "files")], gitDir: join(full, "git") };

    const delta = await this.entry(`delta-${mirror.repoId}-${tree}-${base}`, holder, async (folder) => {
      const writes = { upper: join(folder, "files"), work: join(folder, "work") };
      for (const path of Object.values(writes)) mkdirSync(path);
      writeGitDir(join(folder, "git"), tree);
      copyIndex(join(full, "git"), join(folder, "git"));
      const files: Mount = { kind: "overlay", lower: [join(full, "files")], writes, to: WORKSPACE };
      await this.checkOut(mirror, [tree, "-m"], files, join(folder, "git"));
    });
    return { tree, lower: [join(full, "files"), join(delta, "files")], gitDir: join(delta, "git") };
  }

  /** Writes a whole tree into `folder/files`, replacing whatever is in its way. */
  async writeInto(folder: string, mirror: Mirror, tree: string): Promise<Pristine> {
    const gitDir = join(folder, "git");
    mkdirSync(join(folder, "files"), { recursive: true });
    writeGitDir(gitDir, tree);
    await this.checkOut(
      mirror,
      [tree, "--reset"],
      { kind: "write", from: join(folder, "files"), to: WORKSPACE },
      gitDir,
    );
    return { tree, lower: [], gitDir };
  }

  /** A cached full tree that is close to `tree`, else `tree` itself. */
  private async nearestFullTree(mirror: Mirror, tree: string): Promise<string> {
    const lastPart = (name: string): string => name.slice(name.lastIndexOf("-") + 1);
    const cached = this.cache.names(`full-${mirror.repoId}-`).map(lastPart);
    const bases = this.cache.names(`delta-${mirror.repoId}-${tree}-`).map(lastPart);
    const ready = [tree, ...bases].find((candidate) => cached.includes(candidate));
    if (ready) return ready;
    for (const candidate of cached.slice(0, FULL_TREES_TRIED)) {
      if ((await mirror.distance(candidate, tree)) <= MAX_DELTA_FILES) return candidate;
    }
    return tree;
  }

  private async entry(name: string, holder: string, fill: (folder: string) => Promise<unknown>): Promise<string> {
    const entry = await this.cache.obtain(name, (folder) => fill(folder).then(() => true));
    if (!entry) throw new Error(`The cached tree ${name} vanished as it was built`);
    this.cache.hold(entry, holder);
    return entry;
  }

  private async checkOut(
    mirror: Mirror,
    args: [string, "-m" | "--reset"],
    files: Mount,
    gitDir: string,
  ): Promise<void> {
    const outcome = await runGitScript(this.sandbox, CHECK_OUT, args, [files, ...gitMounts(gitDir, mirror)]);
    assertSucceeded(outcome, `check out the tree ${args[0]}`);
  }
}

/** The folders that git tracks. A submodule is not one. */
export function trackedFolders(pristine: Pristine): Set<RawName> {
  const entries = splitRecords(readFileSync(join(pristine.gitDir, "folders")));
  const trees = entries.filter((entry) => entry.startsWith("040000"));
  return new Set(trees.map((entry) => entry.slice(entry.indexOf("\t") + 1)));
}

/** Keeps the index's time, by which git knows whose timestamps it may trust. */
export function copyIndex(fromGitDir: string, toGitDir: string): void {
  const { atime, mtimeMs } = statSync(join(fromGitDir, "index"));
  copyFileSync(join(fromGitDir, "index"), join(toGitDir, "index"));
  utimesSync(join(toGitDir, "index"), atime, Math.floor(mtimeMs / 1000));
}
