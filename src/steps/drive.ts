// Starts and aborts steps until the run rests. What to do is always read off the journal, never remembered.
import type { RunEvent, StepName } from "../../schemas/events.js";
import type { Run } from "../loop/run.js";
import { schedule } from "../loop/schedule.js";
import { stillValid } from "../loop/settings.js";
import type { Lease } from "../store/journal.js";
import { perform } from "./perform.js";
import { Standby } from "./standby.js";
import type { RunnerParts } from "./step.js";

/** News of an append can be lost, and so can the lease. */
const LOOK_AGAIN_MS = 2_000;
/** For a longer wait, the run gives up its slot. */
const MAX_HELD_WAIT_MS = 5_000;

export async function drive(parts: RunnerParts, id: string, leave: AbortSignal): Promise<Run> {
  const driver = new Driver(parts, await parts.store.journal.lease(id, "runner"), leave);
  const unwatch = await parts.store.changes.watch(id, driver.ring);
  leave.addEventListener("abort", driver.ring);
  try {
    await driver.append(() => [{ type: "claimed" }]);
    await driver.work().finally(() => driver.abortAll());
    return await driver.append((run) => (run.clockAt === null ? [] : [{ type: "released" }]));
  } finally {
    leave.removeEventListener("abort", driver.ring);
    unwatch();
  }
}

class Driver {
  readonly #underWay = new Map<StepName, { controller: AbortController; finished: Promise<void> }>();
  readonly #present = new Set<string>();
  readonly #standby = new Standby();
  #failure: { error: unknown } | null = null;
  #bell = (): void => {};

  constructor(
    private readonly parts: RunnerParts,
    private readonly lease: Lease,
    private readonly leave: AbortSignal,
  ) {}

  /** Has `work` look at the journal again at once. */
  readonly ring = (): void => this.#bell();

  async work(): Promise<void> {
    const { journal } = this.parts.store;
    while (!this.leave.aborted) {
      if (this.#failure) throw this.#failure.error;
      const rung = new Promise<void>((resolve) => {
        this.#bell = resolve;
      });
      // Listed before the journal is read, so that a step which has just finished is never started again.
      const underWay = [...this.#underWay.keys()];
      const [run] = await Promise.all([journal.load(this.lease.run), journal.check(this.lease)]);
      if (!run) return;

      const { start, abort, settle, wakeAt } = schedule(run, underWay, Date.now());
      for (const step of abort) this.#underWay.get(step)?.controller.abort();
      for (const step of start) this.#start(run, step);
      if (settle) {
        await this.append((latest) => (latest.version === run.version ? [settle] : []));
        this.parts.log.info({ status: settle.status, reason: settle.stop?.reason }, "Run came to rest");
        await this.#standby.dismiss();
        continue;
      }
      const waitMs = (wakeAt ?? Infinity) - Date.now();
      if (underWay.length + start.length === 0 && waitMs > MAX_HELD_WAIT_MS) return;
      const timer = setTimeout(this.ring, Math.min(waitMs, LOOK_AGAIN_MS));
      await rung;
      clearTimeout(timer);
    }
  }

  async append(decide: (run: Run) => RunEvent[]): Promise<Run> {
    const run = await this.parts.store.journal.update(this.lease.run, decide, this.lease);
    await this.parts.queues.show(run.id);
    return run;
  }

  async abortAll(): Promise<void> {
    const steps = [...this.#underWay.values()];
    for (const { controller } of steps) controller.abort();
    await Promise.all(steps.map(({ finished }) => finished));
    await this.#standby.dismiss();
  }

  #start(run: Run, step: StepName): void {
    const controller = new AbortController();
    const log = this.parts.log.child({ step });
    log.info("Step started");
    const context = {
      ...this.parts,
      log,
      run,
      step,
      lease: this.lease,
      signal: controller.signal,
      present: this.#present,
      standby: this.#standby,
    };
    const finished = perform(context)
      .then(async (events) => void (await this.append((latest) => stillValid(events, run, latest))))
      .catch((error: unknown) => {
        this.#failure ??= { error };
      })
      .finally(() => {
        this.#underWay.delete(step);
        this.ring();
      });
    this.#underWay.set(step, { controller, finished });
  }
}
