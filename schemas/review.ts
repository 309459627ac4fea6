import { z } from "zod";
import { Scope } from "./config.js";
import { ReviewReply } from "./replies.js";
import { Effort } from "./usage.js";

/** Who ran, as asked for and as the gateway saw it. */
export const Provenance = z.object({
  asked: z.object({ model: z.string().nullable(), effort: Effort.nullable() }),
  seen: z.object({ model: z.string(), effort: z.string().nullable() }),
  cli: z.string(),
  endpoint: z.enum(["stock", "custom"]),
});
export type Provenance = z.infer<typeof Provenance>;

/** A valid review of a whole change. An outage never takes this shape. */
export const Review = z.object({
  reply: ReviewReply,
  provenance: Provenance,
  scope: Scope,
  parts: z.int(),
  files: z.array(z.string()),
  leftOut: z.array(z.object({ path: z.string(), why: z.enum(["ignored", "generated", "binary"]) })),
  /** For each file, the line ranges where GitHub takes an inline comment. */
  commentable: z.array(z.tuple([z.string(), z.array(z.tuple([z.int(), z.int()]))])),
  /** Set when no model was called because the same change had been reviewed. */
  reusedFrom: z.object({ run: z.string(), thread: z.int(), commit: z.string() }).nullable(),
});
export type Review = z.infer<typeof Review>;

/** A review kept for the next time the same change comes up. Its reply lists every finding that still stood. */
export const Verdict = z.object({ review: Review, run: z.string(), thread: z.int(), commit: z.string() });
export type Verdict = z.infer<typeof Verdict>;
