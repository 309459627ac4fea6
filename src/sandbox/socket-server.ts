import { once } from "node:events";
import { mkdir, mkdtemp, open, readdir, rm } from "node:fs/promises";
import type { Server } from "node:http";
import { join } from "node:path";
import { ownerLives, ownerName } from "./owner.js";

export interface SocketServer {
  socket: string;
  /** A private folder that lasts as long as the socket. */
  dir: string;
  close(): Promise<void>;
}

/** Serves HTTP on a new unix socket in the data folder, for one sandbox to mount. */
export async function serveOnSocket(server: Server, dataDir: string): Promise<SocketServer> {
  const parent = join(dataDir, "sockets");
  await mkdir(parent, { recursive: true });
  const dir = await mkdtemp(`${parent}/${ownerName()}-`);
  // A socket's address holds 108 bytes. Going through the folder's descriptor keeps it short at any depth.
  const folder = await open(dir, "r");
  await once(server.listen(`/proc/self/fd/${folder.fd}/socket`), "listening");
  return {
    socket: join(dir, "socket"),
    dir,
    async close(): Promise<void> {
      server.close().closeAllConnections();
      await folder.close();
      await rm(dir, { recursive: true, force: true });
    },
  };
}

/** Deletes the sockets of dead processes, and the prompts and settings beside them. */
export async function sweepSockets(dataDir: string): Promise<void> {
  const parent = join(dataDir, "sockets");
  const folders = (await readdir(parent).catch(() => [])).map((name) => join(parent, name));
  for (const folder of folders.filter((one) => !ownerLives(one))) await rm(folder, { recursive: true, force: true });
}
