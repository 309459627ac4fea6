// Buttons for the controls that apply. Those that take words, or cannot be undone, open a dialog first.
import { html } from "hono/html";
import type { Finding } from "../../../../schemas/finding.js";
import { isFinished } from "../../../feature/fold.js";
import { applicableControls, type ControlName, waitsOnPlan } from "../../../loop/controls.js";
import { EXTRA_ROUNDS } from "../../../loop/patience.js";
import type { Run } from "../../../loop/run.js";
import { blockers } from "../../../loop/standing.js";
import { advisedControl } from "../../../report/advice.js";
import { atMost, listed } from "../../../report/markup.js";
import { MAX_TEXT } from "../forms.js";
import { hidden, nonce, options } from "./layout.js";
import { type Html, plain } from "./text.js";

interface Offer {
  name: ControlName;
  label: string;
  look?: "primary" | "danger";
  dialog?: { effect: string; confirm: string; fields?: Html };
}

export function controls(run: Run): Html | null {
  const applicable = applicableControls(run);
  const shown = offers(run).filter(({ name }) => applicable.includes(name));
  if (shown.length === 0) return null;
  return html`<footer class="controls" role="group" aria-label="Controls">${shown.map((offer) => button(run, offer))}</footer>`;
}

export function answerForm(run: Run): Html {
  return form(
    run,
    "answer",
    html`${textField("Your answer", true)}<button class="button primary">Send the answer</button>`,
  );
}

export function dismissButton(run: Run, { id }: Finding): Html {
  const effect = "It stays closed across rounds and pushes, unless it comes back with a graver priority.";
  const fields = html`${hidden({ finding: id })}${textField("Reason", true)}`;
  const dialog = { effect, confirm: "Dismiss it", fields };
  return button(run, { name: "dismiss", label: `Dismiss ${id}`, dialog }, `dismiss-${id}`);
}

function offers(run: Run): Offer[] {
  const isPlan = waitsOnPlan(run);
  const open = listed(
    atMost(
      5,
      blockers(run).map(({ id }) => id),
    ),
  );
  const accept = isPlan
    ? { effect: "Work begins on the plan as it stands on the issue, edits included.", confirm: "Accept the plan" }
    : { effect: `This commit is taken as it is, with ${open} accepted on the record.`, confirm: "Accept this commit" };
  const refine = {
    effect: isPlan ? "Claude revises the plan." : `${EXTRA_ROUNDS} more rounds, with your words as binding guidance.`,
    confirm: "Go on",
    fields: textField(isPlan ? "What should change" : "Guidance (optional)", isPlan),
  };
  const steer = {
    effect: "Claude gets your note once, at its next step.",
    confirm: "Leave the note",
    fields: html`${taskField(run)}${textField("Note", true)}`,
  };
  const push = { effect: "The commit goes to GitHub and its CI, though a P0 stands against it.", confirm: "Push it" };
  const cancel = { effect: "The work stops at once, for good. What was pushed stays.", confirm: "Cancel the run" };
  const advised = isPlan ? "accept" : run.stop && advisedControl(run, run.stop);
  const look = (name: ControlName): Offer["look"] => (name === advised ? "primary" : undefined);
  return [
    { name: "resume", label: "Resume", look: "primary" },
    { name: "refine", label: "Refine", look: look("refine"), dialog: refine },
    { name: "accept", label: "Accept", look: look("accept"), dialog: accept },
    { name: "retry", label: "Retry", look: look("retry") },
    { name: "push", label: "Push", dialog: push },
    { name: "steer", label: "Steer", dialog: steer },
    { name: "steer_clear", label: "Clear notes" },
    { name: "pause", label: "Pause" },
    { name: "cancel", label: "Cancel", look: "danger", dialog: cancel },
  ];
}

function button(run: Run, { name, label, look, dialog }: Offer, id: string = name): Html {
  if (!dialog) return form(run, name, html`<button class="button ${look}">${label}</button>`);
  const content = html`<h2>${label}</h2><p class="quiet">${dialog.effect}</p>${dialog.fields}
    <div class="actions">
      <button class="button" formmethod="dialog" formnovalidate>Back</button>
      <button class="button primary ${look}">${dialog.confirm}</button>
    </div>`;
  return html`<button class="button ${look}" id="open-${id}" data-opens="dialog-${id}" aria-haspopup="dialog">${label}</button>
    <dialog id="dialog-${id}" aria-label="${label}">${form(run, name, content, id)}</dialog>`;
}

function form(run: Run, control: ControlName, content: Html, id: string = control): Html {
  return html`<form class="form" id="form-${id}" method="post" action="/runs/${run.id}">
    ${hidden({ control, seen: run.settledVersion })}${nonce()}${content}
  </form>`;
}

function textField(label: string, isRequired: boolean): Html {
  return html`<label>${label}<textarea name="text" rows="3" maxlength="${MAX_TEXT}" ${isRequired && "required"}></textarea></label>`;
}

function taskField({ tasks }: Run): Html | null {
  const underWay = tasks?.filter((state) => state.run !== null && !isFinished(state)) ?? [];
  if (underWay.length === 0) return null;
  const choices = options(underWay.map(({ task }) => [task.id, `${task.id}. ${plain(task.title)}`]));
  return html`<label>Task<select name="task">${choices}</select></label>`;
}
