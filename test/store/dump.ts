// Redis's keys as lines of JSON, which unlike its own dumps any version of it can take back.
import { isUtf8 } from "node:buffer";
import type { Redis } from "ioredis";

type Bytes = string | { base64: string };

/** For each type, the command that reads a key, and the one that writes what was read. */
const COMMANDS = {
  string: [["GET"], "SET"],
  list: [["LRANGE", 0, -1], "RPUSH"],
  set: [["SMEMBERS"], "SADD"],
  hash: [["HGETALL"], "HSET"],
  zset: [["ZRANGE", 0, -1, "WITHSCORES"], "ZADD"],
} as const;

/** Queues are left out: the sweep makes a run's jobs again from its journal. */
export async function dump(redis: Redis) {
  const names = (await redis.keys("camus:*")).filter((key) => !key.startsWith("camus:queue:")).sort();
  const lines = names.map(async (key) => {
    const type = await redis.type(key);
    const [[read, ...args], write] = COMMANDS[type];
    const values = [await redis.callBuffer(read, key, ...args)].flat() as Buffer[];
    const words = values.map((bytes): Bytes => (isUtf8(bytes) ? `${bytes}` : { base64: bytes.toString("base64") }));
    return `${JSON.stringify([write, key, ...(type === "zset" ? words.reverse() : words)])}\n`;
  });
  return (await Promise.all(lines)).join("");
}

export async function restore(redis: Redis, text: string) {
  for (const line of text.trim().split("\n")) {
    const [command, ...words]: [string, ...Bytes[]] = JSON.parse(line);
    await redis.call(
      command,
      ...words.map((word) => (typeof word === "string" ? word : Buffer.from(word.base64, "base64"))),
    );
  }
}
