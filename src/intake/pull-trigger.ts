// A command on a pull request.
import type { Comment } from "../../schemas/notice.js";
import type { Assignment } from "../../schemas/request.js";
import { isPlanPath, namedPlan } from "../feature/plan-paths.js";
import { readFailedJobs } from "../github/failed-jobs.js";
import { changedPaths, type Pull, pushersSince } from "../github/pulls.js";
import { readDiscussions } from "../github/review-threads.js";
import type { Run } from "../loop/run.js";
import { figure } from "../report/markup.js";
import { redact } from "../report/redact.js";
import { logExcerpt } from "../verify/log-excerpt.js";
import { type Asking, type Briefing, continueBrief, MAX_BRIEF_CHARS, readBrief, remarksOf } from "./brief.js";
import { type Desk, Refusal } from "./desk.js";
import { type Order, refuseIfBusy } from "./issue-trigger.js";
import { type Commission, onPull, startRun, type Thread } from "./thread.js";

export async function triggerOnPull(
  desk: Desk,
  pull: Pull,
  thread: Thread,
  { trigger, by, comment }: Order,
): Promise<Run> {
  const { verb, options } = trigger;
  if (verb === "plan" || verb === "feat" || trigger.planFile !== null) {
    throw Refusal.because(
      "Plans and features start from an issue.",
      "Write the command there, or use /camus-loop here.",
    );
  }
  refuseIfBusy(thread);
  const [config] = await Promise.all([desk.configFor(options), bindToHead(desk, pull, comment)]);

  const named = verb === "loop" ? namedPlan(trigger.text) : null;
  const onlyLoops = verb === "loop" || (verb === "camus" && trigger.text === "");
  const planPath = onlyLoops ? await planUnderReview(desk, pull, named?.path ?? null) : null;
  const briefing = await pullBrief(desk, pull, thread, { text: named?.rest ?? trigger.text, comment });

  const commission: Commission = { kind: "pr_loop", number: pull.number, by, config, options, ...onPull(pull, thread) };
  if (verb === "review") return startRun(desk, thread, { ...commission, kind: "gate" }, briefing);
  if (planPath) return startRun(desk, thread, { ...commission, kind: "plan_loop", planPath }, briefing);
  const assignment: Assignment = verb === "fix" ? await feedbackOn(desk, pull) : { kind: onlyLoops ? "none" : "brief" };
  return startRun(desk, thread, { ...commission, assignment }, briefing);
}

/** The description of a pull request that Camus opened is an agent's, and so no part of any brief. */
export async function pullBrief(desk: Desk, pull: Pull, { work }: Thread, asking: Asking): Promise<Briefing> {
  return work && (await desk.isCamus(pull.author))
    ? continueBrief(desk, work, pull, asking)
    : readBrief(desk, pull, asking);
}

/** Refuses unless the command's author could have seen the head, or it comes from those who `mayPush` since. */
export async function bindToHead(
  desk: Desk,
  pull: Pull,
  comment: Comment | null,
  mayPush: "maintainers" | "nobody" = "maintainers",
): Promise<void> {
  if (!pull.open) throw Refusal.because("This pull request is closed.", "Reopen it, then ask again.");
  const follows = mayPush === "maintainers";
  if ((follows && !pull.fork) || !comment || comment.head === pull.head) return;
  const pushers = await pushersSince(desk.client, pull.fork ?? desk.repo, pull, comment.createdAt);
  const trusted = await Promise.all(
    pushers.map((login) => follows && login !== null && desk.canWrite({ login, isBot: false })),
  );
  if (trusted.every(Boolean) && (comment.head === null || pushers.length > 0)) return;
  const who = follows ? "Someone without write access" : "Someone";
  throw Refusal.because(
    `${who} has pushed since your comment. The head is now ${pull.head.slice(0, 7)}.`,
    "Look at the new commits, then give the command again.",
  );
}

async function planUnderReview(desk: Desk, pull: Pull, named: string | null): Promise<string | null> {
  if (named === null && pull.changedFiles !== 1) return null;
  const paths = await changedPaths(desk.client, desk.repo, pull.number);
  if (named === null) return paths.find(isPlanPath) ?? null;
  if (paths.includes(named)) return named;
  throw Refusal.because(
    `This pull request does not add or change ${named}.`,
    "Give the plan's path from the repository's root.",
  );
}

async function feedbackOn(desk: Desk, pull: Pull): Promise<Assignment> {
  const { client, repo } = desk;
  const [discussions, failed] = await Promise.all([
    readDiscussions(client, repo, pull.number),
    readFailedJobs(client, repo, pull.head),
  ]);
  const threads = [];
  for (const { resolved, said, ...place } of discussions) {
    const remarks = resolved ? [] : await remarksOf(desk, said);
    if (remarks.length > 0) threads.push({ ...place, remarks, id: `T${threads.length + 1}` });
  }
  if (threads.length + failed.length === 0) {
    throw Refusal.because(
      "No maintainer's review thread is unresolved, and no CI job has failed on this commit.",
      "Use /camus-loop to have Codex's findings fixed, or /camus TEXT for a change.",
    );
  }
  if (JSON.stringify(threads).length > MAX_BRIEF_CHARS) {
    throw Refusal.because(
      `The unresolved review threads come to more than ${figure(MAX_BRIEF_CHARS)} characters.`,
      "Resolve some of them, or ask for one change at a time with /camus TEXT in its thread.",
    );
  }
  return { kind: "feedback", threads, jobs: failed.map(({ name, log }) => ({ name, log: redact(logExcerpt(log)) })) };
}
