import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Mount, Outcome, Sandbox } from "../sandbox/sandbox.js";
import { isObjectId, joinRecords, type RawName, readable, splitRecords } from "./git.js";
import { assertSucceeded, gitMounts, runGitScript, writeFiles, writeGitDir } from "./git-dir.js";
import type { Mirror } from "./mirror.js";
import { copyIndex, type Pristine } from "./pristine.js";
import type { Scratch } from "./scratch.js";
import { hostPath, type Survey } from "./survey.js";

/** GitHub refuses a larger file. */
const MAX_FILE_MIB = 100;
const MAX_TOTAL_MIB = 256;
const REFUSED = 65;
const MARK = ".camus-mark";
const THEIRS = "/theirs";

// A folder that was deleted and made again hides everything below it, and only an attribute that Node cannot read
// says so. So each folder gets a mark in a layer underneath: where the mark is hidden, the whole folder is compared.
const SELECT_PATHS = `
mapfile -d '' paths < /git/leaves
while IFS= read -rd '' folder; do [[ -e /marks/$folder/${MARK} ]] || paths+=("$folder"); done < /git/entered
`;

const LIST_MODIFIED = `${SELECT_PATHS}
((\${#paths[@]} == 0)) || git -c core.quotePath=false diff -z --name-only --ignore-submodules=all -- "\${paths[@]}" > /git/modified`;

// A file that a command has staged although the commit's own rules, or the layer's, ignore it was added by force.
// One that was staged first and ignored afterwards was not.
const FIND_FORCED = `
if [[ -f ${THEIRS}/index ]] && GIT_INDEX_FILE=${THEIRS}/index git diff-index -z --cached --name-only --diff-filter=A HEAD -- > /git/staged && [[ -s /git/staged ]]; then
  mkdir /tmp/rules
  git ls-files -z | sed -znE '/(^|\\/)\\.gitignore$/p' | git checkout-index -z --stdin --prefix=/tmp/rules/
  sed -z 's|^|./|' /git/staged | GIT_WORK_TREE=/tmp/rules GIT_LITERAL_PATHSPECS=0 git -C /tmp/rules check-ignore -z --no-index --stdin || true
fi > /git/forced
`;

const SNAPSHOT = `${SELECT_PATHS}${FIND_FORCED}
((\${#paths[@]} > 0)) || mapfile -d '' paths < /git/forced
((\${#paths[@]} > 0)) || exit 0
refuse() { printf %s "$1" > /git/refusal; exit ${REFUSED}; }
# Git skips what it cannot read or name, and still succeeds. That must not pass for a complete record.
strictly() {
  local code=0
  git "$@" 2> /git/$1.log || code=$?
  while IFS= read -r line; do
    case $line in 'Ignoring path '* | *': Permission denied' | *': unsupported file type')
      refuse "Git cannot record a path ($line). Repair, rename or remove it."
    esac
  done < /git/$1.log
  ((code == 0)) || { cat /git/$1.log >&2; exit 1; }
}
mapfile -d '' excludes < /git/excludes
strictly ls-files -z --others --exclude-standard "\${excludes[@]}" -- "\${paths[@]}" > /git/changed & others=$!
strictly diff-files -z --ignore-submodules=dirty -- "\${paths[@]}" > /git/tracked
wait $others
if [[ -s /git/forced ]]; then
  xargs -0 git ls-files -z --others -- < /git/forced | sort -zu -o /git/changed - /git/changed
fi

nested() { refuse "$1 is a git repository inside the repository. Remove its .git, or ignore the folder."; }
! grep -zm1 '/$' /git/changed > /git/nested || nested "$(tr -d '\\0' < /git/nested)"
while IFS=' ' read -rd '' _ mode _ _ status && IFS= read -rd '' path; do
  [[ $mode != 160000 ]] || nested "$path"
  if [[ $status == D ]]; then printf '%s\\0' "$path" >&4; else printf '%s\\0' "$path" >&5; fi
done < /git/tracked 4> /git/deleted 5>> /git/changed

total=0
xargs -0r stat --printf '%s/%n\\0' -- < /git/changed > /git/sizes
while IFS= read -rd '' entry; do
  size=\${entry%%/*} total=$((total + size))
  ((size <= ${MAX_FILE_MIB} << 20)) || refuse "\${entry#*/} is larger than ${MAX_FILE_MIB} MiB. Remove it, or ignore it."
done < /git/sizes
((total <= ${MAX_TOTAL_MIB} << 20)) || refuse "The changed files are larger than ${MAX_TOTAL_MIB} MiB together. Remove or ignore generated ones."

[[ ! -s /git/deleted ]] || git update-index -z --force-remove --stdin < /git/deleted
strictly update-index -z --add --replace --stdin < /git/changed
git write-tree > /git/tree
cd /git/objects
shopt -s nullglob
for object in ??/*; do echo "\${object/\\//}"; done | git pack-objects -q --window=0 --stdout > /git/pack`;

