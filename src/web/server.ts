import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { Store } from "../store/store.js";
import { type Handler, WEBHOOK_PATH } from "./webhooks.js";

export async function listen(
  { host, port }: { host: string | undefined; port: number },
  store: Store,
  webhooks: Handler,
): Promise<Server> {
  const server = createServer((request, response) => {
    const path = request.url?.split("?")[0];
    if (path === WEBHOOK_PATH) return void webhooks(request, response);
    if (path !== "/healthz") return void response.writeHead(404).end();
    const healthy = store.redis.status === "ready";
    response.writeHead(healthy ? 200 : 503).end(healthy ? "ok\n" : "Redis is unreachable\n");
  });
  try {
    await once(server.listen(port, host), "listening");
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    throw new Error(code === "EADDRINUSE" ? `Port ${port} is taken. Set PORT to another.` : message, { cause });
  }
  return server;
}
