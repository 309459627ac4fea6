import { z } from "zod";
import { FixResponse, Priority } from "./replies.js";
import { Checklist } from "./verify.js";

/** One entry of a thread's ledger. */
export const Finding = z.object({
  id: z.string(),
  /** The tamper guard's findings are opened and closed by the host, never by the reviewer. */
  source: z.enum(["reviewer", "guard"]),
  status: z.enum(["open", "resolved", "withdrawn", "dismissed", "accepted"]),
  priority: Priority,
  title: z.string(),
  body: z.string(),
  path: z.string(),
  start: z.int(),
  end: z.int(),
  suggestion: z.string().nullable(),
  /** The commit that the lines refer to. For the guard, the commit whose checks were weakened. */
  commit: z.string(),
  /** For the guard: the checks that were weakened. It is judged by these too when others have taken their place. */
  weakens: Checklist.optional(),
  /** One score for each review that held it open, oldest first. */
  confidence: z.array(z.number()),
  /** The fixer's latest answer. */
  answer: FixResponse.omit({ finding: true }).nullable(),
  /** What the latest ruling rested on. */
  evidence: z.string().nullable(),
  /** The round of the present run that resolved or withdrew it. */
  closedIn: z.int().nullable(),
  /** A maintainer's dismissal or acceptance. It holds for this priority or a milder one. */
  waiver: z.object({ by: z.string(), reason: z.string(), priority: Priority }).nullable(),
});
export type Finding = z.infer<typeof Finding>;
