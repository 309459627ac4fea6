// A control from Studio takes the same path as one from a comment.
import type { Control } from "../../../schemas/command.js";
import { normalizeLines } from "../../commands/markdown.js";
import { applyControl, RULINGS } from "../../intake/control.js";
import { Desk, type IntakeParts } from "../../intake/desk.js";
import type { Run } from "../../loop/run.js";
import { figure } from "../../report/markup.js";
import { successorOf } from "./dossier.js";
import { ACTOR, type Form, MAX_TEXT, sourceOf, whyRefused } from "./forms.js";

/** Returns why nothing changed, in plain text; null if the control was applied. */
export async function submitControl(parts: IntakeParts, run: Run, form: Form): Promise<string | null> {
  const control = controlOf(form);
  if (typeof control === "string") return control;
  const source = sourceOf(form);
  if (run.controls.some((earlier) => earlier.source === source)) return null;
  if (RULINGS.has(control.name) && form.seen !== String(run.settledVersion)) {
    return "The run has moved on since that page was loaded. Look at it again.";
  }
  if (control.name === "dismiss" && (await successorOf(parts.store, run))) {
    return "A later run has taken over these findings. Dismiss it there.";
  }
  const instruction = { control, by: ACTOR, via: "studio", task: form.task || null } as const;
  return applyControl(new Desk(parts, run.repo, source), run, instruction).then(
    (outcome) => (outcome.kind === "refused" ? outcome.why : null),
    whyRefused,
  );
}

function controlOf(form: Form): Control | string {
  const { control: name, finding = "" } = form;
  const text = normalizeLines(form.text ?? "");
  if (text.length > MAX_TEXT) return `The text is longer than ${figure(MAX_TEXT)} characters.`;
  switch (name) {
    case "answer":
    case "steer":
      return text === "" ? "Write something first." : { name, text };
    case "dismiss":
      return text === "" ? "Say why the finding is dismissed." : { name, findings: [finding], reason: text };
    case "refine":
      return { name, text, options: {} };
    case "retry":
      return { name, options: {} };
    case "accept":
    case "push":
    case "steer_clear":
    case "pause":
    case "resume":
    case "cancel":
      return { name };
    default:
      return "Studio has no such control.";
  }
}
