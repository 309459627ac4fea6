// What the queues carry besides notices from GitHub. A run's own jobs carry only its id: the journal has the rest.
import type { Repo } from "./request.js";

/** A comment that answers a command, and belongs to no run. */
export interface Reply {
  repo: Repo;
  /** The issue or PR. */
  number: number;
  /** The first comment of the review thread in which the command was written, if it was. */
  reviewComment: string | null;
  /** Names the reply, so that it is posted once however often it is asked for. */
  key: string;
  body: string;
}

/** A blocking `Camus review` check for a commit that no run looks at. */
export interface Blockade {
  repo: Repo;
  commit: string;
  pull?: number;
  key: string;
  title: string;
  summary: string;
}

export type PublishJob = { kind: "run"; id: string } | ({ kind: "reply" } & Reply) | ({ kind: "blockade" } & Blockade);
