import { resolve } from "node:path";
import { type Account, parseAccounts } from "./registry-accounts.js";
import { Authority } from "./registry-authority.js";
import { discoverRegistries, type Registries } from "./registry-discovery.js";
import { Policy } from "./registry-policy.js";
import { DownloadServer } from "./registry-server.js";
import { type Settings, sandboxSettings } from "./registry-settings.js";
import { Upstream } from "./registry-upstream.js";
import { serveOnSocket } from "./socket-server.js";
import type { Mount } from "./spec.js";

/** Give a sandbox all three of `socket` (as its `registrySocket`), `env` and `mounts`. */
export interface RegistrySession {
  socket: string;
  env: Record<string, string>;
  mounts: Mount[];
  /** The first hosts that were refused. */
  refused(): string[];
  close(): Promise<void>;
}

interface Prepared {
  registries: Registries;
  authority: Authority;
  upstream: Upstream;
  settings: Settings;
}

/** The sandbox's only way to the network: downloads from package registries. */
export class RegistryProxy {
  private constructor(
    private readonly dataDir: string,
    private readonly accounts: Account[],
    private readonly prepared: Promise<Prepared>,
  ) {}

  /** Throws on a bad CAMUS_REGISTRIES. The slow work goes on in the background, and a session waits for it. */
  static async open({ dataDir, env }: { dataDir: string; env: NodeJS.ProcessEnv }): Promise<RegistryProxy> {
    const accounts = parseAccounts(env.CAMUS_REGISTRIES ?? "");
    const prepared = prepare(env);
    // A failure belongs to the sessions that await it.
    prepared.catch(() => {});
    return new RegistryProxy(resolve(dataDir), accounts, prepared);
  }

  async session({ repo, network }: { repo: string; network: string[] }): Promise<RegistrySession> {
    const { registries, authority, upstream, settings } = await this.prepared;
    const accounts = this.accounts.filter((account) => account.serves(repo));
    const policy = new Policy(upstream, accounts, registries.urls, network);
    const server = new DownloadServer(policy, authority);
    const listening = await serveOnSocket(server.http, this.dataDir);
    const close = (): Promise<void> => {
      server.closeTunnels();
      return listening.close();
    };
    try {
      const folders = (registries.folders ?? []).map((from): Mount => ({ kind: "read", from, to: from }));
      const mounts = [...folders, ...(await listening.place(settings.files))];
      return { socket: listening.socket, env: settings.env, mounts, refused: () => [...policy.refused], close };
    } catch (error) {
      await close();
      throw error;
    }
  }
}

async function prepare(env: NodeJS.ProcessEnv): Promise<Prepared> {
  const [registries, authority] = await Promise.all([discoverRegistries(env), Authority.create()]);
  return {
    registries,
    authority,
    upstream: new Upstream(env, registries.cargoIndex),
    settings: sandboxSettings(registries, authority.certificate),
  };
}
