import type { Logger } from "pino";
import type { Repo } from "../../schemas/request.js";
import { at, type GitHubApp, type Octokit } from "../github/app.js";
import { exhaustedMs, isFinal, rateLimitMs, statusOf } from "../github/errors.js";
import type { Fence } from "../store/fence.js";
import { Pace, type Urgency } from "../store/pace.js";
import type { Records } from "../store/shown.js";
import type { Store } from "../store/store.js";

export interface Outside {
  store: Store;
  github: GitHubApp;
  log: Logger;
}

export type Call<T> = (client: Octokit, repo: { owner: string; repo: string }) => Promise<T>;

/** Nothing is wrong, but this has to wait. */
export class Later extends Error {
  constructor(readonly ms: number) {
    super(`Publishing has to wait ${ms} ms`);
  }
}

/** The way to one repository on GitHub. Every request goes through its fence and its installation's pace. */
export class Line {
  readonly store: Store;
  readonly #pace: Pace;

  constructor(
    private readonly outside: Outside,
    readonly repo: Repo,
    private readonly fence: Fence,
  ) {
    this.store = outside.store;
    this.#pace = new Pace(outside.store.redis, repo.installation);
  }

  async read<T>(call: Call<T>): Promise<T> {
    const ms = await this.#pace.held();
    if (ms > 0) throw new Later(ms);
    return this.#send(call);
  }

  async write<T>(urgency: Urgency, call: Call<T>): Promise<T> {
    const ms = await this.#pace.take(urgency);
    if (ms > 0) throw new Later(ms);
    await this.fence();
    return this.#send(call);
  }

  /** Records that only the present publisher can change. A request often follows a record, so the fence does too. */
  guard(records: Records): Records {
    return {
      get: records.get,
      set: async (name, value) => {
        await this.fence();
        await records.set(name, value);
        await this.fence();
      },
    };
  }

  /** The login that the App's comments carry. */
  async login(): Promise<string> {
    return (await this.read(() => this.outside.github.identity(this.repo))).login;
  }

  get appId(): number {
    return this.outside.github.credentials.appId;
  }

  /** Waits for all of the work, so that none goes on after a failure. What GitHub refuses for good is let go. */
  async all(work: Promise<unknown>[]): Promise<void> {
    const errors = (await Promise.allSettled(work)).flatMap((one) => (one.status === "rejected" ? [one.reason] : []));
    for (const error of errors.filter(isFinal)) {
      this.outside.log.warn({ repo: this.repo.id, status: statusOf(error), cause: error.message }, "GitHub refused");
    }
    const rest = errors.filter((error) => !isFinal(error));
    const soonest = rest.filter((error) => error instanceof Later).sort((a, b) => a.ms - b.ms)[0];
    if (rest.length > 0) throw rest.find((error) => !(error instanceof Later)) ?? soonest;
  }

  async #send<T>(call: Call<T>): Promise<T> {
    const client = this.outside.github.client(this.repo);
    try {
      const response = await call(client, at(this.repo));
      const ms = exhaustedMs(response);
      if (ms !== null) await this.#pace.hold(ms);
      return response;
    } catch (error) {
      const ms = rateLimitMs(error);
      if (ms === null) throw error;
      await this.#pace.hold(ms);
      throw new Later(ms);
    }
  }
}
