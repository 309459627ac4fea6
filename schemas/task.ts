import { z } from "zod";

/** One part of a feature or a plan file. */
export const Task = z.object({
  /** Its place in the list as people count it, from "1"; ticked tasks keep their number. */
  id: z.string(),
  title: z.string(),
  /** Everything written under the title, as Markdown. */
  spec: z.string(),
  /** The ids that must finish first. */
  dependsOn: z.array(z.string()),
  /** The issue of this repository that the task stands for, if any. */
  issue: z.int().nullable(),
  /** How many ticked tasks above it read the same. Their being finished does not finish it. */
  tickedTwins: z.int().optional(),
});
export type Task = z.infer<typeof Task>;
