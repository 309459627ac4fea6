// What every part of intake works with.
import type { Logger } from "pino";
import type { Options } from "../../schemas/command.js";
import { Config } from "../../schemas/config.js";
import type { Repo } from "../../schemas/request.js";
import type { GitHubApp, Octokit } from "../github/app.js";
import { canWrite, readConfig } from "../github/repository.js";
import { policyOf } from "../loop/modes.js";
import { configReply, problemReply } from "../report/replies.js";
import type { Queues } from "../store/queues.js";
import type { Store } from "../store/store.js";

export interface IntakeParts {
  store: Store;
  queues: Queues;
  github: GitHubApp;
  log: Logger;
}

/** Ends the handling of a command, with the Markdown that tells its author why. */
export class Refusal extends Error {
  constructor(readonly reply: string) {
    super(reply);
  }

  static because(cause: string, remedy: string): Refusal {
    return new Refusal(problemReply({ cause, remedy }));
  }
}

/** The answer that handling a command gives, be it a refusal. */
export function answerOf(handling: Promise<string | null>): Promise<string | null> {
  return handling.catch((error: unknown) => {
    if (error instanceof Refusal) return error.reply;
    throw error;
  });
}

/** Another notice changed the thread first, so this one is handled again from the start. */
export class Overtaken extends Error {}

/** One repository, for as long as one notice is handled. Each question is put to GitHub once. */
export class Desk {
  readonly #access = new Map<string, Promise<boolean>>();
  #config: ReturnType<typeof readConfig> | undefined;

  constructor(
    readonly parts: IntakeParts,
    readonly repo: Repo,
    /** Names what is being handled, so that handling it again changes nothing. */
    readonly source: string,
  ) {}

  get client(): Octokit {
    return this.parts.github.client(this.repo);
  }

  canWrite({ login, isBot }: { login: string; isBot: boolean }): Promise<boolean> {
    const answer =
      this.#access.get(login) ?? (isBot ? Promise.resolve(false) : canWrite(this.client, this.repo, login));
    this.#access.set(login, answer);
    return answer;
  }

  parsedConfig(): ReturnType<typeof readConfig> {
    this.#config ??= readConfig(this.client, this.repo);
    return this.#config;
  }

  async config(): Promise<Config> {
    const parsed = await this.parsedConfig();
    if (parsed.kind === "invalid") throw new Refusal(configReply(parsed.problems));
    return parsed.config;
  }

  /** The configuration, if these options go with it. */
  async configFor(options: Options): Promise<Config> {
    const config = await this.config();
    if (options.skipPlan && policyOf({ config, options }) !== "autonomous") {
      throw Refusal.because("--skip-plan also skips the chance to ask a question.", "Add --policy autonomous.");
    }
    return config;
  }

  /** For what must work even while the file is broken. */
  async configOrDefaults(): Promise<Config> {
    const parsed = await this.parsedConfig();
    return parsed.kind === "valid" ? parsed.config : Config.parse({});
  }

  async isCamus({ login }: { login: string }): Promise<boolean> {
    return login === (await this.parts.github.identity(this.repo)).login;
  }
}
