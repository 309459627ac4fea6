// A Redis of Camus's own in the data folder, for when no REDIS_URL is given.
import { connect } from "node:net";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";
import { CONNECTION_NAME } from "./connect.js";
import { makeDataDir } from "./secrets.js";

/** The kernel's limit for a socket's path. */
const MAX_SOCKET_PATH = 107;
/** What `flock` is told to exit with when the server is already running, or loading. */
const LOCKED = 75;
const START_MS = 120_000;

export class PrivateRedis {
  readonly socket: string;
  readonly #dir: string;
  #starting: Promise<void> | null = null;

  constructor(dataDir: string) {
    this.#dir = resolve(dataDir, "redis");
    this.socket = join(this.#dir, "socket");
    if (Buffer.byteLength(this.socket) > MAX_SOCKET_PATH) {
      throw new Error(
        `The path ${this.socket} is too long for a socket. Choose a shorter CAMUS_DATA_DIR, or set REDIS_URL.`,
      );
    }
  }

  /** Starts the server, unless one that a crash left, or another process started, is there. */
  ensure(): Promise<void> {
    this.#starting ??= this.#start().finally(() => {
      this.#starting = null;
    });
    return this.#starting;
  }

  /** Stops the server if no other process uses it. Call it after closing this one's connections. */
  async release(): Promise<void> {
    const admin = new Redis(this.socket, { retryStrategy: null, lazyConnect: true }).on("error", () => {});
    try {
      await admin.connect();
      const others = String(await admin.client("LIST")).match(/ name=camus-\d+ /g) ?? [];
      if (others.every((name) => name === ` name=${CONNECTION_NAME} `)) await admin.shutdown();
    } catch {
      // It closes the connection instead of answering, and one that is already gone needs no stopping.
    } finally {
      admin.disconnect();
    }
  }

  async #start(): Promise<void> {
    if (await this.#listens()) return;
    // Loading it would be a quarter of the time of `camus status`.
    const { execa } = await import("execa");
    makeDataDir(this.#dir);
    const settings = {
      port: "0",
      unixsocket: this.socket,
      unixsocketperm: "700",
      dir: this.#dir,
      logfile: "redis.log",
      save: "",
      appendonly: "yes",
      appendfsync: "always",
      "maxmemory-policy": "noeviction",
    };
    const flags = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, value]);
    const lock = ["--nonblock", "--no-fork", `--conflict-exit-code=${LOCKED}`, join(this.#dir, "lock")];
    const deadline = Date.now() + START_MS;
    let exitCode: number | undefined = LOCKED;
    while (!(await this.#listens())) {
      if (exitCode === LOCKED) {
        exitCode = undefined;
        // Detached, so that Ctrl-C does not end it before the runs have been handed over.
        const options = {
          detached: true,
          stdio: "ignore",
          reject: false,
          extendEnv: false,
          env: { PATH: process.env.PATH },
        } as const;
        const server = execa("flock", [...lock, "redis-server", ...flags], options);
        server.unref();
        void server.then((ended) => {
          exitCode = ended.exitCode ?? 1;
        });
      }
      if (exitCode !== undefined || Date.now() > deadline) {
        throw new Error(
          `redis-server did not start. Install it or set REDIS_URL; if it is installed, see ${this.#dir}/redis.log.`,
        );
      }
      await sleep(10);
    }
  }

  #listens(): Promise<boolean> {
    return new Promise((answer) => {
      const probe = connect(this.socket, () => {
        probe.destroy();
        answer(true);
      }).on("error", () => answer(false));
    });
  }
}
