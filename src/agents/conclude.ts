import { z } from "zod";
import { parseJson } from "../basics/parse-json.js";
import type { Outcome } from "../sandbox/spec.js";
import type { AgentEnding } from "./call.js";
import type { Transcript } from "./cli.js";
import type { Gateway } from "./gateway.js";
import { outage, processFailed } from "./outages.js";

const MAX_ANSWER_BYTES = 1024 * 1024;
const MAX_PROBLEM = 2000;

export interface Evidence {
  name: string;
  outcome: Outcome;
  transcript: Transcript;
  gateway: Pick<Gateway, "outage" | "seen" | "answer" | "askedForCommand">;
}

/** Decides how a run ended. It is `answered` only if the process, its events and the gateway all agree. */
export function conclude<T>(schema: z.ZodType<T>, { name, outcome, transcript, gateway }: Evidence): AgentEnding<T> {
  if (outcome.kind === "not_started") return processFailed(`${name} could not start: ${outcome.cause}`);
  if (outcome.kind !== "exited") return { kind: "timed_out" };
  if (gateway.outage) return gateway.outage;

  const { session, error, costUsd } = transcript;
  const answer = gateway.answer ?? transcript.answer;
  const { seen } = gateway;
  if (!transcript.finished || !transcript.isCleanExit(outcome.code)) {
    if (!seen && transcript.lostSession(outcome.stderr)) return { kind: "session_lost" };
    const words = error ?? outcome.stderr.trim().slice(-500);
    return processFailed(`${name} exited with code ${outcome.code} before it finished${words ? `: ${words}` : "."}`);
  }
  if (!seen || !session) return processFailed(`${name} finished without calling a model.`);
  if (gateway.askedForCommand && transcript.ranNoCommand) {
    const cause = `None of the commands that ${name} tried could run, so it may not have seen the code.`;
    return outage("blind", cause, "Retry. If it happens again, run `camus doctor` to check the sandbox.");
  }

  const malformed = (problem: string): AgentEnding<T> => ({
    kind: "malformed",
    problem: problem.slice(0, MAX_PROBLEM),
    session,
  });
  if (!answer?.trim()) return malformed(error ?? "There was no answer in the required format.");
  if (Buffer.byteLength(answer) > MAX_ANSWER_BYTES) return malformed("The answer is longer than 1 MiB.");
  const json = parseJson(answer);
  if (json === undefined) return malformed("The answer is not JSON.");
  const parsed = schema.safeParse(json);
  if (!parsed.success) return malformed(z.prettifyError(parsed.error));
  return { kind: "answered", output: parsed.data, raw: answer, session, seen, costUsd };
}
