import { expect, it } from "vitest";
import { Desk, Overtaken } from "../../src/intake/desk.js";
import { readThread, runIdFor } from "../../src/intake/thread.js";
import { useRig } from "../publish/rig.js";

const scene = useRig();

it("lets a process that is late to a notice neither refuse nor supersede the run that was made of it", async () => {
  const { deps, where, start } = await scene();
  const desk = new Desk(deps, where, "comment-1");
  await start({ id: runIdFor(desk), thread: 7 });
  await expect(readThread(desk, 7)).rejects.toThrow(Overtaken);
  expect((await readThread(new Desk(deps, where, "comment-2"), 7)).current?.id).toBe(runIdFor(desk));
});
