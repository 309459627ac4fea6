// A check belongs to a commit, so pull requests with one head and different bases all see the same check.
import { readPull } from "../github/pulls.js";
import { type Check, REVIEW_CHECK, withheld } from "../report/checks.js";
import { noteHead, pullsAt, reviewOf } from "../store/heads.js";
import type { Stage } from "./stage.js";

/** The check as it may be shown: green only if it is green for every open pull request at that commit. */
export async function forEveryPull({ line, run }: Stage, check: Check): Promise<Check> {
  if (check.name !== REVIEW_CHECK) return check;
  const { store, repo } = line;
  if (run.pull !== null) await noteHead(store, repo.id, check.commit, run.pull);
  if (check.state !== "success") return check;

  for (const number of await pullsAt(store, repo.id, check.commit)) {
    if (number === run.pull) continue;
    const other = await line.read((client) => readPull(client, repo, number));
    // A draft counts: it may turn ready with a failed review, which starts no new one.
    if (!other.open || other.head !== check.commit || other.baseBranch === run.baseBranch) continue;
    const review = await reviewOf(store, repo.id, other);
    if (review !== "passed") return withheld(check, number, review === "under_way");
  }
  return check;
}
