import { createAppAuth } from "@octokit/auth-app";
import { Octokit } from "@octokit/rest";
import { LRUCache } from "lru-cache";
import type { Repo } from "../../schemas/request.js";

export type { Octokit };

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
/** Tokens last an hour. This leaves the longest fetch or push time to finish. */
const GIT_TOKEN_MS = 30 * 60_000;

/** Clients and tokens for the App and its installations. No request is ever repeated here: a create could double. */
export class GitHubApp {
  /** Authenticated as the App itself. */
  readonly app: Octokit;
  readonly #clients = new LRUCache<number, Octokit>({ max: 500 });
  readonly #gitTokens = new LRUCache<string, string, Repo>({
    max: 500,
    ttl: GIT_TOKEN_MS,
    fetchMethod: (_key, _stale, { context }) => this.#mintGitToken(context),
  });
  readonly #identity = new LRUCache<"self", Identity, Repo>({
    max: 1,
    fetchMethod: (_key, _stale, { context }) => this.#readIdentity(context),
  });

  constructor(readonly credentials: AppCredentials) {
    this.app = this.#newClient();
  }

  client({ installation }: Pick<Repo, "installation">): Octokit {
    const known = this.#clients.get(installation);
    if (known) return known;
    const client = this.#newClient(installation);
    this.#clients.set(installation, client);
    return client;
  }

  /** Runs a git operation with the installation's token, which is dropped if the operation fails. */
  async withGitToken<T>(repo: Repo, operation: (token: string) => Promise<T>): Promise<T> {
    const key = String(repo.installation);
    try {
      return await operation(await this.#gitTokens.forceFetch(key, { context: repo }));
    } catch (error) {
      this.#gitTokens.delete(key);
      throw error;
    }
  }

  identity(repo: Repo): Promise<Identity> {
    return this.#identity.forceFetch("self", { context: repo });
  }

  #newClient(installationId?: number): Octokit {
    const { appId, privateKey, apiUrl } = this.credentials;
    const ignore = (): void => {};
    const client = new Octokit({
      baseUrl: apiUrl,
      userAgent: "camus",
      authStrategy: createAppAuth,
      auth: installationId ? { appId, privateKey, installationId } : { appId, privateKey },
      log: { debug: ignore, info: ignore, warn: ignore, error: ignore },
    });
    client.hook.before("request", (options) => {
      options.headers["x-github-api-version"] = "2022-11-28";
      options.request.signal = AbortSignal.timeout(REQUEST_TIMEOUT_MS);
    });
    return client;
  }

  async #mintGitToken({ installation }: Repo): Promise<string> {
    const { data } = await this.app.rest.apps.createInstallationAccessToken({
      installation_id: installation,
      permissions: { contents: "write" },
    });
    return data.token;
  }

  async #readIdentity(repo: Repo): Promise<Identity> {
    const { data: app } = await this.app.rest.apps.getAuthenticated();
    const login = `${app?.slug}[bot]`;
    const { data: user } = await this.client(repo).rest.users.getByUsername({ username: login });
    return { login, email: `${user.id}+${login}@users.noreply.github.com` };
  }
}

/** The path parameters of every repository endpoint. */
export function at({ owner, name }: Pick<Repo, "owner" | "name">): { owner: string; repo: string } {
  return { owner, repo: name };
}
