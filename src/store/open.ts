import { existsSync } from "node:fs";
import { DiskFull, hasDiskSpace } from "../sandbox/disk.js";
import { connect } from "./connect.js";
import { PrivateRedis } from "./private-redis.js";
import { Store } from "./store.js";

export interface OpenStore {
  store: Store;
  close(): Promise<void>;
}

/** Opens the shared Redis, or else the private one, which is started again whenever it dies. */
export async function openStore(
  { redisUrl, dataDir }: { redisUrl: string | undefined; dataDir: string },
  onError: (error: Error) => void = () => {},
): Promise<OpenStore> {
  const server = redisUrl ? null : new PrivateRedis(dataDir);
  await server?.ensure();
  let closing = false;
  const redis = await connect(redisUrl ?? server?.socket ?? "", (error) => {
    if (closing) return;
    // Redis ends when it cannot write, and cannot log why.
    onError(server && existsSync(dataDir) && !hasDiskSpace(dataDir) ? new DiskFull() : error);
    server?.ensure().catch(onError);
  });
  const store = new Store(redis);
  return {
    store,
    async close() {
      closing = true;
      store.close();
      await server?.release();
    },
  };
}
