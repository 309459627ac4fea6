// What every model call shares: the budget, the meter, and what a failure means.
import type { Provenance } from "../../schemas/review.js";
import { addUsage, NO_USAGE, type Usage, type Vendor, weigh } from "../../schemas/usage.js";
import type { AgentEnding, AgentResult, Limits } from "../agents/call.js";
import { allowance, msLeft, outOfTime } from "../loop/budget.js";
import { DayMeter } from "../store/day-meter.js";
import { VendorHealth } from "../store/vendor-health.js";
import { record, Setback, type StepContext } from "./step.js";

/** A crash forgets no more than this much of a call's spending. */
const RECORD_EVERY_MS = 15_000;

export type Reply<T> = Extract<AgentEnding<T>, { kind: "answered" | "malformed" | "session_lost" }>;
export type Answer<T> = Extract<AgentEnding<T>, { kind: "answered" }>;

export async function callModel<T>(
  context: StepContext,
  vendor: Vendor,
  call: (limits: Limits) => Promise<AgentResult<T>>,
): Promise<Reply<T>> {
  const { run, store, signal } = context;
  const health = new VendorHealth(store.redis, vendor);
  const spending = new Spending(context, vendor);
  const [down, before] = await Promise.all([health.current(), spending.allowance()]);
  if (before.tokens <= 0) throw new Setback({ stop: before.stop });
  if (down) throw new Setback({ outage: down });

  let result: AgentResult<T> | undefined;
  try {
    result = await call({
      async tokensLeft() {
        const { tokens } = await spending.allowance();
        // A runner that has lost the run buys nothing more for it.
        await store.journal.check(context.lease);
        return tokens;
      },
      onUsage: (usage) => spending.add(usage),
      onActivity: (line) => spending.inBackground(store.activity.set(run.id, line)),
      timeoutMs: Math.max(1, msLeft(run, Date.now())),
      signal,
    });
  } finally {
    // Or it would be shown as the next agent's.
    void spending.inBackground(store.activity.clear(run.id));
    await spending.record(result?.kind === "answered" ? result.costUsd : null);
  }

  if (result.kind === "budget") throw new Setback({ stop: (await spending.allowance()).stop });
  if (result.kind === "timed_out") throw new Setback({ stop: outOfTime(run) });
  if (result.kind === "outage") throw new Setback({ outage: await health.failed(run.id, result) });
  await health.worked();
  return result;
}

export function provenanceOf<T>(
  { agents }: StepContext,
  vendor: Vendor,
  asked: Provenance["asked"],
  { seen }: Answer<T>,
): Provenance {
  return { asked, seen, cli: agents.versions[vendor], endpoint: agents.endpoints[vendor] };
}

/** Counts one call's tokens towards the run and the day while it is under way. */
class Spending {
  readonly #day: DayMeter;
  #unrecorded = NO_USAGE;
  #recordedAt = Date.now();
  #recording: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly context: StepContext,
    private readonly vendor: Vendor,
  ) {
    this.#day = new DayMeter(context.store.notes, context.run.repo.id);
  }

  /** Read afresh, because other calls and other runs draw on the same budgets. */
  async allowance(): Promise<ReturnType<typeof allowance>> {
    const { store, ceilings } = this.context;
    await this.#recording;
    const [stored, day] = await Promise.all([store.journal.load(this.context.run.id), this.#day.read()]);
    const run = stored ?? this.context.run;
    const used = { ...run.used, tokens: run.used.tokens + weigh(this.#unrecorded) };
    return allowance({ ...run, used }, day, ceilings, Date.now());
  }

  add(usage: Usage): void {
    this.#unrecorded = addUsage(this.#unrecorded, usage);
    this.inBackground(this.#day.add(this.context.run.kind === "gate" ? "gates" : "work", weigh(usage)));
    if (Date.now() - this.#recordedAt > RECORD_EVERY_MS) this.#recording = this.inBackground(this.record(null));
  }

  async record(costUsd: number | null): Promise<void> {
    const usage = this.#unrecorded;
    this.#unrecorded = NO_USAGE;
    this.#recordedAt = Date.now();
    if (weigh(usage) === 0 && !costUsd) return;
    await record(this.context, { type: "spent", step: this.context.step, vendor: this.vendor, usage, costUsd });
  }

  inBackground(work: Promise<unknown>): Promise<unknown> {
    return work.catch((error: unknown) => this.context.log.warn({ err: error }, "A meter reading was not stored"));
  }
}
