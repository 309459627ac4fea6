// A repository of 100 source files and 20,000 dependency files.

import { controlFigure } from "../control.js";
import { promptFigures, requestFigures } from "../cost.js";
import type { Figure } from "../figures.js";
import { gateFigures } from "../gate.js";
import { withProject } from "../project.js";
import { INSTANT, THINKING } from "../rig.js";
import { againstSerial, outsideThinking, overFloor, profile, runTask, sideBySide, verifyOverhead } from "../task.js";

export function small(): Promise<Figure[]> {
  return withProject(async (stage, project) => {
    const repo = await stage.github.createRepo({ files: project(100, THINKING) });
    const cold = await runTask(stage, repo, THINKING);
    const [tasks, yardsticks] = await sideBySide(stage, repo, THINKING);
    const instant = await sideBySide(stage, repo, INSTANT);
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
