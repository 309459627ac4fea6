import type { RunEvent } from "../../schemas/events.js";
import type { Trouble } from "../../schemas/verify.js";
import { readPullState } from "../github/delivery.js";
import { openDraftPull } from "../github/open-pull.js";
import { cancellation } from "../loop/controls.js";
import { publishedHead, unpublished } from "../loop/standing.js";
import { pullBody, pullTitle } from "../report/pull-request.js";
import { clip } from "../report/safe-text.js";
import type { Mirror, PushResult } from "../workspace/mirror.js";
import { openMirror } from "./commits.js";
import { pushSigned } from "./signing.js";
import { awaitTurnToWrite, type StepContext } from "./step.js";

const MAX_PATCH_CHARS = 60_000;

/** Publishes what is cleared for GitHub, fast-forward only, and opens the draft pull request the first time. */
export async function push(context: StepContext): Promise<RunEvent[]> {
  const { run, github, store, lease } = context;
  const client = github.client(run.repo);
  const [mirror, state] = await Promise.all([
    openMirror(context, run.clear),
    run.pull === null ? null : readPullState(client, run, run.pull),
  ]);
  if (state && !state.open) return [cancellation("The pull request was closed.")];
  const obstacle = run.clearance?.blocked ?? state?.obstacle;
  if (obstacle) return [await declined(context, mirror, run.clear, obstacle)];

  await store.journal.check(lease);
  // A commit can only build on one that GitHub signed by being made there too.
  const signs = run.clearance?.signed || Object.entries(run.remotes).some(([local, remote]) => local !== remote);
  const { result, remotes } = await (signs ? pushSigned(context, mirror) : pushWithGit(context, mirror));
  if (result.kind === "refused") return [await declined(context, mirror, run.clear, explain(result.cause))];
  if (result.kind === "moved") {
    if (result.head === null) return [cancellation("The branch was deleted.")];
    // Anyone may have pushed to a fork. To this repository, only someone with write access.
    return [{ type: "head_moved", head: result.head, trusted: run.fork === null }];
  }

  if (run.pull === null) await awaitTurnToWrite(context);
  const pull = run.pull ?? (await openDraftPull(client, run, { title: pullTitle(run), body: pullBody(run) }));
  return [{ type: "pushed", commit: run.clear, remotes, pull }];
}

/** Keeps the work that cannot be pushed as a patch: whole in the store, and its beginning in the journal. */
export async function declined(
  { run, store }: StepContext,
  mirror: Mirror,
  commit: string,
  trouble: Trouble,
): Promise<RunEvent> {
  const changes = await mirror.changes(run.published ?? run.base.sha, commit).catch(() => []);
  const patch = changes.map((change) => change.patch).join("");
  await store.files.put(run.id, "patch", patch);
  return { type: "push_declined", commit, trouble, patch: patch === "" ? null : clip(patch, MAX_PATCH_CHARS) };
}

async function pushWithGit(
  { run, github }: StepContext,
  mirror: Mirror,
): Promise<{ result: PushResult; remotes: Record<string, string> }> {
  const url = (run.fork ?? run.repo).cloneUrl;
  // Permissions granted since a refusal apply only to a new token.
  if (run.controls.some(({ control }) => control.name === "retry")) github.renewToken(run.repo);
  const result = await github.withGitToken(run.repo, (token) =>
    mirror.push({ url, token }, run.clear, run.branch, publishedHead(run)),
  );
  return { result, remotes: Object.fromEntries(unpublished(run, run.clear).map(({ sha }) => [sha, sha])) };
}

function explain(refusal: string): Trouble {
  const remedy = /`?workflows`? permission/.test(refusal)
    ? "The App has no workflows permission. Apply the patch by hand, or grant it and retry."
    : "The commits are kept. Remove the cause, then retry.";
  return { cause: `GitHub refused the push: ${refusal}`, remedy };
}
