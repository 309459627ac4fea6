// The maker at work in a writable checkout.
import type { Cli } from "../agents/run-cli.js";
import { paragraphs } from "../briefing/tags.js";
import type { PreparedRun } from "../loop/run.js";
import { WORKSPACE } from "../sandbox/spec.js";
import { asItIs, type Filled } from "../workspace/content/content.js";
import type { Mirror } from "../workspace/mirror.js";
import type { Checkout } from "../workspace/workspaces.js";
import { projectOf } from "./checks.js";
import { draftOn, keepDraft } from "./drafts.js";
import { type Ask, askMaker, type Place, type Turn } from "./maker.js";
import { instructions } from "./materials.js";
import { Setback, type StepContext } from "./step.js";

const NAMED_PATHS = 20;
const INTERRUPTED = "An earlier attempt at this turn was interrupted. What it wrote is in the working tree.";

/** A writable checkout with its dependencies, ready for the maker. */
export interface Workshop {
  mirror: Mirror;
  /** The commit that the files are of. */
  from: string;
  filled: Filled;
  checkout: Checkout;
  place: Place;
  /** Claude, if it is already waiting there. */
  claude?: Cli;
  close(): Promise<void>;
}

/** Has the maker work on the files of `start`, and returns the tree that it leaves. */
export async function askMakerToWrite<T>(
  context: StepContext,
  start: string,
  ask: Ask<T>,
): Promise<Turn<T> & { tree: string; mirror: Mirror }> {
  const { run } = context;
  const workshop = (await context.standby.take(run, start)) ?? (await openWorkshop(context, start));
  const { mirror, from, filled, checkout, place, claude } = workshop;
  const details = paragraphs(ask.details, from !== start && INTERRUPTED);
  let tree = run.tip.tree;
  // A reply is accepted only after this has passed, so `tree` is then what the maker left.
  const lacks = async (reply: T): Promise<string | null> => {
    const lacking = await ask.lacks?.(reply);
    if (lacking) return lacking;
    const written = await filled.restore(await snapshotOf(checkout));
    tree = written.tree;
    return objectionTo(written.refused);
  };
  try {
    const turn = await askMaker(context, place, { ...ask, details, lacks }, claude);
    return { ...turn, tree: await permitted(run, mirror, tree), mirror };
  } catch (error) {
    await keepDraft(context, workshop).catch((err: unknown) => context.log.warn({ err }, "No draft was kept"));
    throw error;
  } finally {
    await workshop.close();
  }
}

export async function openWorkshop(context: StepContext, start: string): Promise<Workshop> {
  const { run, verifier, workspaces, signal } = context;
  // The commit's author is looked up first, so that an outage of GitHub cannot cost finished work.
  const [project] = await Promise.all([projectOf(context), context.github.identity(run.repo)]);
  const { mirror } = project;
  const standing = await instructions(context, mirror, "maker");
  const from = (await draftOn(context, mirror, start)) ?? start;
  const bench = run.kind === "plan_loop" ? null : await verifier.workbench(project, from, signal);
  const { filled = asItIs(from), layer, registrySocket, services, env, cwd = WORKSPACE, mounts = [] } = bench ?? {};
  const checkout = await workspaces.checkout(mirror, filled.commit, { layer }).catch(async (error: unknown) => {
    await bench?.close();
    throw error;
  });
  const place: Place = {
    instructions: standing,
    access: "write",
    mounts: [...checkout.mounts("write"), ...mounts],
    cwd,
    registrySocket,
    services,
    env,
  };
  const close = (): Promise<void> => checkout.dispose().finally(bench?.close);
  return { mirror, from, filled, checkout, place, close };
}

async function snapshotOf(checkout: Checkout): Promise<string> {
  const snapshot = await checkout.snapshot();
  if (snapshot.kind === "tree") return snapshot.tree;
  throw Setback.outage(
    `What Claude wrote cannot be committed: ${snapshot.cause}`,
    "Steer it away from that, then retry.",
  );
}

/** The maker is told of a change that no commit can hold, rather than left to believe that it was made. */
function objectionTo(refused: string[]): string | null {
  if (refused.length === 0) return null;
  const paths = `${refused.slice(0, NAMED_PATHS).join(", ")}${refused.length > NAMED_PATHS ? " and more" : ""}`;
  return `A change inside a submodule or to an LFS file cannot be committed: ${paths}. Undo it, and say what a maintainer should change there.`;
}

/** A plan loop may change its plan and nothing else. */
async function permitted({ kind, planPath, tip }: PreparedRun, mirror: Mirror, tree: string): Promise<string> {
  return kind === "plan_loop" && planPath !== null ? mirror.graft(tip.sha, tree, [planPath]) : tree;
}
