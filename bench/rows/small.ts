// A repository of 100 source files and 20,000 dependency files.

import { controlFigure } from "../control.js";
import { promptFigures, requestFigures } from "../cost.js";
import { type Figure, sample } from "../figures.js";
import { gateFigures } from "../gate.js";
import { withProject } from "../project.js";
import { INSTANT, THINKING } from "../rig.js";
import { againstSerial, outsideThinking, overFloor, profile, runTask, verifyOverhead } from "../task.js";
import { serialScript } from "../yardsticks.js";

const SAMPLES = 3;

export function small(): Promise<Figure[]> {
  return withProject(async (stage, project) => {
    const repo = await stage.github.createRepo({ files: project(100, THINKING) });
    const cold = await runTask(stage, repo, THINKING);
    const sideBySide = async (think: typeof THINKING) => {
      const pairs = await sample(SAMPLES, async () => {
        const task = await runTask(stage, repo, think);
        return { task, yardstick: await serialScript(stage, repo, task, think) };
      });
      return [pairs.map(({ task }) => task), pairs.map(({ yardstick }) => yardstick)] as const;
    };
    const [tasks, yardsticks] = await sideBySide(THINKING);
    const instant = await sideBySide(INSTANT);
    return [
      { ...overFloor("Warm task", tasks, yardsticks), target: ["at most", 1_500] },
      outsideThinking(tasks, yardsticks),
      { ...againstSerial("Cold task", [cold], yardsticks), target: ["under", 1] },
      overFloor("Zero think time", ...instant),
      againstSerial("Zero think time", ...instant),
      ...profile(tasks, yardsticks),
      verifyOverhead(tasks, yardsticks),
      await controlFigure(stage, cold.issue),
      ...(await gateFigures(stage, repo, 1_000)),
      ...requestFigures(tasks),
      ...promptFigures(tasks[0]!, cold),
    ];
  });
}
