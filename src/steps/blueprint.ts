// A plan of tasks: Claude drafts it, and Codex criticises it.
import type { RunEvent } from "../../schemas/events.js";
import { CritiqueReply, TaskPlanReply } from "../../schemas/replies.js";
import { critiquePrompt } from "../briefing/reviewer.js";
import { paragraphs, tag } from "../briefing/tags.js";
import { tasksOf } from "../feature/blueprint.js";
import { checkTasks } from "../feature/task-list.js";
import { mustAsk } from "../loop/modes.js";
import { missingQuestion } from "./make.js";
import { askMakerToRead } from "./maker.js";
import { promptText } from "./materials.js";
import { inReadingRoom } from "./reading-room.js";
import { askCodex } from "./reviewer.js";
import type { StepContext } from "./step.js";

export async function draftPlan(context: StepContext): Promise<RunEvent[]> {
  const { blueprint } = context.run;
  const issues = (blueprint?.critique?.issues ?? []).map(({ task, problem, fix }) =>
    tag("finding", `${problem}\n\nSuggested: ${fix}`, { task }),
  );
  const earlier = blueprint
    ? paragraphs(await promptText("task-plan"), tag("plan", JSON.stringify(blueprint.plan)))
    : "";
  const onlyAsks = ({ tasks, clarity }: TaskPlanReply): boolean => tasks.length === 0 && mustAsk(context.run, clarity);
  const { reply, turn } = await askMakerToRead(context, {
    prompt: blueprint ? "revise-plan" : "task-plan",
    forgotten: earlier,
    details: paragraphs(...issues),
    schema: TaskPlanReply,
    lacks: (plan) => missingQuestion(plan) ?? (onlyAsks(plan) ? null : checkTasks(tasksOf(plan))),
  });
  return [{ type: "plan_drafted", ...turn, plan: reply, tasks: tasksOf(reply) }];
}

export async function criticise(context: StepContext): Promise<RunEvent[]> {
  const ask = { schema: CritiqueReply, prompt: () => critiquePrompt(context.run), session: null, folder: "critic" };
  const { output } = await inReadingRoom(context, "critic", (room) => askCodex(context, room, ask));
  return [{ type: "plan_criticised", critique: output }];
}
