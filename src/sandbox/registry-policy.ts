import { LRUCache } from "lru-cache";
import type { Dispatcher } from "undici";
import { type Account, authorizationFor } from "./registry-accounts.js";
import { isPrivateHost, type Upstream } from "./registry-upstream.js";

const MAX_NAMED = 20;

export interface Route {
  dispatcher: Dispatcher;
  authorization?: string;
}

/** Where one repository's sandboxes may download from. */
export class Policy {
  readonly refused = new Set<string>();
  private readonly configured: Set<string>;
  private readonly network: URL[];
  /** Registries hand large files to storage hosts. Only the very URL that one named is let through. */
  private readonly redirects = new LRUCache<string, true>({ max: 4096 });

  constructor(
    private readonly upstream: Upstream,
    private readonly accounts: Account[],
    registries: string[],
    network: string[],
  ) {
    this.configured = new Set([...registries, ...accounts.map(({ url }) => url)].map((url) => new URL(url).origin));
    this.network = network.flatMap((entry) => URL.parse(entry.trim().replace(/^(\w+:\/\/)?/, "https://")) ?? []);
  }

  /** Whether any URL at this origin could be allowed. */
  async admits(url: URL): Promise<boolean> {
    const listed = (): boolean => this.inNetwork(url) || this.redirects.has(url.origin);
    return (await this.route(url, listed)) !== null;
  }

  isRegistry(url: URL): boolean {
    return this.configured.has(url.origin);
  }

  routeTo(url: URL): Promise<Route | null> {
    return this.route(url, () => this.inNetwork(url) || this.redirects.has(url.href));
  }

  noteRedirect(to: URL): void {
    this.redirects.set(to.href, true).set(to.origin, true);
  }

  private async route(url: URL, listed: () => boolean): Promise<Route | null> {
    const { upstream } = this;
    if (this.isRegistry(url)) {
      return { dispatcher: upstream.anywhere, authorization: authorizationFor(url, this.accounts) };
    }
    if (listed() && !(await isPrivateHost(url))) return { dispatcher: upstream.publicOnly };
    if (url.origin === (await upstream.cratesOrigin())) return { dispatcher: upstream.anywhere };
    if (this.refused.size < MAX_NAMED) this.refused.add(url.host.slice(0, 260));
    return null;
  }

  private inNetwork(url: URL): boolean {
    return this.network.some(
      ({ hostname, port }) =>
        port === url.port &&
        (hostname.startsWith("*.") ? url.hostname.endsWith(hostname.slice(1)) : hostname === url.hostname),
    );
  }
}
