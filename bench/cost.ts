// What a task with one fix round uses up: CLI runs, requests to GitHub and prompts.
import type { Call } from "../test/support/models/index.js";
import { count, type Figure } from "./figures.js";
import type { Task } from "./task.js";

/** A shorter line, such as a closing tag, may rightly come again. */
const REPEAT_CHARS = 40;

export function requestFigures(tasks: Task[]): Figure[] {
  const most = (unit: string, limit: number, listOf: (task: Task) => unknown[]): Figure => ({
    measure: `One-fix task: most ${unit}`,
    ...count(Math.max(...tasks.map((task) => listOf(task).length)), unit.split(" ")[1]!),
    samples: tasks.length,
    target: ["at most", limit],
  });
  return [
    most("Claude runs", 3, ({ calls }) => calls.filter(({ vendor }) => vendor === "claude")),
    most("Codex runs", 2, ({ calls }) => calls.filter(({ vendor }) => vendor === "codex")),
    most("GitHub writes", 20, ({ requests }) => requests.filter(({ write }) => write)),
    most("GitHub reads", 20, ({ requests }) => requests.filter(({ write }) => !write)),
  ];
}

/** What two tasks have in common from the start of a conversation is what a vendor's cache can serve. */
export function promptFigures(task: Task, other: Task): Figure[] {
  const sizes = task.calls.map((call, index): Figure => {
    const earlier = call.resumed ? task.calls.findLast(({ vendor }, at) => at < index && vendor === "claude") : null;
    const cacheable = commonStart(call, earlier ?? other.calls[index]!);
    return {
      measure: `Prompt of call ${index + 1}, ${call.role}`,
      ...count(call.prompt.length, "chars"),
      beside: { conversation: count(call.text.length, "chars"), "sent before": count(cacheable, "chars") },
      samples: 1,
    };
  });
  const lines = task.calls
    .flatMap(({ vendor, prompt }) => (vendor === "claude" ? [...new Set(prompt.split("\n"))] : []))
    .filter((line) => line.length >= REPEAT_CHARS);
  const repeated = count(lines.length - new Set(lines).size, "lines");
  return [
    ...sizes,
    { measure: "Sent twice in Claude's conversation", ...repeated, samples: 1, target: ["at most", 0] },
  ];
}

function commonStart({ text }: Call, { text: other }: Call) {
  let length = 0;
  while (length < text.length && text[length] === other[length]) length++;
  return length;
}
