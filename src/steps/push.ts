import { isUtf8 } from "node:buffer";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import type { RunEvent } from "../../schemas/events.js";
import type { Trouble } from "../../schemas/verify.js";
import { openDraftPull } from "../github/open-pull.js";
import { readPullState } from "../github/push-rules.js";
import { cancellation } from "../loop/controls.js";
import type { Run } from "../loop/run.js";
import { publishedHead, unpublished } from "../loop/standing.js";
import { pullBody, pullTitle } from "../report/pull-request.js";
import { DiffTooLarge } from "../workspace/changes.js";
import type { Mirror } from "../workspace/mirror.js";
import { openMirror } from "./commits.js";
import { type Delivered, pushSigned } from "./signing.js";
import { awaitTurnToWrite, type StepContext } from "./step.js";

/** What a comment has room for. */
const MAX_PATCH_BYTES = 40_000;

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
  const { result, remotes } = await deliver(context, mirror);
  if (result.kind === "refused") return [await declined(context, mirror, run.clear, explain(result.cause))];
  if (result.kind === "moved") {
    if (result.head === null) return [cancellation("The branch was deleted.")];
    // An earlier attempt may have pushed part of the work, and failed before that was recorded.
    const landed = Object.keys(remotes).find((sha) => remotes[sha] === result.head);
    if (landed) return [pushed(run, landed, remotes, run.pull)];
    // Anyone may have pushed to a fork. To this repository, only someone with write access.
    return [{ type: "head_moved", head: result.head, trusted: run.fork === null }];
  }

  if (run.pull === null) await awaitTurnToWrite(context);
  const pull = run.pull ?? (await openDraftPull(client, run, { title: pullTitle(run), body: pullBody(run) }));
  return [pushed(run, run.clear, remotes, pull)];
}

function pushed(run: Run, commit: string, ids: Delivered["remotes"], pull: number | null): RunEvent {
  const remotes = Object.fromEntries(unpublished(run, commit).map(({ sha }) => [sha, ids[sha] ?? sha]));
  return { type: "pushed", commit, remotes, pull };
}

/** Keeps the work that cannot be pushed as a patch: in the store, and in the journal in each form that fits. */
export async function declined(
  { run, store }: StepContext,
  mirror: Mirror,
  commit: string,
  trouble: Trouble,
): Promise<RunEvent> {
  const bytes = await mirror.patch(run.published ?? run.base.sha, commit).catch((error: unknown) => {
    if (error instanceof DiffTooLarge) return null;
    throw error;
  });
  if (bytes === null) return { type: "push_declined", commit, trouble, patch: null };
  await store.files.put(run.id, "patch", bytes);
  const packed = (await promisify(gzip)(bytes)).toString("base64");
  return {
    type: "push_declined",
    commit,
    trouble,
    patch: bytes.length <= MAX_PATCH_BYTES && isUtf8(bytes) ? bytes.toString() : null,
    ...(packed.length <= MAX_PATCH_BYTES ? { packed } : {}),
  };
}

async function deliver(context: StepContext, mirror: Mirror): Promise<Delivered> {
  const { clearance, remotes, fork } = context.run;
  // A commit can only build on one that GitHub signed by being made there too.
  const signs = clearance?.signed || Object.entries(remotes).some(([local, remote]) => local !== remote);
  if (signs) return pushSigned(context, mirror);
  const plain = await pushWithGit(context, mirror);
  // The App cannot read a classic protection rule, so the refusal is the first that it hears of one.
  const needsSigning = plain.result.kind === "refused" && /verified signatures/i.test(plain.result.cause);
  return needsSigning && fork === null ? pushSigned(context, mirror) : plain;
}

async function pushWithGit({ run, github }: StepContext, mirror: Mirror): Promise<Delivered> {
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
