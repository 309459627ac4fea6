import type { Reason, Status } from "./events.js";
import type { RunKind } from "./request.js";
import type { Usage, Vendor } from "./usage.js";

/** A line about a run, stored with every append so that lists need no journal. */
export interface Summary {
  id: string;
  kind: RunKind;
  /** `owner/name`. */
  repo: string;
  number: number;
  status: Status;
  reason: Reason | null;
  /** Finished reviews. */
  rounds: number;
  title: string;
  repoId: number;
  pull: number | null;
  /** The maker's model, as the gateway last saw it. */
  model: string | null;
  usage: Record<Vendor, Usage>;
  costUsd: number;
  startedAt: number;
  updatedAt: number;
}
