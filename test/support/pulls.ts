// What the tests of pull requests share.
import type { PullHandle, RepoHandle } from "./github/index.js";
import type { Turn } from "./models/index.js";
import { latch } from "./stage.js";

export const REVIEW = "Camus review";
export const GREEN = { [REVIEW]: "success", "Camus verify": "success" };
export const OPEN = { draft: false };

export const greeting = (word: string) => ({ "index.js": `export const greet = (name) => "${word}, " + name;\n` });

/** Each check of a commit, by its conclusion or else its status. */
export function states(repo: RepoHandle, sha: string) {
  return Object.fromEntries(repo.checks(sha).map(({ name, conclusion, status }) => [name, conclusion ?? status]));
}

export function unfinished(repo: RepoHandle) {
  return repo.checks(undefined, { all: true }).filter(({ status }) => status !== "completed");
}

export function lastComment(pull: PullHandle): string {
  return pull.comments().findLast(({ by }) => by.endsWith("[bot]"))?.body ?? "";
}

/** A model's turn that waits to be released. `reached` resolves once the model has been asked. */
export function held(turn: Turn) {
  const [asked, released] = [latch(), latch()];
  const entry = () => {
    asked.open();
    return { ...turn, until: released.opened };
  };
  return { turn: entry, reached: asked.opened, release: released.open };
}
