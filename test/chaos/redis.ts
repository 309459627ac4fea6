// A durable Redis on a loopback port, which a test may kill and start again.
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";

export async function startRedis() {
  const dir = mkdtempSync(join(tmpdir(), "redis-"));
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");

  const settings = { port, bind: "127.0.0.1", dir, save: "", appendonly: "yes", appendfsync: "always" };
  const flags = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]);
  const launch = () => execa("redis-server", flags, { reject: false, buffer: false });
  let server: ReturnType<typeof launch>;
  function start() {
    server = launch();
    return new Promise<void>((resolve, reject) => {
      server.stdout.on("data", (text) => String(text).includes("Ready to accept") && resolve());
      void server.then(() => reject(new Error("redis-server ended")));
    });
  }
  async function kill() {
    server.kill("SIGKILL");
    await server;
  }
  await start();
  return {
    port,
    url: `redis://127.0.0.1:${port}`,
    start,
    kill,
    async close() {
      await kill();
      rmSync(dir, { recursive: true });
    },
  };
}
