import { DAY_MS } from "../basics/time.js";
import type { DaySpend } from "../loop/budget.js";
import type { Notes } from "./notes.js";

/** A repository's weighed tokens in the present UTC day. */
export class DayMeter {
  constructor(
    private readonly notes: Notes,
    private readonly repoId: number,
  ) {}

  async read(): Promise<DaySpend> {
    const [work, gates] = await Promise.all([this.notes.get(this.#name("work")), this.notes.get(this.#name("gates"))]);
    return { work: Number(work), gates: Number(gates) };
  }

  async add(use: keyof DaySpend, tokens: number): Promise<void> {
    await this.notes.add(this.#name(use), Math.ceil(tokens), 2 * DAY_MS);
  }

  #name(use: keyof DaySpend): string {
    return `day:${this.repoId}:${new Date().toISOString().slice(0, 10)}:${use}`;
  }
}
