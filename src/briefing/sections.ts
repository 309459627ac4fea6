// The parts that several prompts share.
import type { Finding } from "../../schemas/finding.js";
import type { ReviewThread } from "../../schemas/request.js";
import type { Task } from "../../schemas/task.js";
import { doubtsOf, type Guidance, type Run } from "../loop/run.js";
import { clip } from "../report/safe-text.js";
import { group, paragraphs, tag } from "./tags.js";

const MAX_LISTED_FILES = 300;
const MAX_SPEC_IN_OUTLINE = 2_000;

/** What people asked for and, beside it, the part of a plan that this run is about. */
export function request(run: Run): string {
  const { title, body, command, comments, spot } = run.brief;
  const brief = group("brief", [
    tag("title", title),
    tag("body", body),
    ...comments.map(({ author, text }) => tag("comment", text, { by: author })),
    spot ? thread(spot, null) : "",
    tag("command", command, { by: run.by }),
  ]);
  const folder = run.options.path ? `The work is confined to the folder ${JSON.stringify(run.options.path)}.` : null;
  return paragraphs(brief, planned(run), folder);
}

export function guidance(run: Run, notes: Guidance[]): string {
  const question = doubtsOf(run)?.question ?? null;
  return notes
    .map(({ kind, by, text, from }) => {
      const answers = from ? from.question : kind === "answer" ? question : null;
      return tag("guidance", text, { by, task: from?.task ?? null, answers });
    })
    .join("\n");
}

/** The stored images that these notes show. */
export function imagesIn({ controls }: Run, notes: Guidance[]): string[] {
  return controls.flatMap(({ control, images = [] }) =>
    "text" in control && notes.some(({ text }) => text === control.text) ? images : [],
  );
}

export function thread({ path, start, end, remarks }: ReviewThread, id: string | null): string {
  const lines = end === null ? null : `${start ?? end}-${end}`;
  const said = remarks.map(({ author, text }) => tag("comment", text, { by: author }));
  return group("thread", said.length > 0 ? said : ["The command was written at these lines."], { id, path, lines });
}

/** `status` may differ from the ledger's: to a model, only what needs its answer is `open`. */
export function finding(entry: Finding, status: string): string {
  const { id, priority, source, path, start, end, title, body, answer, evidence, waiver } = entry;
  const isLive = status === "open";
  return group(
    "finding",
    [
      tag("title", title),
      isLive || status === "resolved" ? tag("body", body) : "",
      answer ? tag("answer", answer.notes, { by: "fixer", status: answer.status }) : "",
      evidence ? tag("ruling", evidence, { by: "reviewer" }) : "",
      waiver ? tag("ruling", waiver.reason || "Accepted as it is.", { by: `maintainer ${waiver.by}` }) : "",
    ],
    { id, status, priority, from: source, at: `${path}:${start}-${end}` },
  );
}

export function task({ id, title, spec }: Task): string {
  return tag("plan", `Task ${id}: ${title}\n\n${spec}`.trim());
}

export function fileList(paths: string[], about: string): string {
  const more = paths.length > MAX_LISTED_FILES ? [`and ${paths.length - MAX_LISTED_FILES} more`] : [];
  return tag("files", [...paths.slice(0, MAX_LISTED_FILES), ...more].join("\n"), { about });
}

function planned({ kind, assignment, tasks, planPath }: Run): string {
  if (assignment.kind !== "task") {
    // A sub-issue's or a plan's text is not in the brief, and the whole is judged by it.
    const outline = (tasks ?? []).map(({ task: { id, title, spec } }) =>
      `${id}. ${title}\n${kind === "feature" ? clip(spec, MAX_SPEC_IN_OUTLINE) : ""}`.trim(),
    );
    return paragraphs(
      kind === "plan_file" &&
        `The tasks come from ${JSON.stringify(planPath)}. Read it for what holds for all of them.`,
      tag("plan", outline.join("\n"), { about: "all tasks" }),
    );
  }
  return paragraphs(
    "The brief describes a whole feature. This change is one task of it, and is complete when that task is:",
    task(assignment.task),
    tag("plan", assignment.siblings.join("\n"), { about: "the other tasks, which are done separately" }),
  );
}
