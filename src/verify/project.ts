import type { Options } from "../../schemas/command.js";
import type { Config } from "../../schemas/config.js";
import type { Content } from "../workspace/content/content.js";
import type { Mirror } from "../workspace/mirror.js";

/** A repository, as one run verifies it. */
export interface Project {
  mirror: Mirror;
  content: Content;
  /** `owner/name`. */
  repo: string;
  runId: string;
  /** The commit that detection reads. No agent wrote it. */
  base: string;
  /** The default branch's tip. Only layers built there are shared between runs. */
  trunk: string;
  config: Config;
  options: Options;
  /** Keeps conclusive results. */
  cache: { get(key: string): Promise<string | null | undefined>; set(key: string, value: string): Promise<unknown> };
}
