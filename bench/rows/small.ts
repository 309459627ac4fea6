// A repository of 100 source files and 20,000 dependency files.
import { promptFigures, requestFigures } from "../cost.js";
import type { Figure } from "../figures.js";
import { gateFigures } from "../gate.js";
import { withProject } from "../project.js";
import { taskFigures } from "../task.js";

export function small(): Promise<Figure[]> {
  return withProject(async (stage, project) => {
    const { repo, cold, tasks, figures } = await taskFigures(stage, project, 100, 1_500);
    return [
      ...figures,
      ...(await gateFigures(stage, repo, 1_000)),
      ...requestFigures(tasks),
      ...promptFigures(tasks[0]!, cold),
    ];
  });
}
