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
  rounds: Rounds.nullable().default(null),
  policy: asTyped(Policy).default("ask_on_ambiguity"),
  setup: Commands.nullable().default(null),
  /** The word `none` turns verification off. */
  verify: Commands.nullable().default(null),
  verify_minutes: z.number().positive().max(360).default(30),
  services: z.array(z.strictObject({ run: Text, port: z.int().min(1024).max(65535) })).default([]),
  env: z.record(z.string().regex(/^[A-Za-z_]\w*$/), z.union([z.string(), z.number(), z.boolean()])).default({}),
  network: z.array(Text).default([]),
  block_on: asTyped(z.enum(["P0", "P1", "P2"])).default("P2"),
  proof: z.boolean().default(true),
  commit: z.strictObject({ template: Text.default("{subject}"), signoff: z.boolean().default(false) }).prefault({}),
  maker: z
    .strictObject({ model: ModelName.nullable().default(null), instructions: z.string().default("") })
    .prefault({}),
  reviewer: z
    .strictObject({
      model: ModelName.nullable().default(null),
      effort: asTyped(Effort).nullable().default(null),
      scope: asTyped(Scope).default("full"),
      session: asTyped(z.enum(["fresh", "resume"])).default("fresh"),
      instructions: z.string().default(""),
      ignore: z.array(Text).default([]),
    })
    .prefault({}),
  gate: z.strictObject({ enabled: z.boolean().default(true), verify: z.boolean().default(false) }).prefault({}),
  budget: z
    .strictObject({
      run_tokens: z.int().positive().default(5_000_000),
      minutes: z.number().positive().max(1440).default(120),
      day_tokens: z.int().positive().default(50_000_000),
    })
    .prefault({}),
  labels: z.strictObject({ task: Text.default("camus"), feature: Text.default("camus:feat") }).prefault({}),
});
export type Config = z.infer<typeof Config>;
