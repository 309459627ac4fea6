import { setTimeout as sleep } from "node:timers/promises";
import { FixReply } from "../../schemas/replies.js";
import { digest } from "../basics/digest.js";
import { roundCap } from "../loop/modes.js";
import type { PreparedRun } from "../loop/run.js";
import { makerSetting } from "./maker.js";
import type { StepContext } from "./step.js";
import { openWorkshop, type Workshop } from "./workshop.js";

/** The reviewer and the checks get the machine to themselves while they start. */
const HEAD_START_MS = 750;

interface Waiting {
  key: string;
  cancel: AbortController;
  opening: Promise<void>;
  workshop: Workshop | null;
}

/**
 * Opens the fixer's workshop and starts Claude in it while a round is judged, so that a fix begins at once. Claude
 * gets no prompt and no tokens until then. Whatever goes wrong here, the fix opens a workshop of its own.
 */
export class Standby {
  #waiting: Waiting | null = null;

  expectFix(context: StepContext): void {
    const { run, log } = context;
    const key = keyOf(run, run.tip.sha);
    // Services would run for the whole round, beside those of the checks.
    if (this.#waiting?.key === key || run.rounds.length >= roundCap(run) || run.config.services.length > 0) return;
    const cancel = new AbortController();
    const { signal } = cancel;
    const opening = this.dismiss()
      .then(() => sleep(HEAD_START_MS, null, { signal }))
      .then(async () => {
        waiting.workshop = await openWithClaude({ ...context, signal });
      })
      .catch((error: unknown) => {
        if (!signal.aborted) log.debug({ err: error }, "The fixer could not stand by");
      });
    const waiting: Waiting = { key, cancel, opening, workshop: null };
    this.#waiting = waiting;
  }

  /** The workshop, if one is ready for this very work. The caller closes it. */
  async take(run: PreparedRun, start: string): Promise<Workshop | null> {
    const waiting = this.#waiting;
    if (!waiting?.workshop || waiting.key !== keyOf(run, start)) return this.dismiss().then(() => null);
    this.#waiting = null;
    return waiting.workshop;
  }

  async dismiss(): Promise<void> {
    const waiting = this.#waiting;
    this.#waiting = null;
    waiting?.cancel.abort();
    await waiting?.opening;
    await waiting?.workshop?.close();
  }
}

async function openWithClaude(context: StepContext): Promise<Workshop> {
  const workshop = await openWorkshop(context, context.run.tip.sha);
  try {
    const claude = await context.agents.standBy(await makerSetting(context, workshop.place, FixReply));
    return { ...workshop, claude, close: () => claude.dismiss().finally(workshop.close) };
  } catch (error) {
    await workshop.close();
    throw error;
  }
}

/** All that a workshop is made from. */
function keyOf({ draft, base, trunk, config, options }: PreparedRun, start: string): string {
  return digest([start, draft, base.sha, trunk, config, options]);
}
