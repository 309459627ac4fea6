// One turn of the maker's conversation, with the corrections that it is allowed.
import type { z } from "zod";
import type { Provenance } from "../../schemas/review.js";
import type { ClaudeCall, ClaudeSetting, Limits } from "../agents/call.js";
import type { Cli } from "../agents/run-cli.js";
import { background } from "../briefing/maker.js";
import { paragraphs } from "../briefing/tags.js";
import { makerModel } from "../loop/modes.js";
import { unusedGuidance } from "../loop/run.js";
import { WORKSPACE } from "../sandbox/spec.js";
import { callModel, provenanceOf, type Reply } from "./call-model.js";
import { imageFiles, type PromptName, promptText, stateDir } from "./materials.js";
import { inReadingRoom } from "./reading-room.js";
import { Setback, type StepContext } from "./step.js";

export interface Ask<T> {
  prompt: PromptName;
  /** What this turn is about, beyond the background. */
  details: string;
  /** What a fresh session needs as well, which a resumed one remembers. */
  forgotten?: string;
  schema: z.ZodType<T>;
  /** What a well-formed reply still lacks, or null. */
  lacks?(reply: T): string | null | Promise<string | null>;
}

export type Place = Omit<ClaudeSetting<never>, "schema" | "stateDir" | "model" | "session">;

export interface Turn<T> {
  reply: T;
  /** The fields that every event of the maker's carries. */
  turn: { session: string; provenance: Provenance; notes: number[] };
}

/** How Claude is started for the run's next turn. */
export async function makerSetting<T>(
  context: StepContext,
  place: Place,
  schema: z.ZodType<T>,
): Promise<ClaudeSetting<T> & { model: string }> {
  const { run } = context;
  return {
    ...place,
    schema,
    stateDir: await stateDir(context, "maker"),
    model: makerModel(run),
    session: run.makerSession,
  };
}

export async function askMaker<T>(context: StepContext, place: Place, ask: Ask<T>, standby?: Cli): Promise<Turn<T>> {
  const { run, agents } = context;
  const [role, setting] = await Promise.all([promptText(ask.prompt), makerSetting(context, place, ask.schema)]);
  const corrected = new Set<string>();
  let { session } = setting;
  let correction: string | null = null;

  for (;;) {
    const call: Omit<ClaudeCall<T>, keyof Limits> = {
      ...setting,
      prompt:
        correction ??
        paragraphs(role, background(run, session !== null), session === null && (ask.forgotten ?? ""), ask.details),
      images: correction === null ? await imageFiles(context, "maker", session, unusedGuidance(run)) : [],
      session,
    };
    const result: Reply<T> = await callModel(context, "claude", (limits) =>
      agents.claude({ ...call, ...limits }, standby),
    );
    const problem = await problemWith(result, ask);
    if (result.kind === "answered" && problem === null) {
      const provenance = provenanceOf(context, "claude", { model: setting.model, effort: null }, result);
      const notes = unusedGuidance(run).map(({ id }) => id);
      return { reply: result.output, turn: { session: result.session, provenance, notes } };
    }
    // A lost session, a malformed reply and an incomplete one are each forgiven once.
    if (corrected.has(result.kind)) {
      throw Setback.outage(`Claude's reply could not be used, even after a correction. ${problem}`, "Retry.");
    }
    corrected.add(result.kind);
    session = result.kind === "session_lost" ? null : result.session;
    correction = session && `Your answer could not be used: ${problem}\nGive the whole answer again, put right.`;
  }
}

/** For a turn that only reads. It needs no dependencies, so it can start while they install. */
export function askMakerToRead<T>(context: StepContext, ask: Ask<T>): Promise<Turn<T>> {
  return inReadingRoom(context, "maker", (room) => askMaker(context, { ...room, access: "read", cwd: WORKSPACE }, ask));
}

/** Null for a reply that can be used. A lost session has no problem to quote. */
async function problemWith<T>(result: Reply<T>, ask: Ask<T>): Promise<string | null> {
  if (result.kind === "answered") return ask.lacks?.(result.output) ?? null;
  return result.kind === "malformed" ? result.problem : "";
}
