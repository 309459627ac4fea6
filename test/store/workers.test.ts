import { once } from "node:events";
import { createServer, connect as dial } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { pino } from "pino";
import { expect, it, onTestFinished, vi } from "vitest";
import { work } from "../../jobs/workers.js";
import { connect } from "../../src/store/connect.js";
import { Queues } from "../../src/store/queues.js";
import { Store } from "../../src/store/store.js";
import { temporaryFolders } from "../sandbox/fixture.js";

const folder = temporaryFolders();

it("takes jobs although Redis went away just as the worker first connected", async () => {
  const [socket, relayed] = ["redis", "relay"].map((name) => join(folder(), name));
  const redis = execa("redis-server", ["--port", "0", "--unixsocket", socket, "--save", ""], { reject: false });
  let cuts = 0;
  const relay = createServer((client) => {
    if (cuts-- > 0) return void client.destroy();
    const upstream = dial(socket).on("error", () => client.destroy());
    client
      .on("error", () => upstream.destroy())
      .pipe(upstream)
      .pipe(client);
  });
  await once(relay.listen(relayed), "listening");
  onTestFinished(async () => {
    relay.close();
    redis.kill();
    await redis;
  });
  const store = new Store(await vi.waitFor(() => connect(relayed), 10_000));
  const queues = new Queues(store.redis, store.catalog);
  await Promise.all(queues.all.map((queue) => queue.waitUntilReady()));

  cuts = 1;
  const taken: string[] = [];
  const stop = work({ store, log: pino({ level: "silent" }) }, queues.run, 1, async ({ data }) => taken.push(data.id));
  // A job that is there at the start is found without the worker's own connection.
  await sleep(1_500);
  await queues.run.add("run", { id: "first" });
  await vi.waitFor(() => expect(taken).toEqual(["first"]), 20_000);
  await stop();
  await queues.close();
  store.close();
});
