import type { z } from "zod";
import type { Effort, Usage } from "../../schemas/usage.js";
import type { Mount, SandboxSpec } from "../sandbox/spec.js";
import type { Outage } from "./outages.js";

export interface AgentCall<T> {
  prompt: string;
  /** Standing rules, added to the CLI's own system prompt. */
  instructions: string;
  schema: z.ZodType<T>;
  /** Null leaves the choice to the CLI. */
  model: string | null;
  effort?: Effort | null;
  mounts: Mount[];
  /** The folder to work in, as the sandbox sees it. */
  cwd: string;
  /** A host folder that keeps sessions between calls. Null if none will be resumed. */
  stateDir: string | null;
  /** The session to resume. */
  session: string | null;
  /** PNG, JPEG, GIF or WebP files on the host. Any other is left out. */
  images?: string[];
  /** Asked before each request, in weighed tokens. The request that uses them up is the last. */
  tokensLeft: () => Promise<number>;
  /** Called with the usage of each request, not with a running total. */
  onUsage?: (usage: Usage) => void;
  /** Called with one short line for each thing that the agent does. The text is the model's. */
  onActivity?: (activity: string) => void;
  timeoutMs: number;
  /** Aborting kills the agent, then rejects with the signal's reason. */
  signal?: AbortSignal;
}

export interface ClaudeCall<T> extends AgentCall<T>, Pick<SandboxSpec, "registrySocket" | "services" | "env"> {
  /** With `read`, nothing written to a mount reaches the host, whatever the mount says. */
  access: "read" | "write";
  stateDir: string;
}

export type Limits = Pick<AgentCall<never>, "tokensLeft" | "onUsage" | "onActivity" | "timeoutMs" | "signal">;

/** All that Claude needs in order to start. */
export type ClaudeSetting<T> = Omit<ClaudeCall<T>, keyof Limits | "prompt" | "images">;

export interface Seen {
  model: string;
  effort: string | null;
}

export type AgentEnding<T> =
  /** `costUsd` is Claude's own estimate since the session's last answer; Codex gives none. */
  | { kind: "answered"; output: T; raw: string; session: string; seen: Seen; costUsd: number | null }
  | { kind: "malformed"; problem: string; session: string }
  | { kind: "session_lost" }
  | { kind: "budget" }
  | { kind: "timed_out" }
  | Outage;

export type AgentResult<T> = { usage: Usage } & AgentEnding<T>;
