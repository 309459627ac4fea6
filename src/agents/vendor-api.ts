import { z } from "zod";
import type { Effort, Usage } from "../../schemas/usage.js";

/** What the gateway must know about one vendor's inference call. */
export interface VendorApi {
  name: string;
  /** The operator's settings, named in remedies. */
  keyVariable: string;
  urlVariable: string;
  /** The one path that is served, as it follows the base URL. */
  path: string;
  stockUrl: string;
  modelsPath: string;
  /** What a request needs when no CLI has made it. */
  versionHeaders: Record<string, string>;
  authorize(key: string): Record<string, string>;
  /** Null for a request that the vendor could not serve without reaching out, or that is not an inference call. */
  readRequest(body: unknown): Inference | null;
  /** Reads one streamed event, or a whole plain reply. */
  readReply(payload: unknown): ReplyFacts;
  honoursEffort(asked: Effort, sent: string | null): boolean;
}

export interface Inference {
  model: string;
  effort: string | null;
  /** False for a CLI's housekeeping, such as compaction, which may use other settings. */
  wantsAnswer: boolean;
}

export interface ReplyFacts {
  model?: string;
  /** Totals so far; a later figure replaces an earlier one. */
  usage?: Partial<Usage>;
  complete?: boolean;
  /** The model asked for a shell command. */
  command?: boolean;
  /** A whole message, where the vendor gives the answer as one. */
  answer?: string;
  error?: VendorError;
}

export const VendorError = z.object({
  type: z.string().nullish(),
  code: z.coerce.string().nullish(),
  message: z.string().nullish(),
});
export type VendorError = z.infer<typeof VendorError>;

export const Tokens = z
  .number()
  .nonnegative()
  .nullish()
  .transform((count) => count ?? undefined);

/** Every object in a JSON value, at any depth, except under the keys to `skip`. */
export function* objectsIn(root: unknown, skip: string[]): Generator<Record<string, unknown>> {
  const pending = [root];
  while (pending.length > 0) {
    const value = pending.pop();
    if (typeof value !== "object" || value === null) continue;
    yield value as Record<string, unknown>;
    for (const [key, child] of Object.entries(value)) if (!skip.includes(key)) pending.push(child);
  }
}
