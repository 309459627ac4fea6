// A relay between one Camus process and Redis. It sees each append, so a fault can strike exactly before or after one.
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

export interface Append {
  repoId: number;
  run: string;
  /** The events' types, and the name of the step if it ended well. */
  marks: string[];
}

/** `before` strikes in place of the append. `after` strikes once Redis has applied it, in place of the answer. */
export type Ambush = { when: "before" | "after"; strike(): void };

export async function startTap(redisPort: number, see: (append: Append) => Ambush | undefined) {
  const sockets = new Set<Socket>();
  const server = createServer({ noDelay: true }, (client) => {
    const redis = connect({ port: redisPort, host: "127.0.0.1", noDelay: true });
    for (const [socket, other] of [
      [client, redis],
      [redis, client],
    ] as const) {
      sockets.add(socket);
      socket.on("error", () => {}).on("close", () => sockets.delete(socket) && other.destroySoon());
    }
    let waiting: Ambush | undefined;
    client.on("data", (chunk) => {
      for (const append of appendsIn(chunk.toString("latin1"))) {
        const ambush = see(append);
        if (ambush?.when === "before") ambush.strike();
        else if (ambush) waiting = ambush;
      }
      // A strike that kills takes the bytes in flight with it.
      if (!client.destroyed) redis.write(chunk);
    });
    redis.on("data", (chunk) => {
      waiting?.strike();
      waiting = undefined;
      if (!client.destroyed) client.write(chunk);
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const cut = () => {
    for (const socket of sockets) socket.destroy();
  };
  return {
    url: `redis://127.0.0.1:${(server.address() as AddressInfo).port}`,
    cut,
    close() {
      server.close();
      cut();
    },
  };
}

/** An append carries the run's summary, and then its events. */
function appendsIn(text: string): Append[] {
  return text
    .split(/camus:run:(?=[\w-]+:journal)/)
    .slice(1)
    .flatMap((command) => {
      const repoId = /"repoId":(\d+)/.exec(command)?.[1];
      const events = command.matchAll(/"event":\{"type":"(\w+)"(?:,"step":"(\w+)","ms":\d+,"outage":null)?/g);
      const marks = [...events].map(([, type, step]) => step ?? type!);
      return repoId ? [{ repoId: Number(repoId), run: command.split(":", 1)[0]!, marks }] : [];
    });
}
