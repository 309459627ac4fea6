import { z } from "zod";

/** Weakest first. */
export const Effort = z.enum(["low", "medium", "high", "xhigh"]);
export type Effort = z.infer<typeof Effort>;

export const Vendor = z.enum(["claude", "codex"]);
export type Vendor = z.infer<typeof Vendor>;

export const ModelKey = z.string().regex(/^[!-~]+$/, "must be the key alone, on one line");

/** Tokens as the gateway metered them. `input` leaves out the cached ones. */
export const Usage = z.object({
  input: z.number(),
  output: z.number(),
  cacheRead: z.number(),
  cacheWrite: z.number(),
});
export type Usage = z.infer<typeof Usage>;

export const NO_USAGE: Usage = Object.freeze({ input: 0, output: 0, cacheRead: 0, cacheWrite: 0 });

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    input: a.input + b.input,
    output: a.output + b.output,
    cacheRead: a.cacheRead + b.cacheRead,
    cacheWrite: a.cacheWrite + b.cacheWrite,
  };
}

/** What counts against a budget: cache reads cost a tenth. */
export function weigh(usage: Usage): number {
  return usage.input + usage.output + usage.cacheWrite + Math.ceil(usage.cacheRead / 10);
}

/** Every token, at full weight. */
export function totalTokens(...usages: Usage[]): number {
  const { input, output, cacheRead, cacheWrite } = usages.reduce(addUsage, NO_USAGE);
  return input + output + cacheRead + cacheWrite;
}
