import { z } from "zod";
import { Effort } from "./usage.js";

export const Rounds = z.int().min(1).max(10);
export const Policy = z.enum(["autonomous", "ask_on_ambiguity", "ask_on_major"]);
export type Policy = z.infer<typeof Policy>;
export const Scope = z.enum(["full", "light"]);
export type Scope = z.infer<typeof Scope>;
export const ModelName = z
  .string()
  .regex(/^[\w][\w.:/@[\]-]{0,99}$/, "must be a model's name")
  // An alias such as `Opus` and a vendor's own names have no case. A custom endpoint's names may have one.
  .overwrite((name) => (/^[a-z]+$|^(gpt|claude)-/i.test(name) ? name.toLowerCase() : name));

/** One of `choices`, in any case and with a hyphen for an underscore. */
export function asTyped<Choices extends z.ZodEnum>(choices: Choices): z.ZodType<z.output<Choices>> {
  const plain = (word: unknown): unknown => (typeof word === "string" ? word.toLowerCase().replaceAll("-", "_") : word);
  return z.preprocess((typed) => choices.options.find((known) => plain(known) === plain(typed)) ?? typed, choices);
}

const Text = z.string().trim().min(1);
const Commands = z.union([Text, z.array(Text).min(1)]);

/** `.github/camus.yml`. A parsed configuration parses again to itself, so a run can store it. */
export const Config = z.strictObject({
  rounds: Rounds.nullable().default(null).describe("The most rounds, for every command."),
  policy: asTyped(Policy).default("ask_on_ambiguity").describe("When Camus asks before it builds."),
  setup: Commands.nullable().default(null).describe("Installs dependencies. Detected if absent."),
  verify: Commands.nullable().default(null).describe("The checks. Detected if absent, and `none` turns them off."),
  verify_minutes: z.number().positive().max(360).default(30).describe("The time limit for each check."),
  services: z
    .array(z.strictObject({ run: Text, port: z.int().min(1024).max(65535) }))
    .default([])
    .describe("Started in the sandbox and awaited, for the checks and for Claude."),
  env: z
    .record(z.string().regex(/^[A-Za-z_]\w*$/), z.union([z.string(), z.number(), z.boolean()]))
    .default({})
    .describe("Variables for the checks and for Claude. Not for secrets."),
  network: z.array(Text).default([]).describe("Public hosts to download from, besides the package registries."),
  block_on: asTyped(z.enum(["P0", "P1", "P2"]))
    .default("P2")
    .describe("The mildest priority that blocks."),
  proof: z.boolean().default(true).describe("Run new tests against the base's code."),
  commit: z
    .strictObject({ template: Text.default("{subject}"), signoff: z.boolean().default(false) })
    .prefault({})
    .describe("Commit messages. The template may use {subject}, {type} and {issue}."),
  maker: z
    .strictObject({ model: ModelName.nullable().default(null), instructions: z.string().default("") })
    .prefault({})
    .describe("Claude, which plans, writes and fixes."),
  reviewer: z
    .strictObject({
      model: ModelName.nullable().default(null),
      effort: asTyped(Effort).nullable().default(null),
      scope: asTyped(Scope).default("full"),
      session: asTyped(z.enum(["fresh", "resume"])).default("fresh"),
      instructions: z.string().default(""),
      ignore: z.array(Text).default([]),
    })
    .prefault({})
    .describe("Codex, which reviews."),
  gate: z
    .strictObject({ enabled: z.boolean().default(true), verify: z.boolean().default(false) })
    .prefault({})
    .describe("The review of every pull request that is not a draft."),
  budget: z
    .strictObject({
      run_tokens: z.int().positive().default(5_000_000),
      minutes: z.number().positive().max(1440).default(120),
      day_tokens: z.int().positive().default(50_000_000),
    })
    .prefault({})
    .describe("Limits for each task, and for the repository in a UTC day."),
  labels: z
    .strictObject({ task: Text.default("camus"), feature: Text.default("camus:feat") })
    .prefault({})
    .describe("The labels that start a run."),
});
export type Config = z.infer<typeof Config>;
