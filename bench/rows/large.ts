// A repository of 50,000 source files and 20,000 dependency files.
import { controlFigure } from "../control.js";
import { type Figure, sample } from "../figures.js";
import { gateFigures } from "../gate.js";
import { withProject } from "../project.js";
import { INSTANT, THINKING } from "../rig.js";
import { againstSerial, outsideThinking, overFloor, profile, runTask, verifyOverhead } from "../task.js";
import { serialScript } from "../yardsticks.js";

const SAMPLES = 3;

export function large(): Promise<Figure[]> {
  return withProject(async (stage, project) => {
    const repo = await stage.github.createRepo({ files: project(50_000, THINKING) });
    const cold = await runTask(stage, repo, THINKING);
    const tasks = await sample(SAMPLES, () => runTask(stage, repo, THINKING));
    const yardsticks = [await serialScript(stage, repo, cold, THINKING)];
    const instant = await sample(SAMPLES, () => runTask(stage, repo, INSTANT));
    const instantYardsticks = [await serialScript(stage, repo, instant[0]!, INSTANT)];
    return [
      { ...overFloor("Warm task", tasks, yardsticks), target: ["at most", 4_000] },
      outsideThinking(tasks, yardsticks),
      { ...againstSerial("Cold task", [cold], yardsticks), target: ["under", 1] },
      overFloor("Zero think time", instant, instantYardsticks),
      againstSerial("Zero think time", instant, instantYardsticks),
      ...profile(tasks, yardsticks),
      verifyOverhead(tasks, yardsticks),
      await controlFigure(stage, cold.issue),
      ...(await gateFigures(stage, repo, 3_000)),
    ];
  });
}
