// Codex, reading a commit.
import { z } from "zod";
import { ReviewReply } from "../../schemas/replies.js";
import { Provenance } from "../../schemas/review.js";
import { digest } from "../basics/digest.js";
import { type Reading, reviewPrompt } from "../briefing/reviewer.js";
import { reviewEffort, reviewerModel } from "../loop/modes.js";
import { reviewProblem, tidyReview } from "../loop/replies.js";
import { currentRound } from "../loop/run.js";
import { WORKSPACE } from "../sandbox/spec.js";
import { RAW_REVIEW } from "../store/files.js";
import { type Answer, callModel, provenanceOf } from "./call-model.js";
import { imageFiles, stateDir } from "./materials.js";
import type { ReadingRoom } from "./reading-room.js";
import { Setback, type StepContext } from "./step.js";

export const PartReview = z.object({ reply: ReviewReply, provenance: Provenance, session: z.string() });
export type PartReview = z.infer<typeof PartReview>;

export async function reviewPart(context: StepContext, room: ReadingRoom, reading: Reading): Promise<PartReview> {
  const { run, store } = context;
  const round = currentRound(run);
  const question = [run.tip.sha, reviewPrompt(run, reading, false), reviewerModel(run), reviewEffort(run)];
  const name = `${round?.number}:${reading.part.number}:${digest(question, 12)}`;
  const paidFor = await store.files.get(run.id, `part:${name}`);
  if (paidFor) return PartReview.parse(JSON.parse(paidFor.toString()));

  const sameBase = run.rounds.at(-2)?.base === round?.base;
  const resumes =
    run.config.reviewer.session === "resume" && reading.part.of === 1 && reading.since !== null && sameBase;
  const answer = await askCodex(context, room, {
    schema: ReviewReply,
    prompt: (resumed) => reviewPrompt(run, reading, resumed),
    session: resumes ? run.reviewerSession : null,
    folder: `reviewer-${reading.part.number}`,
  });
  await store.files.put(run.id, RAW_REVIEW + name, answer.raw);
  const problem = reviewProblem(answer.output, reading.rulesOn);
  if (problem) throw unusable(problem);

  const provenance = provenanceOf(context, "codex", { model: reviewerModel(run), effort: reviewEffort(run) }, answer);
  const result = { reply: tidyReview(answer.output, reading.rulesOn), provenance, session: answer.session };
  await store.files.put(run.id, `part:${name}`, JSON.stringify(result));
  return result;
}

export async function askCodex<T>(
  context: StepContext,
  room: ReadingRoom,
  ask: { schema: z.ZodType<T>; prompt: (resumed: boolean) => string; session: string | null; folder: string },
): Promise<Answer<T>> {
  const { run, agents } = context;
  const { schema, session } = ask;
  const call = {
    ...room,
    images: await imageFiles(context, ask.folder, session, run.guidance),
    prompt: ask.prompt(session !== null),
    model: reviewerModel(run),
    effort: reviewEffort(run),
    cwd: WORKSPACE,
    stateDir: run.config.reviewer.session === "resume" ? await stateDir(context, ask.folder) : null,
    schema,
    session,
  };
  const result = await callModel(context, "codex", (limits) => agents.codex({ ...call, ...limits }));
  if (result.kind === "answered") return result;
  if (result.kind === "malformed") throw unusable(result.problem);
  if (session === null) throw unusable("It lost a session that it had only just begun.");
  return askCodex(context, room, { ...ask, session: null });
}

function unusable(problem: string): Setback {
  return Setback.outage(
    `Codex gave no valid review. ${problem}`,
    "Retry, or choose another model with --reviewer-model.",
  );
}
