// A check belongs to a commit, so all pull requests with one head see the same check.
import { type Pull, readPull } from "../github/pulls.js";
import { branchHead } from "../loop/branch-head.js";
import { type Check, REVIEW_CHECK, VERIFY_CHECK, withheld } from "../report/checks.js";
import { noteHead, openPullsAt, reviewOf, verifyOf } from "../store/heads.js";
import type { Stage } from "./stage.js";

/**
 * The check as it may be shown: green only if no other open pull request at that commit stands against that. Null if
 * the commit is now theirs alone.
 */
export async function forEveryPull({ line, run }: Stage, check: Check): Promise<Check | null> {
  const isReview = check.name === REVIEW_CHECK;
  if (!isReview && check.name !== VERIFY_CHECK) return check;
  const { store, repo } = line;
  if (run.pull !== null && isReview) await noteHead(store, repo.id, check.commit, run.pull);

  const read = (number: number): Promise<Pull> => line.read((client) => readPull(client, repo, number));
  // A draft counts: it may turn ready with a failed review, which starts no new one.
  const others = await openPullsAt(store, repo.id, check.commit, read, run.pull);
  const own = others.length > 0 && run.pull !== null ? await read(run.pull) : null;
  // GitHub may not show the run's own push yet.
  const isCurrent = run.status !== "cancelled" && branchHead(run) === check.commit;
  if (own && !(own.open && (own.head === check.commit || isCurrent))) return null;

  for (const other of check.state === "success" ? others : []) {
    const standing = await (isReview ? reviewOf : verifyOf)(store, repo.id, other);
    // With another base it is another diff, which needs a pass of its own.
    const isCovered = standing === "absent" && (!isReview || other.baseBranch === run.baseBranch);
    if (standing !== "passed" && !isCovered) return withheld(check, other.number, standing === "under_way");
  }
  return check;
}
