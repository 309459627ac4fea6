import { createServer } from "node:http";
import { serveOnSocket } from "../agents/socket-server.js";
import type { Mount } from "./spec.js";

/** Give a sandbox all three of `socket` (as its `registrySocket`), `env` and `mounts`. */
export interface RegistrySession {
  socket: string;
  env: Record<string, string>;
  mounts: Mount[];
  /** The hosts that were refused so far. */
  refused(): string[];
  close(): Promise<void>;
}

/** The sandbox's only way to the network. No registry is allowed yet, so it refuses every host. */
export class RegistryProxy {
  private constructor(private readonly dataDir: string) {}

  static async open(options: { dataDir: string; env: NodeJS.ProcessEnv }): Promise<RegistryProxy> {
    return new RegistryProxy(options.dataDir);
  }

  async session(_scope: { repo: string; network: string[] }): Promise<RegistrySession> {
    const refused = new Set<string>();
    const server = createServer((request, response) => {
      refused.add(request.headers.host ?? "");
      response.writeHead(403).end();
    });
    const { socket, close } = await serveOnSocket(server, this.dataDir);
    return { socket, env: {}, mounts: [], refused: () => [...refused], close };
  }
}
