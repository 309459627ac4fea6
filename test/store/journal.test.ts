import { expect, it, vi } from "vitest";
import { Journal } from "../../src/store/journal.js";
import { keys } from "../../src/store/keys.js";
import { useRig } from "../publish/rig.js";

const scene = useRig();

it("keeps both of two appends that begin with the same event in the same millisecond", async () => {
  const { deps, start } = await scene();
  const { journal } = deps.store;
  const { id } = await start({});
  vi.setSystemTime(Date.now());
  await Promise.all([
    journal.update(id, () => [{ type: "claimed" }]),
    journal.update(id, () => [{ type: "claimed" }, { type: "released" }]),
  ]);

  const types = (await journal.entries(id)).map(({ event }) => event.type);
  expect(types).toEqual(["started", "claimed", "claimed", "released"]);
  expect(await journal.load(id)).toEqual(await new Journal(deps.store.redis).load(id));
});

it("does not take a journal that has lost its tail for a deleted one", async () => {
  const { deps, start } = await scene();
  const { id, add, load } = await start({});
  await add({ type: "claimed" }, { type: "released" });
  await deps.store.redis.ltrim(keys.journal(id), 0, 0);

  expect(await load()).toMatchObject({ version: 1 });
});
