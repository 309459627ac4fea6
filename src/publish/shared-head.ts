// A check belongs to a commit, so all pull requests with one head see the same check.
import { type Pull, readPull } from "../github/pulls.js";
import { type Check, REVIEW_CHECK, VERIFY_CHECK, withheld } from "../report/checks.js";
import { noteHead, openPullsAt, reviewOf, verifyOf } from "../store/heads.js";
import type { Stage } from "./stage.js";

/** The check as it may be shown: green only if no other open pull request at that commit stands against that. */
export async function forEveryPull({ line, run }: Stage, check: Check): Promise<Check> {
  const isReview = check.name === REVIEW_CHECK;
  if (!isReview && check.name !== VERIFY_CHECK) return check;
  const { store, repo } = line;
  if (run.pull !== null && isReview) await noteHead(store, repo.id, check.commit, run.pull);
  if (check.state !== "success") return check;

  const read = (number: number): Promise<Pull> => line.read((client) => readPull(client, repo, number));
  // A draft counts: it may turn ready with a failed review, which starts no new one.
  for (const other of await openPullsAt(store, repo.id, check.commit, read, run.pull)) {
    const standing = await (isReview ? reviewOf : verifyOf)(store, repo.id, other);
    // With another base it is another diff, which needs a pass of its own.
    const isCovered = standing === "absent" && (!isReview || other.baseBranch === run.baseBranch);
    if (standing !== "passed" && !isCovered) return withheld(check, other.number, standing === "under_way");
  }
  return check;
}
