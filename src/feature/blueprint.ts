import type { TaskPlanReply } from "../../schemas/replies.js";
import type { Task } from "../../schemas/task.js";
import { mustAsk } from "../loop/modes.js";
import { type Run, unusedGuidance } from "../loop/run.js";

const MAX_DRAFTS = 2;

/** A plan is drafted, criticised, revised once if need be, and criticised again. What remains is a caveat. */
export function blueprintNeeds(run: Run): "draft_plan" | "answer" | "criticise" | "nothing" {
  const { blueprint } = run;
  if (!blueprint || unusedGuidance(run).length > 0) return "draft_plan";
  if (mustAsk(run, blueprint.plan.clarity)) return "answer";
  if (!blueprint.critique) return "criticise";
  return blueprint.critique.verdict === "needs_revision" && blueprint.drafts < MAX_DRAFTS ? "draft_plan" : "nothing";
}

/** The planner's tasks, numbered as people will count them. A dependency that it made up keeps its name. */
export function tasksOf({ tasks }: TaskPlanReply): Task[] {
  const numbers = new Map(tasks.map(({ id }, index) => [id, String(index + 1)]));
  return tasks.map(({ title, spec, files, acceptance, depends_on }, index) => ({
    id: String(index + 1),
    title,
    spec: [
      spec,
      files.length > 0 ? `Files: ${files.map((file) => `\`${file}\``).join(", ")}` : "",
      acceptance.length > 0 ? `Acceptance:\n${acceptance.map((line) => `- ${line}`).join("\n")}` : "",
    ]
      .filter(Boolean)
      .join("\n\n"),
    dependsOn: [...new Set(depends_on.map((id) => numbers.get(id) ?? `"${id}"`))],
    issue: null,
  }));
}
