import type { Logger } from "pino";
import type { Outage, RunEvent, StepName, Stop } from "../../schemas/events.js";
import type { Agents } from "../agents/agents.js";
import type { GitHubApp } from "../github/app.js";
import type { Ceilings } from "../loop/budget.js";
import type { PreparedRun, Run } from "../loop/run.js";
import type { Lease } from "../store/journal.js";
import { Pace } from "../store/pace.js";
import type { Queues } from "../store/queues.js";
import type { Store } from "../store/store.js";
import type { Verifier } from "../verify/verifier.js";
import type { Workspaces } from "../workspace/workspaces.js";
import type { Standby } from "./standby.js";

/** The outside world, as a runner has it. */
export interface RunnerParts {
  store: Store;
  queues: Queues;
  github: GitHubApp;
  agents: Agents;
  verifier: Verifier;
  workspaces: Workspaces;
  dataDir: string;
  ceilings: Ceilings;
  log: Logger;
}

export interface StepContext<State extends Run = PreparedRun> extends RunnerParts {
  /** The run as it was when the step began. */
  run: State;
  step: StepName;
  lease: Lease;
  signal: AbortSignal;
  /** Commits that this runner's mirror is known to hold. */
  present: Set<string>;
  standby: Standby;
}

/** A step returns what it found, and is safe to run again if that was never recorded. */
export type Step = (context: StepContext) => Promise<RunEvent[]>;

/** Ends a step, from however deep, with an outage to retry or a stop. Any other error counts as an outage. */
export class Setback extends Error {
  constructor(readonly ending: { outage: Outage } | { stop: Stop }) {
    super("outage" in ending ? ending.outage.cause : ending.stop.reason);
  }

  static outage(cause: string, remedy: string): Setback {
    return new Setback({ outage: { cause, remedy, waitMs: null, excused: false } });
  }
}

/** Takes a write from the installation's allowance, or puts the step off until there is room. */
export async function awaitTurnToWrite({ store, run, lease }: StepContext<Run>): Promise<void> {
  const waitMs = await new Pace(store.redis, run.repo.installation).take("result");
  if (waitMs === 0) return store.journal.check(lease);
  const trouble = { cause: "Camus is keeping within GitHub's limit on writes.", remedy: "It goes on by itself." };
  throw new Setback({ outage: { ...trouble, waitMs, excused: true } });
}

/** Appends what must be kept even if the step fails. */
export function record({ store, run, lease }: StepContext<Run>, ...events: RunEvent[]): Promise<Run> {
  return store.journal.update(run.id, () => events, lease);
}
