// A run from an issue's link.
import type { Trigger } from "../../../schemas/command.js";
import { normalizeLines } from "../../commands/markdown.js";
import { readOptions } from "../../commands/options.js";
import { readIssue } from "../../github/issues.js";
import { findRepo } from "../../github/repository.js";
import { Desk, type IntakeParts, Overtaken, Refusal } from "../../intake/desk.js";
import { triggerOnIssue } from "../../intake/issue-trigger.js";
import { runIdFor } from "../../intake/thread.js";
import type { Run } from "../../loop/run.js";
import { inline } from "../../report/safe-text.js";
import { ACTOR, type Form, MAX_TEXT, sourceOf, whyRefused } from "./forms.js";

const OPTIONS = ["model", "reviewer-model", "effort", "rounds"];
const VERBS = ["camus", "plan", "feat"] as const;
const PLACE = String.raw`(?<owner>[\w-]+)/(?<name>(?!\.+[/#])[\w.-]+)`;
const LINK = new RegExp(
  String.raw`^(?:https?://)?(?:www\.)?(?<host>[^/\s]+)/${PLACE}/(?:issues|pull)/(?<number>\d{1,9})(?:[/?#]|$)`,
  "i",
);
const SHORTHAND = new RegExp(String.raw`^${PLACE}#(?<number>\d{1,9})$`);

/** Returns the run, or why there is none, in plain text. */
export function submitStart(parts: IntakeParts, form: Form): Promise<Run | string> {
  return start(parts, form).catch((error: unknown) =>
    error instanceof Overtaken ? "Another run began on this issue just now." : whyRefused(error),
  );
}

async function start(parts: IntakeParts, form: Form): Promise<Run> {
  const trigger = triggerOf(form);
  const link = form.link ?? "";
  const { host, owner, name, number } = (LINK.exec(link) ?? SHORTHAND.exec(link))?.groups ?? {};
  if (!owner || !name) throw refusal("That is not a link to an issue. Paste its address, or write owner/name#12.");

  // The link is only read. Every request goes to the App's own GitHub.
  const repo = (await findRepo(parts.github, { owner, name }))?.repo;
  if (!repo) throw refusal(`Camus is not installed on ${owner}/${name}, or there is no such repository.`);
  const home = new URL(repo.htmlUrl).host;
  if (host && host.toLowerCase() !== home) throw refusal(`That link leads to ${host}, and Camus works on ${home}.`);

  const desk = new Desk(parts, repo, sourceOf(form));
  const started = await parts.store.journal.load(runIdFor(desk));
  if (started) return started;
  const issue = await readIssue(desk.client, repo, Number(number));
  if (!issue) throw refusal(`${owner}/${name} has no issue ${number}.`);
  if (issue.isPull) throw refusal("That is a pull request. Comment /camus-loop on it to have it reviewed and fixed.");
  return triggerOnIssue(desk, issue, { trigger, by: ACTOR, comment: null });
}

function triggerOf(form: Form): Trigger {
  const typed = OPTIONS.flatMap((name) => (form[name] ? [{ name, value: form[name] }] : []));
  const options = readOptions(typed, OPTIONS, "/camus");
  if (typeof options === "string") throw new Refusal(options);
  const verb = VERBS.find((known) => known === (form.verb ?? "camus"));
  if (!verb) throw refusal("Choose a task, a plan or a feature.");
  const text = normalizeLines(form.text ?? "");
  if (text.length > MAX_TEXT) throw refusal("The instructions are longer than a comment can be.");
  return { verb, text, options, planFile: null };
}

function refusal(why: string): Refusal {
  return new Refusal(inline(why));
}
