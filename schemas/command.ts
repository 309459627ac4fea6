import { z } from "zod";
import { ModelName, Policy, Rounds, Scope } from "./config.js";
import { Effort } from "./usage.js";

/** A command's options. Each one overrides the repository's configuration for that run. */
export const Options = z
  .object({
    rounds: Rounds,
    policy: Policy,
    model: ModelName,
    skipPlan: z.boolean(),
    reviewerModel: ModelName,
    effort: Effort,
    scope: Scope,
    verify: z.string(),
    path: z.string(),
  })
  .partial();
export type Options = z.infer<typeof Options>;

/** A control that changes a run, as the journal keeps it. */
export const Control = z.discriminatedUnion("name", [
  z.object({ name: z.literal("answer"), text: z.string() }),
  z.object({ name: z.literal("accept") }),
  z.object({ name: z.literal("refine"), text: z.string(), options: Options }),
  z.object({ name: z.literal("dismiss"), findings: z.array(z.string()), reason: z.string() }),
  z.object({ name: z.literal("retry"), options: Options }),
  z.object({ name: z.literal("push") }),
  z.object({ name: z.literal("steer"), text: z.string() }),
  z.object({ name: z.literal("steer_clear") }),
  z.object({ name: z.literal("pause") }),
  z.object({ name: z.literal("resume") }),
  z.object({ name: z.literal("cancel") }),
  z.object({ name: z.literal("override"), reason: z.string() }),
]);
export type Control = z.infer<typeof Control>;

/** A control that only reads. */
export type Query = "status" | "steer_show" | "retro" | "help";

/** A command that starts a run. What it starts also depends on whether it was written on an issue or a PR. */
export interface Trigger {
  verb: "camus" | "loop" | "plan" | "feat" | "fix" | "review";
  text: string;
  options: Options;
  /** From `--plan`: the file's path, or "" when none was given. */
  planFile: string | null;
}

export type Command =
  | { kind: "trigger"; trigger: Trigger }
  | { kind: "control"; control: Control; task: string | null }
  | { kind: "query"; query: Query; task: string | null }
  /** `message` is Markdown that names the cause and the remedy, with the user's words made safe. */
  | { kind: "invalid"; message: string };
