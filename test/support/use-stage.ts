import { afterAll, beforeAll, expect } from "vitest";
import { type Stage, startStage } from "./stage.js";

/** One stage for a whole test file. Its tests may run side by side, each in a repository of its own. */
export function useStage(options: Parameters<typeof startStage>[0] = {}): Stage {
  let stage: Stage;
  beforeAll(async () => {
    stage = await startStage(options);
  });
  afterAll(async () => {
    await stage.close();
    expect(stage.github.violations).toEqual([]);
  });
  return new Proxy({} as Stage, { get: (_, name) => stage[name as keyof Stage] });
}
