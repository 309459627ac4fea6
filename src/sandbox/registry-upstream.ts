import { lookup } from "node:dns";
import { lookup as resolve } from "node:dns/promises";
import type { LookupFunction } from "node:net";
import ipaddr from "ipaddr.js";
import { type Dispatcher, request } from "undici";
import { z } from "zod";
import { openOutbound } from "./outbound.js";

const CargoIndex = z.object({ dl: z.string() });
const INDEX_WAIT_MS = 10_000;

/** The host's side of the proxy. Its pools are opened by the first download. */
export class Upstream {
  private open?: Dispatcher;
  private guarded?: Dispatcher;
  private crates?: string;

  constructor(
    private readonly env: NodeJS.ProcessEnv,
    private readonly cargoIndex: string | undefined,
  ) {}

  /** For addresses that the operator chose, which may be private. */
  get anywhere(): Dispatcher {
    this.open ??= openOutbound(this.env);
    return this.open;
  }

  get publicOnly(): Dispatcher {
    this.guarded ??= openOutbound(this.env, publicLookup);
    return this.guarded;
  }

  /** Where the runner's Cargo index says that its crates are. */
  async cratesOrigin(): Promise<string | undefined> {
    if (!this.cargoIndex) return undefined;
    const options = { dispatcher: this.anywhere, signal: AbortSignal.timeout(INDEX_WAIT_MS) };
    this.crates ??= await request(new URL("config.json", this.cargoIndex), options)
      .then(async ({ body }) => new URL(CargoIndex.parse(await body.json()).dl).origin)
      .catch(() => undefined);
    return this.crates;
  }
}

export function bareHost(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, "");
}

/** A name that does not resolve here is left to the host's own proxy, or fails on connecting. */
export async function isPrivateHost(url: URL): Promise<boolean> {
  const found = await resolve(bareHost(url), { all: true }).catch(() => []);
  return found.some(({ address }) => isPrivateAddress(address));
}

export function isPrivateAddress(address: string): boolean {
  return ipaddr.process(address).range() !== "unicast";
}

/** Checks again on connecting, since a name may resolve differently the second time. */
const publicLookup: LookupFunction = (hostname, options, done) => {
  lookup(hostname, options, (error, found, family) => {
    if (error) return done(error, found, family);
    const addresses = typeof found === "string" ? [found] : found.map(({ address }) => address);
    done(addresses.some(isPrivateAddress) ? new Error(`${hostname} has a private address`) : null, found, family);
  });
};
