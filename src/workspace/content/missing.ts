// Why content was not fetched, and what a maintainer can do about it.
import type { Trouble } from "../../../schemas/verify.js";

export const MAX_DEPTH = 4;
export const MAX_SUBMODULES = 200;
export const MAX_GIB = 2;

const DO_WITHOUT = "set `verify` in .github/camus.yml to checks that run without it";

const REASONS = {
  no_url: ["has no URL in .gitmodules", "Give it one"],
  other_host: ["is not a repository on this GitHub host", `Point it at a copy there, or ${DO_WITHOUT}`],
  undeclared: [
    "is not public, and .gitmodules on the default branch does not name its repository",
    "Add an entry with its URL there, and the repository to the App's installation",
  ],
  no_access: [
    "is in a repository that the App cannot read",
    "Check its URL, or add that repository to the App's installation for this one",
  ],
  no_commit: ["is pinned to a commit that its repository lacks", "Push that commit"],
  too_deep: [`is nested more than ${MAX_DEPTH} deep`, `Move it up, or ${DO_WITHOUT}`],
  lfs_refused: ["is refused by GitHub's LFS server", "Check that LFS is on for its repository, and within its budget"],
  no_object: ["is missing or damaged on GitHub", "Upload it with `git lfs push --all`"],
} as const;

export type Reason = keyof typeof REASONS;

export function missing(subject: string, reason: Reason): Trouble {
  const [predicate, remedy] = REASONS[reason];
  return { cause: `${subject} ${predicate}.`, remedy: `${remedy}.` };
}

export const PAST_LIMIT: Trouble = {
  cause: `Some content is past Camus's limit of ${MAX_SUBMODULES} submodules, and ${MAX_GIB} GiB of their files and LFS files.`,
  remedy: `Make it smaller, or ${DO_WITHOUT}.`,
};
