// What the reviewer and the critic are told. What stays the same from round to round comes first, for the cache.
import type { Finding } from "../../schemas/finding.js";
import type { Review } from "../../schemas/review.js";
import { scopeOf } from "../loop/modes.js";
import type { Run } from "../loop/run.js";
import { isBlocking } from "../loop/standing.js";
import { fileList, finding, guidance, request, task, thread } from "./sections.js";
import { group, paragraphs, tag, verbatim } from "./tags.js";

/** Enough for every finding of a long thread, and a bound on the prompt. */
const MAX_SETTLED_FINDINGS = 100;

const SCOPES = {
  full: "Scope: follow the change into its callers, its tests and whatever else it can affect.",
  light: "Scope: stay close to the diff, and read around it only to confirm a finding. The bar is the same.",
};

export interface Reading {
  diff: string;
  /** The open findings that this reviewer must rule on. */
  rulesOn: Finding[];
  part: { number: number; of: number };
  leftOut: Review["leftOut"];
  /** The last commit that was reviewed, and the files that differ from it. */
  since: { commit: string; files: string[]; diff: string } | null;
}

export function reviewPrompt(run: Run, reading: Reading, resumed: boolean): string {
  const { part, since } = reading;
  const notes = guidance(run, run.guidance);
  if (resumed && since) {
    const news = "The change has moved on since your last review, by the diff below. Review the whole of it again.";
    return paragraphs(news, notes, ledger(run, reading), verbatim("diff", since.diff));
  }
  const threads = run.assignment.kind === "feedback" ? run.assignment.threads : [];
  return paragraphs(
    `Review this change. ${SCOPES[scopeOf(run)]}`,
    request(run),
    ...threads.map((one) => thread(one, null)),
    ...(run.kind === "plan_file" ? (run.tasks ?? []).map((state) => task(state.task)) : []),
    notes,
    ledger(run, reading),
    since && fileList(since.files, `changed since the last review: git diff ${since.commit} HEAD`),
    fileList(
      reading.leftOut.map(({ path, why }) => `${path} (${why})`),
      "changed, but the diff does not show their content",
    ),
    part.of > 1 &&
      `This is part ${part.number} of ${part.of} of the diff. Others review the rest, so do not report it as missing.`,
    `The diff is from ${run.base?.sha} to HEAD.`,
    verbatim("diff", reading.diff),
  );
}

export function critiquePrompt(run: Run): string {
  const tasks = (run.blueprint?.tasks ?? []).map((one) =>
    task({ ...one, spec: `${one.spec}\n\nDepends on: ${one.dependsOn.join(", ") || "none"}` }),
  );
  const design = tag("plan", run.blueprint?.plan.design ?? "", { about: "design" });
  return paragraphs("Criticise this plan.", request(run), guidance(run, run.guidance), design, ...tasks);
}

function ledger(run: Run, { rulesOn }: Reading): string {
  const context = run.ledger
    .filter((entry) => entry.source === "reviewer" && !isBlocking(run, entry))
    .slice(-MAX_SETTLED_FINDINGS)
    .map((entry) => finding(entry, entry.status === "open" ? "noted" : entry.status));
  return group("ledger", [...context, ...rulesOn.map((entry) => finding(entry, "open"))]);
}
