import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import type { Hono } from "hono";

export const WEBHOOK_PATH = "/api/github/webhooks";

export type Handler = (request: IncomingMessage, response: ServerResponse) => Promise<unknown>;

/** What the server offers. It changes while the port stays open, as when set-up ends. */
export interface Site {
  webhooks?: Handler;
  pages?: Hono;
  /** Why `/healthz` fails, if it does. */
  trouble(): string | null;
}

export interface WebServer {
  address: AddressInfo;
  /** Where a browser on this machine finds it. */
  url: string;
  offer(site: Site): void;
  close(): void;
}

export async function listen({ host, port }: { host: string | undefined; port: number }): Promise<WebServer> {
  let site: Site = { trouble: () => "Camus is starting" };
  const pages = getRequestListener((request, env) => site.pages?.fetch(request, env), { overrideGlobalObjects: false });
  const server = createServer((request, response) => {
    const path = request.url?.split("?")[0]?.replace(/\/$/, "");
    if (path === "/healthz") {
      const trouble = site.trouble();
      return void response.writeHead(trouble ? 503 : 200).end(`${trouble ?? "ok"}\n`);
    }
    const handler = path === WEBHOOK_PATH ? site.webhooks : site.pages && pages;
    if (handler) void handler(request, response);
    else response.writeHead(503).end("Camus is not ready\n");
  });
  try {
    await once(server.listen(port, host), "listening");
  } catch (cause) {
    throw new Error(whyNot(cause as NodeJS.ErrnoException, host, port), { cause });
  }
  const address = server.address() as AddressInfo;
  return {
    address,
    url: `http://${reachableName(address)}:${address.port}`,
    offer(next) {
      site = next;
    },
    close: () => server.close().closeAllConnections(),
  };
}

function whyNot({ code }: NodeJS.ErrnoException, host: string | undefined, port: number): string {
  if (code === "EADDRINUSE") return `Port ${port} is taken. Set PORT to another.`;
  if (code === "EACCES") return `This user may not listen on port ${port}. Set PORT to 1024 or above.`;
  return `Cannot listen on ${host ?? "this machine"} (${code}). Set HOST to one of this machine's addresses.`;
}

function reachableName({ address, family }: AddressInfo): string {
  if (address === "::" || address === "0.0.0.0") return "localhost";
  return family === "IPv6" ? `[${address}]` : address;
}
