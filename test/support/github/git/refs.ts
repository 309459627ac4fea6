import { NO_COMMIT, pullsOf, type Repo } from "../state/model.js";
import { followHead, setPullState } from "../state/pulls.js";
import { isAncestor } from "./objects.js";
import { git } from "./run.js";

/** Changes to one repository's refs take turns, so that memory and git agree. */
export function withRefs<T>(repo: Repo, work: () => Promise<T>) {
  const result = repo.refLock.then(work);
  repo.refLock = result.catch(() => {});
  return result;
}

/** Moves a ref and tells nobody. */
export async function writeRef(repo: Repo, ref: string, sha: string) {
  await git(repo, sha === NO_COMMIT ? ["update-ref", "-d", ref] : ["update-ref", ref, sha]);
  remember(repo, ref, sha);
}

export async function moveRef(repo: Repo, ref: string, sha: string, by: string) {
  const before = repo.refs.get(ref) ?? NO_COMMIT;
  await writeRef(repo, ref, sha);
  if (before !== sha) await announce(repo, ref, before, sha, by);
}

export async function listRefs(repo: Repo) {
  const rows = (await git(repo, ["for-each-ref", "--format=%(refname) %(objectname)"])).split("\n").filter(Boolean);
  return new Map(rows.map((row) => row.split(" ") as [string, string]));
}

/** Catches up with a ref that git itself has moved. */
export async function noticeRef(repo: Repo, ref: string, sha: string, by: string) {
  const before = repo.refs.get(ref) ?? NO_COMMIT;
  remember(repo, ref, sha);
  if (before !== sha) await announce(repo, ref, before, sha, by);
}

function remember(repo: Repo, ref: string, sha: string) {
  if (sha === NO_COMMIT) repo.refs.delete(ref);
  else repo.refs.set(ref, sha);
}

async function activityType(repo: Repo, before: string, after: string) {
  if (before === NO_COMMIT) return "branch_creation";
  if (after === NO_COMMIT) return "branch_deletion";
  return (await isAncestor(repo, before, after)) ? "push" : "force_push";
}

async function announce(repo: Repo, ref: string, before: string, after: string, by: string) {
  if (!ref.startsWith("refs/heads/")) return;
  const { world } = repo;
  const at = world.timestamp();
  repo.activity.push({ id: world.nextId(), ref, before, after, type: await activityType(repo, before, after), by, at });
  for (const pull of [repo, ...(repo.parent ? [repo.parent] : [])].flatMap(pullsOf)) {
    if (pull.state !== "open" || pull.head.repo !== repo || `refs/heads/${pull.head.ref}` !== ref) continue;
    await (after === NO_COMMIT ? setPullState(pull, "closed", by) : followHead(pull, by));
  }
  world.changed(repo);
}
