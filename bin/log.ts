import { type Logger, pino } from "pino";
import { redact } from "../src/report/redact.js";
import type { Settings } from "./settings.js";

export function openLog({ LOG_LEVEL }: Settings): Logger {
  return pino({ level: LOG_LEVEL, serializers: { err: describeError } });
}

/** Only the words and the stack: errors of Octokit, git and Probot carry whole requests, and so tokens. */
function describeError(error: unknown): { message: string; stack?: string } {
  if (!(error instanceof Error)) return { message: redact(String(error)) };
  return { message: redact(error.message), stack: redact(error.stack ?? "") };
}
