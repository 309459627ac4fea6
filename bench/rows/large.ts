// A repository of 50,000 source files and 20,000 dependency files.
import { controlFigure } from "../control.js";
import type { Figure } from "../figures.js";
import { gateFigures } from "../gate.js";
import { withProject } from "../project.js";
import { INSTANT, THINKING } from "../rig.js";
import { againstSerial, outsideThinking, overFloor, profile, runTask, sideBySide, verifyOverhead } from "../task.js";

export function large(): Promise<Figure[]> {
  return withProject(async (stage, project) => {
    const repo = await stage.github.createRepo({ files: project(50_000, THINKING) });
    const cold = await runTask(stage, repo, THINKING);
    const [tasks, yardsticks] = await sideBySide(stage, repo, THINKING);
    const instant = await sideBySide(stage, repo, INSTANT);
    return [
      { ...overFloor("Warm task", tasks, yardsticks), target: ["at most", 4_000] },
      outsideThinking(tasks, yardsticks),
      { ...againstSerial("Cold task", [cold], yardsticks), target: ["under", 1] },
      overFloor("Zero think time", ...instant),
      againstSerial("Zero think time", ...instant),
      ...profile(tasks, yardsticks),
      verifyOverhead(tasks, yardsticks),
      await controlFigure(stage, cold.issue),
      ...(await gateFigures(stage, repo, 3_000)),
    ];
  });
}
