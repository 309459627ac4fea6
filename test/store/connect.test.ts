import { afterAll, expect, it } from "vitest";
import { connect } from "../../src/store/connect.js";
import { startRedis } from "../chaos/redis.js";

const redis = await startRedis();
afterAll(() => redis.close());

it("refuses a database that the server lacks, and does not fall back to another's", async () => {
  await expect(connect(`${redis.url}/99`)).rejects.toThrow(/out of range.*REDIS_URL/);
});

it("shows no password from the query of its address", async () => {
  await expect(connect(`${redis.url}/99?password=hunter2`)).rejects.toThrow(/^Cannot reach Redis(?!.*hunter2)/);
});
