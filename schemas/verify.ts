import { z } from "zod";

/** Why something could not be done, and what a maintainer can do about it. Both are plain text. */
export const Trouble = z.object({
  cause: z.string(),
  remedy: z.string(),
  /** A few words for a headline, where those of the stop's reason would mislead. */
  gist: z.string().optional(),
});
export type Trouble = z.infer<typeof Trouble>;

export const CheckResult = z.object({
  command: z.string(),
  /** `flaky` failed, then passed when rerun. `modified_files` changed tracked files, which is red. */
  outcome: z.enum(["passed", "flaky", "failed", "modified_files", "missing_tool", "timed_out", "no_tests"]),
  exitCode: z.int().nullable(),
  ms: z.number(),
  /** The part of the output that explains a failure; empty for a pass. */
  log: z.string(),
});
export type CheckResult = z.infer<typeof CheckResult>;

export function hasPassed({ outcome }: CheckResult): boolean {
  return outcome === "passed" || outcome === "flaky";
}

const checks = z.array(CheckResult);

export const VerifyResult = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("green"), checks }),
  z.object({ kind: z.literal("red"), checks }),
  z.object({
    kind: z.literal("inconclusive"),
    checks,
    ...Trouble.shape,
    /** The cause is nothing that the fixer could repair, even if the base passes. */
    blameless: z.boolean().optional(),
  }),
]);
export type VerifyResult = z.infer<typeof VerifyResult>;

/** Whether every check that does not pass in `result` does not pass on the base either. */
export function failsOnlyAsOn(base: VerifyResult, result: VerifyResult): boolean {
  const failing = ({ checks }: VerifyResult): string[] =>
    checks.filter((check) => !hasPassed(check)).map(({ command }) => command);
  return failing(result).every((command) => failing(base).includes(command));
}

/** A set of checks, and the folder that they run in. The repository's root is ".". */
export const Checklist = z.object({ commands: z.array(z.string()), folder: z.string() });
export type Checklist = z.infer<typeof Checklist>;

/** A way in which a change weakens what verifies it. */
export const Tampering = z.object({
  path: z.string(),
  line: z.int(),
  title: z.string(),
  body: z.string(),
  weakens: Checklist.optional(),
});
export type Tampering = z.infer<typeof Tampering>;

/** What the tests that a run added do on the base's code. */
export const Proof = z.object({
  outcome: z.enum(["fail_on_base", "pass_on_base", "no_new_tests", "unknown"]),
  tests: z.array(z.string()),
});
export type Proof = z.infer<typeof Proof>;
