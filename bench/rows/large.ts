// A repository of 50,000 source files and 20,000 dependency files.
import type { Figure } from "../figures.js";
import { gateFigures } from "../gate.js";
import { withProject } from "../project.js";
import { taskFigures } from "../task.js";

export function large(): Promise<Figure[]> {
  return withProject(async (stage, project) => {
    const { repo, figures } = await taskFigures(stage, project, 50_000, 4_000);
    return [...figures, ...(await gateFigures(stage, repo, 3_000))];
  });
}
