import { once } from "node:events";
import { mkdir, mkdtemp, open, rm, writeFile } from "node:fs/promises";
import type { Server } from "node:http";
import { basename, join } from "node:path";
import { children } from "./folders.js";
import { ownerLives, ownerName } from "./owner.js";
import type { Mount } from "./spec.js";

export interface SocketServer {
  socket: string;
  /** Keeps files for as long as the socket, and returns the mounts that show each at its path in a sandbox. */
  place(files: Record<string, string | Buffer>): Promise<Mount[]>;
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
    place(files): Promise<Mount[]> {
      const placed = Object.entries(files).map(async ([to, content]): Promise<Mount> => {
        const from = join(dir, basename(to));
        await writeFile(from, content);
        return { kind: "read", from, to };
      });
      return Promise.all(placed);
    },
    async close(): Promise<void> {
      server.close().closeAllConnections();
      await folder.close();
      await rm(dir, { recursive: true, force: true });
    },
  };
}

/** Deletes the sockets of dead processes, and the prompts and settings beside them. */
export async function sweepSockets(dataDir: string): Promise<void> {
  const orphans = children(join(dataDir, "sockets")).filter((folder) => !ownerLives(folder));
  for (const folder of orphans) await rm(folder, { recursive: true, force: true });
}
