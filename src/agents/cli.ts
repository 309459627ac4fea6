import type { Effort } from "../../schemas/usage.js";

/** The CLIs insist on a key. The gateway replaces this one. */
export const PLACEHOLDER_KEY = "camus-gateway";
/** Enough to ride out a blip without losing the work so far. Longer outages are the run's to wait for. */
export const RETRIES = 2;

/** What one run of a CLI is given, with every path as the CLI will see it. */
export interface CliInput {
  prompt: string;
  instructions: string;
  jsonSchema: object;
  model: string | null;
  effort: Effort | null;
  session: string | null;
  /** Whether a later run may resume this one. */
  keepsSession: boolean;
  workspace: string;
  images: Image[];
  /** The CLI's own folder. */
  home: string;
  baseUrl: string;
  key: string;
}

export interface Image {
  mediaType: string;
  data: Buffer;
}

export interface Invocation {
  args: string[];
  env: Record<string, string>;
  cwd: string;
  stdin: string;
  /** To be put in `home` before the start, by name. */
  files: Record<string, string | Buffer>;
  /** The one folder in `home` that a later run needs in order to resume. */
  sessions: string;
}

/** What a CLI says of its own run, gathered line by line. */
export interface Transcript {
  session: string | null;
  /** The CLI reached the end of its turn, with or without a usable answer. */
  finished: boolean;
  answer: string | null;
  error: string | null;
  costUsd: number | null;
  /** The CLI reports its commands, and none of them started. */
  readonly ranNoCommand: boolean;
  /** Returns what the agent began to do, if the line says. */
  read(line: string): string[];
  lostSession(stderr: string): boolean;
  isCleanExit(code: number): boolean;
}
