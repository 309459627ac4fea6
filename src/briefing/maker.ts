// What the maker is told in each turn, after that turn's own prompt file.
import { type CheckResult, hasPassed } from "../../schemas/verify.js";
import { readyTasks } from "../feature/agenda.js";
import { currentRound, type Run, unusedGuidance } from "../loop/run.js";
import { blockers, failsAsOnBase, verifyState } from "../loop/standing.js";
import { finding, guidance, request, task, thread } from "./sections.js";
import { group, paragraphs, tag } from "./tags.js";

/** A session that goes on has heard everything but the newest notes. A fresh one is told the story so far. */
export function background(run: Run, resumed: boolean): string {
  if (resumed) return guidance(run, unusedGuidance(run));
  const closed = run.ledger.filter(({ status }) => status !== "open").map((entry) => finding(entry, entry.status));
  const changed = run.base && run.tip?.sha !== run.base.sha;
  return paragraphs(
    request(run),
    tag("plan", run.plan?.plan ?? ""),
    changed ? `The change so far is \`git diff ${run.base?.sha} ${run.tip?.sha}\`.` : null,
    tag("answer", run.summary, { about: "your summary of the work so far" }),
    group("ledger", closed),
    guidance(run, run.guidance),
  );
}

export function surroundings(run: Run): string {
  const checks = run.clearance?.checks ?? [];
  return paragraphs(
    tag("check", checks.join("\n"), { about: "what Camus will run" }),
    run.kind === "plan_loop" && `Edit only ${JSON.stringify(run.planPath)}. Changes to any other file are dropped.`,
  );
}

/** The one task of a plan file that comes next, or the feedback to deal with. */
export function assignment(run: Run): string {
  const [next] = readyTasks(run.tasks ?? []);
  if (next) return paragraphs("Do this task of the plan, and only this one:", task(next.task));
  if (run.assignment.kind !== "feedback") return "";
  const { threads, jobs } = run.assignment;
  return paragraphs(
    ...threads.map((one) => thread(one, one.id)),
    ...jobs.map(({ name, log }) => tag("job", log, { name })),
  );
}

export function obstacles(run: Run): string {
  const round = currentRound(run);
  const findings = blockers(run).map((entry) => finding(entry, "open"));
  if (!round?.verify || verifyState(run, round) !== "red") return paragraphs(...findings);
  return paragraphs(
    ...findings,
    ...round.verify.checks.filter((check) => !hasPassed(check)).map(failure),
    round.verify.kind === "inconclusive" &&
      tag("check", round.verify.cause, { about: "the checks pass on the base, and cannot finish with this change" }),
    failsAsOnBase(run, round) && "These checks fail on the base commit too. They must pass all the same.",
  );
}

function failure({ command, outcome, exitCode, log }: CheckResult): string {
  return tag("check", log || "(no output)", { command, outcome, exit: exitCode });
}
