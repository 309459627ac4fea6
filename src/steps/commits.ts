// Commits that any runner can find: people's on GitHub, and Camus's own as packs in the store.
import type { Commit, Point } from "../../schemas/events.js";
import { type Run, rootId } from "../loop/run.js";
import type { Mirror } from "../workspace/mirror.js";
import { Setback, type StepContext } from "./step.js";

type Context = StepContext<Run>;

/** The repository's mirror, holding the run's own commits and any others named. */
export async function openMirror(context: Context, ...others: string[]): Promise<Mirror> {
  const { run, workspaces } = context;
  const mirror = await workspaces.mirror(run.repo.id);
  const checksFrom = run.assignment.kind === "task" ? run.assignment.checksFrom : null;
  for (const sha of [run.trunk, checksFrom, run.base?.sha, run.tip?.sha, ...others]) {
    if (sha) await restore(context, mirror, sha);
  }
  return mirror;
}

/** The tips of branches, refs or commits on GitHub; null for those that it lacks. */
export async function fetchTips(
  context: Context,
  mirror: Mirror,
  wanted: string[],
): Promise<Record<string, string | null>> {
  const { github, run, signal, present } = context;
  const tips = await github.withGitToken(run.repo, (token) =>
    mirror.fetch({ url: run.repo.cloneUrl, token }, wanted, signal),
  );
  for (const sha of Object.values(tips)) if (sha) present.add(sha);
  return tips;
}

export async function makeCommit(context: Context, mirror: Mirror, draft: Omit<Commit, "sha">): Promise<Commit> {
  const { github, store, run, present } = context;
  const { login, email } = await github.identity(run.repo);
  const sha = await mirror.commit({ ...draft, author: { name: login, email } });
  const header = Buffer.from(`${draft.parents.join(" ")}\n`);
  await store.files.put(rootId(run), `pack:${sha}`, Buffer.concat([header, await mirror.pack(sha, draft.parents)]));
  present.add(sha);
  return { ...draft, sha };
}

export async function pointAt(mirror: Mirror, sha: string): Promise<Point> {
  return { sha, tree: await mirror.treeOf(sha) };
}

/** Whether the mirror holds the commit, after doing what can be done to get it. */
export async function obtain(context: Context, mirror: Mirror, sha: string): Promise<boolean> {
  const { store, run, present } = context;
  if (present.has(sha)) return true;
  if (!(await mirror.has(sha))) {
    const stored = await store.files.get(rootId(run), `pack:${sha}`);
    if (!stored) return (await fetchTips(context, mirror, [sha]))[sha] !== null;
    const headerEnd = stored.indexOf("\n");
    for (const parent of stored.subarray(0, headerEnd).toString().split(" ")) await restore(context, mirror, parent);
    await mirror.unpack(stored.subarray(headerEnd + 1));
  }
  present.add(sha);
  return true;
}

async function restore(context: Context, mirror: Mirror, sha: string): Promise<void> {
  if (await obtain(context, mirror, sha)) return;
  throw Setback.outage(`GitHub does not have commit ${sha}.`, "If the branch was rewritten, cancel and start again.");
}
