import { Redis } from "ioredis";
import { keys } from "./keys.js";

/** Raise this, with a migration from the one before, when stored data changes its meaning. */
export const FORMAT_VERSION = 1;
export const CONNECTION_NAME = `camus-${process.pid}`;
const SILENCE_MS = 10_000;

/** Connects to a `redis://` URL or a socket path, or fails at once. Later outages are ridden out. */
export async function connect(address: string, onError: (error: Error) => void = () => {}): Promise<Redis> {
  const redis = new Redis(address, {
    lazyConnect: true,
    connectionName: CONNECTION_NAME,
    connectTimeout: 5_000,
    maxRetriesPerRequest: null,
    retryStrategy: (attempt) => Math.min(attempt * 100, 1_000),
  });
  let firstError: Error | undefined;
  redis.on("error", (error: Error) => {
    firstError ??= error;
    onError(error);
  });
  // A Redis that is loading its data may take long, but it says so.
  const giveUp = (): unknown => redis.stream?.bytesRead === 0 && redis.stream.destroy(new Error("it does not answer"));
  const silence = setTimeout(giveUp, SILENCE_MS);
  try {
    await redis.connect();
    // A database that the server lacks is only reported, and the client goes on in database 0.
    if (redis.options.db) await redis.select(redis.options.db);
  } catch (error) {
    redis.disconnect();
    const where = address.replace(/\/\/.*@/, "//").replace(/\?.*/, "");
    const cause = firstError ?? error;
    // With several addresses for one name, the error has a code and no message.
    const why = cause instanceof Error ? cause.message || (cause as NodeJS.ErrnoException).code : cause;
    throw new Error(`Cannot reach Redis at ${where} (${why}). Start it, or correct REDIS_URL.`, { cause });
  } finally {
    clearTimeout(silence);
  }

  await redis.set(keys.format, FORMAT_VERSION, "NX");
  const stored = Number(await redis.get(keys.format));
  if (stored === FORMAT_VERSION) return redis;
  redis.disconnect();
  throw new Error(
    `Redis holds data of format ${stored}, and this Camus reads format ${FORMAT_VERSION}. Upgrade Camus.`,
  );
}
