// The maker at work in a writable checkout.
import { isOver } from "../loop/run.js";
import { WORKSPACE } from "../sandbox/spec.js";
import type { Mirror } from "../workspace/mirror.js";
import type { Checkout } from "../workspace/workspaces.js";
import { projectOf } from "./checks.js";
import { makeCommit, obtain } from "./commits.js";
import { type Ask, askMaker, type Place, type Turn } from "./maker.js";
import { record, Setback, type StepContext } from "./step.js";

/** Has the maker work on the files of `start`, and returns the tree that it leaves. */
export async function askMakerToWrite<T>(
  context: StepContext,
  start: string,
  ask: Ask<T>,
): Promise<Turn<T> & { tree: string; mirror: Mirror }> {
  const { run, verifier, workspaces, signal } = context;
  // The commit's author is looked up first, so that an outage of GitHub cannot cost finished work.
  const [project] = await Promise.all([projectOf(context), context.github.identity(run.repo)]);
  const { mirror } = project;
  const from = run.draft !== null && (await obtain(context, mirror, run.draft)) ? run.draft : start;
  const bench = run.kind === "plan_loop" ? null : await verifier.workbench(project, from, signal);
  try {
    return await workspaces.inCheckout(mirror, from, bench?.layer, async (checkout) => {
      const { registrySocket, services, env, cwd = WORKSPACE, mounts = [] } = bench ?? {};
      const place: Place = {
        access: "write",
        mounts: [...checkout.mounts("write"), ...mounts],
        cwd,
        registrySocket,
        services,
        env,
      };
      try {
        const turn = await askMaker(context, mirror, place, ask);
        return { ...turn, tree: await permittedTree(context, mirror, checkout), mirror };
      } catch (error) {
        await keepDraft(context, mirror, checkout, from).catch((err: unknown) =>
          context.log.warn({ err }, "No draft was kept"),
        );
        throw error;
      }
    });
  } finally {
    await bench?.close();
  }
}

async function permittedTree(context: StepContext, mirror: Mirror, checkout: Checkout): Promise<string> {
  const { run } = context;
  const snapshot = await checkout.snapshot();
  if (snapshot.kind === "refused") {
    throw Setback.outage(
      `What Claude wrote cannot be committed: ${snapshot.cause}`,
      "Steer it away from that, then retry.",
    );
  }
  if (run.kind !== "plan_loop" || run.planPath === null) return snapshot.tree;
  return mirror.graft(run.tip.sha, snapshot.tree, [run.planPath]);
}

/** What was written before an outage or a budget stop has been paid for, so the next attempt starts from it. */
async function keepDraft(context: StepContext, mirror: Mirror, checkout: Checkout, from: string): Promise<void> {
  const latest = await context.store.journal.load(context.run.id);
  if (!latest || isOver(latest.status)) return;
  const snapshot = await checkout.snapshot();
  if (snapshot.kind === "refused" || snapshot.tree === (await mirror.treeOf(from))) return;
  const draft = await makeCommit(context, mirror, { tree: snapshot.tree, parents: [from], message: "Unfinished work" });
  await record(context, { type: "interrupted", draft: draft.sha });
}
