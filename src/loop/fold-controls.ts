// What each control does, once `refusal` has let it through.
import type { Options } from "../../schemas/command.js";
import type { EventOf } from "../../schemas/events.js";
import { hasLaunched, taskStates } from "../feature/fold.js";
import { waive } from "./ledger.js";
import { roundCap } from "./modes.js";
import { EXTRA_ROUNDS } from "./patience.js";
import { withRound } from "./rounds.js";
import { type Change, currentRound, type Guidance, isOver, isWaiting, type Run } from "./run.js";
import { haveSameChecks, unverified } from "./settings.js";
import { blockers } from "./standing.js";

const GO_ON = { status: "queued", stop: null } as const;
const LIFTED: Change = { ...GO_ON, halt: null, outages: {}, restarts: 0, pauseAsked: false };

export function controlChange(run: Run, event: EventOf<"controlled">): Change {
  const { control } = event;
  const by = event.by ?? "Camus";
  if (control.name === "dismiss") {
    const ledger = waive(run.ledger, control.findings, "dismissed", { by, reason: control.reason });
    const waitsOnFindings = run.status === "needs_decision" && run.stop !== null && !run.halt;
    return { ledger, ...(waitsOnFindings ? GO_ON : {}) };
  }
  if (isOver(run.status)) return {};

  switch (control.name) {
    case "answer":
      return { ...GO_ON, ...withNote(run, "answer", by, control.text) };
    case "accept":
      if (event.tasks) return { ...LIFTED, tasks: taskStates(event.tasks, []) };
      return { ...LIFTED, ...accepted(run, by), ...withoutUnusedNotes(run), draft: null, inSync: true };
    case "refine": {
      const refinedAt = currentRound(run)?.number ?? 0;
      const fresh = afresh(run, event, control.options);
      return {
        ...fresh,
        // The fixer's question has been answered. If it asks again, that is a new one.
        ...withRound({ ...run, ...fresh }, { responses: null }),
        ...withNote(run, "refine", by, control.text),
        granted: Math.max(roundCap(run), refinedAt + EXTRA_ROUNDS),
        refinedAt,
      };
    }
    case "retry":
      return afresh(run, event, control.options);
    case "push":
      return { ...GO_ON, clear: run.tip?.sha ?? null };
    case "steer":
      return withNote(run, "steer", by, control.text);
    case "steer_clear":
      return { guidance: run.guidance.filter((note) => note.used || note.kind !== "steer") };
    case "pause":
      return { pauseAsked: true };
    case "resume":
      return { pauseAsked: false, ...(run.status === "paused" ? GO_ON : {}) };
    case "cancel":
      return { status: "cancelled", stop: null, settledVersion: run.version + 1 };
    case "override": {
      const commit = run.tip?.sha ?? run.head;
      return {
        ...(isWaiting(run.status) ? LIFTED : {}),
        override: commit ? { commit, by, reason: control.reason } : null,
      };
    }
  }
}

function accepted(run: Run, by: string): Change {
  const ids = blockers(run).map(({ id }) => id);
  return { ledger: waive(run.ledger, ids, "accepted", { by, reason: "" }) };
}

/** Goes on with today's configuration and a fresh budget, and with no stored failure. */
function afresh(run: Run, event: EventOf<"controlled">, given: Options): Change {
  const config = event.config ?? run.config;
  const options = { ...run.options, ...given };
  const sameChecks = haveSameChecks(run, { config, options });
  const stillGreen = sameChecks && currentRound(run)?.verify?.kind === "green";
  return {
    ...LIFTED,
    ...(stillGreen ? {} : unverified(run)),
    // A remedy often lies on the base branch, so a run that has written nothing starts from its new tip.
    ...(hasWrittenNothing(run) ? { tip: null } : {}),
    config,
    options,
    used: { tokens: 0, ms: 0 },
    clearance: null,
    baseline: sameChecks && event.control.name === "refine" && !hasWrittenNothing(run) ? run.baseline : null,
    carried: null,
    declined: null,
    replays: 0,
    // Asking again binds the run to the head as it is now.
    movedHead: run.movedHead && { ...run.movedHead, trusted: true },
  };
}

function hasWrittenNothing(run: Run): boolean {
  return run.head === null && run.commits.length === 0 && run.draft === null && !hasLaunched(run);
}

function withNote(run: Run, kind: Guidance["kind"], by: string, text: string): Change {
  if (text === "") return {};
  return { guidance: [...run.guidance, { id: run.version + 1, kind, by, text, used: false }] };
}

function withoutUnusedNotes(run: Run): Change {
  return { guidance: run.guidance.filter((note) => note.used) };
}
