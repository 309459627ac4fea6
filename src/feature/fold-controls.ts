// Where a control means something else, or more, to a feature than to any other run.
import type { EventOf } from "../../schemas/events.js";
import type { Change, Run } from "../loop/run.js";
import { onFreshBase, withTask } from "./fold.js";

/** `usual` is what the control would change in any run. */
export function featureControl(run: Run, { control, by, forTask }: EventOf<"controlled">, usual: Change): Change {
  if (forTask === undefined) {
    return control.name === "retry" || control.name === "accept" ? { ...usual, ...onFreshBase(run) } : usual;
  }
  const earlier = run.tasks?.find(({ key }) => key === forTask)?.notes ?? [];
  const notes =
    control.name === "steer" ? [...earlier, { kind: control.name, by: by ?? "Camus", text: control.text }] : [];
  return withTask(run, ({ key }) => key === forTask, { notes });
}
