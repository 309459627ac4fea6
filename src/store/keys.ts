// Every Redis key that Camus owns. BullMQ keeps its queues under `camus:queue`.
import type { RunKind } from "../../schemas/request.js";

export const keys = {
  format: "camus:format",
  /** Hash: run id → summary. */
  summaries: "camus:summaries",
  /** Set of runs that a runner owes work, now or later. */
  unfinished: "camus:unfinished",
  /** Those of them that are in one repository and wait in one queue. */
  lane: (repoId: number, kind: RunKind): string => `camus:unfinished:${repoId}:${kind === "gate" ? "gate" : "run"}`,
  /** Hash: run id → the version that GitHub has yet to show. */
  unpublished: "camus:unpublished",
  /** Pub/sub: the id of each run whose journal grew. */
  changes: "camus:changes",
  journal: (run: string): string => `camus:run:${run}:journal`,
  /** Hash: lease name → epoch. */
  epochs: (run: string): string => `camus:run:${run}:epochs`,
  /** Hash: name → bytes. */
  files: (run: string): string => `camus:run:${run}:files`,
  /** List of the thread's run ids, oldest first. */
  thread: (repoId: number, number: number): string => `camus:thread:${repoId}:${number}`,
  note: (name: string): string => `camus:note:${name}`,
};
