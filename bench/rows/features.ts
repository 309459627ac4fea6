// Six tasks of one feature, on six slots.
import { runFeature } from "../feature.js";
import { type Figure, ms, times } from "../figures.js";
import { THINKING, withStage } from "../rig.js";

export function features(): Promise<Figure[]> {
  return withStage({ env: { CAMUS_CONCURRENCY: "6" } }, async (stage) => {
    const together = await runFeature(stage, THINKING, { tasks: 6, independent: true });
    const inTurn = await runFeature(stage, THINKING, { tasks: 6 });
    return [
      {
        measure: "Six independent tasks: speed against one at a time",
        ...times(inTurn / together),
        beside: { "side by side": ms(together), "one at a time": ms(inTurn) },
        samples: 1,
        target: ["at least", 3],
      },
    ];
  });
}
