// Small changes to a run that several events share.
import type { Point } from "../../schemas/events.js";
import type { Provenance } from "../../schemas/review.js";
import { type Change, currentRound, type Round, type Run } from "./run.js";

/** Begins a round on `commit`. One that got neither a review nor a fix gives up its place. */
export function openRound(run: Run, { sha, tree }: Point, maker: Provenance | null): Change {
  const last = currentRound(run);
  const kept = last?.review || last?.responses ? run.rounds : run.rounds.slice(0, -1);
  const round: Round = {
    number: kept.length + 1,
    commit: { sha, tree },
    base: run.base?.sha ?? sha,
    retargets: run.retargets,
    maker,
    review: null,
    guarded: false,
    verify: null,
    rechecked: false,
    open: [],
    returned: [],
    responses: null,
  };
  return { rounds: [...kept, round] };
}

/** Changes the current round, if there is one. */
export function withRound(run: Run, change: Partial<Round>): Change {
  const round = currentRound(run);
  return round ? { rounds: run.rounds.with(-1, { ...round, ...change }) } : {};
}

export function afterMakerTurn(run: Run, turn: { session: string; provenance: Provenance; notes: number[] }): Change {
  return {
    makerSession: turn.session,
    maker: turn.provenance,
    guidance: run.guidance.map((note) => (turn.notes.includes(note.id) ? { ...note, used: true } : note)),
  };
}
