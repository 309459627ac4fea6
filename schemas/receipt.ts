import { z } from "zod";
import { Scope } from "./config.js";
import { Finding } from "./finding.js";
import { ReviewReply } from "./replies.js";
import { Override, RunKind } from "./request.js";
import { Provenance, Review } from "./review.js";
import { Usage } from "./usage.js";
import { CheckResult, Proof } from "./verify.js";

/** What is known about one commit, and how it came to be known. */
export const Receipt = z.object({
  format: z.literal(1),
  run: z.string(),
  kind: RunKind,
  repo: z.string(),
  round: z.int(),
  base: z.string(),
  /** The commit's id on GitHub, once it is there. Signing changes the id, never the tree. */
  head: z.string(),
  tree: z.string(),
  published: z.boolean(),
  /** Null for a commit that a person wrote. */
  maker: Provenance.nullable(),
  review: z.object({
    passed: z.boolean(),
    /** Null when no reviewer has given a verdict. */
    verdict: z
      .object({
        reviewer: Provenance,
        correctness: ReviewReply.shape.overall_correctness,
        confidence: z.number(),
        scope: Scope,
        ...Review.pick({ parts: true, files: true, leftOut: true, reusedFrom: true }).shape,
      })
      .nullable(),
    override: Override.nullable(),
    /** For a merge group: its pull requests' own results. */
    carried: z.array(z.object({ number: z.int(), head: z.string(), passed: z.boolean() })).nullable(),
  }),
  verify: z.object({
    passed: z.boolean(),
    state: z.enum(["off", "unknown", "green", "red", "inconclusive"]),
    checks: z.array(CheckResult.omit({ log: true })),
    proof: Proof.nullable(),
  }),
  /** Each with the maintainer's ruling on it, if there is one. */
  findings: z.array(
    Finding.pick({ id: true, source: true, status: true, priority: true, title: true, path: true, waiver: true }),
  ),
  /** Of the whole run, with a feature's merged tasks, when the receipt was made. */
  tokens: z.object({ claude: Usage, codex: Usage, claudeEstimateUsd: z.number() }),
});
export type Receipt = z.infer<typeof Receipt>;
