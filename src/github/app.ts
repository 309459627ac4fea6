import { createAppAuth } from "@octokit/auth-app";
import { paginateGraphQL } from "@octokit/plugin-paginate-graphql";
import { Octokit as Rest } from "@octokit/rest";
import { LRUCache } from "lru-cache";
import type { Repo } from "../../schemas/request.js";
import { statusOf } from "./errors.js";

const Octokit = Rest.plugin(paginateGraphQL);
export type Octokit = InstanceType<typeof Octokit>;

export interface AppCredentials {
  appId: number;
  privateKey: string;
  apiUrl: string;
}

/** The App's own account, as commits and comments show it. */
export interface Identity {
  login: string;
  email: string;
}

const REQUEST_TIMEOUT_MS = 30_000;

/** Clients and tokens for the App and its installations. A failed request is not repeated here: a create could double. */
export class GitHubApp {
  /** Authenticated as the App itself. */
  readonly app: Octokit;
  readonly #clients = new LRUCache<number, Octokit>({ max: 500 });
  readonly #identity = new LRUCache<"self", Identity, Repo>({
    max: 1,
    fetchMethod: (_key, _stale, { context }) => this.#readIdentity(context),
  });

  constructor(readonly credentials: AppCredentials) {
    this.app = this.#signedIn();
  }

  client({ installation }: Pick<Repo, "installation">): Octokit {
    const known = this.#clients.get(installation);
    if (known) return known;
    const client = this.#signedIn(installation);
    this.#clients.set(installation, client);
    return client;
  }

  /** Runs a git operation with the installation's token. Git gives no status, so any failure renews the token. */
  async withGitToken<T>(repo: Repo, operation: (token: string) => Promise<T>): Promise<T> {
    const token = await tokenOf(this.client(repo), false);
    try {
      return await operation(token);
    } catch (error) {
      this.renewToken(repo);
      throw error;
    }
  }

  renewToken({ installation }: Pick<Repo, "installation">): void {
    this.#clients.delete(installation);
  }

  identity(repo: Repo): Promise<Identity> {
    return this.#identity.forceFetch("self", { context: repo });
  }

  #signedIn(installationId?: number): Octokit {
    const { appId, privateKey, apiUrl } = this.credentials;
    const client = newClient(apiUrl, {
      authStrategy: createAppAuth,
      auth: installationId ? { appId, privateKey, installationId } : { appId, privateKey },
    });
    // A request that was refused for its token was not applied, so this one repeat is safe.
    client.hook.error("request", async (error, options) => {
      if (!installationId || statusOf(error) !== 401 || options.request.renewed) throw error;
      await tokenOf(client, true);
      return client.request({ ...options, request: { ...options.request, renewed: true } });
    });
    return client;
  }

  async #readIdentity(repo: Repo): Promise<Identity> {
    const { data: app } = await this.app.rest.apps.getAuthenticated();
    const login = `${app?.slug}[bot]`;
    const { data: user } = await this.client(repo).rest.users.getByUsername({ username: login });
    return { login, email: `${user.id}+${login}@users.noreply.github.com` };
  }
}

/** A quiet client whose every request has a deadline. Without `auth`, it is anonymous. */
export function newClient(apiUrl: string, auth: { authStrategy?: unknown; auth?: unknown } = {}): Octokit {
  const ignore = (): void => {};
  const log = { debug: ignore, info: ignore, warn: ignore, error: ignore };
  const client = new Octokit({ baseUrl: apiUrl, userAgent: "camus", log, ...auth });
  client.hook.before("request", (options) => {
    options.headers["x-github-api-version"] = "2022-11-28";
    options.request.signal = AbortSignal.timeout(REQUEST_TIMEOUT_MS);
  });
  return client;
}

/** The path parameters of every repository endpoint. */
export function at({ owner, name }: Pick<Repo, "owner" | "name">): { owner: string; repo: string } {
  return { owner, repo: name };
}

async function tokenOf(client: Octokit, refresh: boolean): Promise<string> {
  return ((await client.auth({ type: "installation", refresh })) as { token: string }).token;
}
