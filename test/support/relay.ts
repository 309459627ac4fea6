// A webhook relay on loopback that speaks smee's protocol: what is posted to it goes to its listeners as events.
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

export async function startRelay() {
  const listeners = new Set<ServerResponse>();
  const server = createServer(async (request, response) => {
    if (request.method === "GET") {
      listeners.add(response.on("close", () => listeners.delete(response)));
      response.writeHead(200, { "content-type": "text/event-stream" }).write("event: ready\ndata: {}\n\n");
      return;
    }
    const event = { ...request.headers, body: await json(request), query: {}, timestamp: Date.now() };
    for (const listener of listeners) listener.write(`data: ${JSON.stringify(event)}\n\n`);
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/channel`,
    listeners,
    close: () => server.close().closeAllConnections(),
  };
}