export type Snapshot = { kind: "tree"; tree: string } | { kind: "refused"; cause: string };

export interface Subject {
  mirror: Mirror;
  pristine: Pristine;
  /** The checkout's files, read-only. */
  view: Mount;
  /** The overlay's upper folder, if there is one. */
  upper: string | null;
  /** Where something may have changed. */
  touched: Survey;
  /** Gitignore patterns for the dependency layer's files. */
  excluded: RawName[];
  /** The checkout's own git directory, if a command has written its index. */
  staging: string | null;
}

/** Compares a checkout with its commit in a second sandbox, with a fresh git directory and the pristine index. */
export class Inspector {
  constructor(
    private readonly sandbox: Sandbox,
    private readonly scratch: Scratch,
  ) {}

  snapshot(subject: Subject): Promise<Snapshot> {
    return this.inspect(subject, SNAPSHOT, async (outcome, read) => {
      if (outcome.kind === "exited" && outcome.code === REFUSED)
        return { kind: "refused", cause: `${read("refusal")}` };
      assertSucceeded(outcome, "record the changed files");
      const tree = `${read("tree")}`.trim() || subject.pristine.tree;
      if (!isObjectId(tree)) throw new Error("Could not record the changed files: git named no tree");
      if (tree === subject.pristine.tree) return { kind: "tree", tree };
      return importTree(subject.mirror, tree, read("pack"));
    });
  }

  modified(subject: Subject): Promise<string[]> {
    return this.inspect(subject, LIST_MODIFIED, async (outcome, read) => {
      assertSucceeded(outcome, "list the modified files");
      return splitRecords(read("modified")).map(readable);
    });
  }

  private async inspect<T>(
    subject: Subject,
    script: string,
    interpret: (outcome: Outcome, read: (name: string) => Buffer) => Promise<T>,
  ): Promise<T> {
    const folder = this.scratch.create();
    const gitDir = join(folder, "git");
    try {
      writeGitDir(gitDir, subject.pristine.tree, subject.excluded);
      copyIndex(subject.pristine.gitDir, gitDir);
      writeFiles(gitDir, {
        leaves: joinRecords(subject.touched.leaves.filter((path) => !/(^|\/)\.git$/.test(path))),
        entered: joinRecords(subject.touched.entered),
        excludes: joinRecords(subject.excluded.map((pattern) => `--exclude=${pattern}`)),
        modified: "",
        tree: "",
      });
      const mounts = [subject.view, ...gitMounts(gitDir, subject.mirror), ...marks(subject, join(folder, "marks"))];
      if (subject.staging) mounts.push({ kind: "read", from: subject.staging, to: THEIRS });
      const outcome = await runGitScript(this.sandbox, script, [], mounts);
      return await interpret(outcome, (name) => readFileSync(join(gitDir, name)));
    } finally {
      this.scratch.discard(folder);
    }
  }
}

function marks({ upper, touched }: Subject, folder: string): Mount[] {
  if (upper === null || touched.entered.length === 0) return [];
  for (const path of touched.entered) mkdirSync(hostPath(folder, `${path}/${MARK}`), { recursive: true });
  return [{ kind: "overlay", lower: [folder, upper], writes: "refused", to: "/marks" }];
}

async function importTree(mirror: Mirror, tree: string, pack: Buffer): Promise<Snapshot> {
  try {
    await mirror.unpack(pack);
    return { kind: "tree", tree };
  } catch (error) {
    // Git's own checks name what they reject, such as a .gitmodules that points outside the repository.
    const objection = /error: object \w+: (.*)/.exec(String(error))?.[1];
    if (!objection) throw error;
    return { kind: "refused", cause: `Git refuses these files: ${objection}` };
  }
}
