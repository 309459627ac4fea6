// A run's journal. Changing what an event means, or requiring a new field, needs a new format version and a migration.
import { z } from "zod";
import { Control, Options } from "./command.js";
import { Config } from "./config.js";
import { Finding } from "./finding.js";
import { CritiqueReply, FixResponse, ImplementReply, PlanReply, TaskPlanReply } from "./replies.js";
import { Brief, Note, Repo, Request } from "./request.js";
import { Provenance, Review } from "./review.js";
import { Task } from "./task.js";
import { Usage, Vendor } from "./usage.js";
import { Proof, Tampering, Trouble, VerifyResult } from "./verify.js";

export const Status = z.enum([
  "queued",
  "running",
  "needs_answer",
  "needs_decision",
  "paused",
  "done",
  "no_changes",
  "failed",
  "cancelled",
]);
export type Status = z.infer<typeof Status>;

export const Reason = z.enum([
  "deferred",
  "verification_changed",
  "oscillating",
  "stuck",
  "no_progress",
  "base_red",
  "verify_failed",
  "round_cap",
  "verify_inconclusive",
  "no_verifier",
  "infra_error",
  "budget",
  "conflict",
  "push_refused",
]);
export type Reason = z.infer<typeof Reason>;

export const Stop = z.object({
  reason: Reason,
  /** The findings that made the rule fire. */
  findings: z.array(z.string()).default([]),
  /** Set for stops that come from outside the loop's rules. */
  trouble: Trouble.nullable().default(null),
  /** When time alone may cure it. A gate tries again by itself then. */
  retryAt: z.number().nullable().default(null),
});
export type Stop = z.infer<typeof Stop>;

export const StepName = z.enum([
  "prepare",
  "preflight",
  "baseline",
  "plan",
  "implement",
  "review",
  "guard",
  "verify",
  "recheck",
  "fix",
  "push",
  "replay",
  "sync",
  "proof",
  "carry",
  "draft_plan",
  "criticise",
  "launch",
  "merge",
]);
export type StepName = z.infer<typeof StepName>;

/** A step that could not run. It is never a verdict. */
export const Outage = z.object({
  ...Trouble.shape,
  /** How long the other side asked Camus to wait. */
  waitMs: z.number().nullable(),
  /** Everyone is affected, so it uses up none of this run's attempts. */
  excused: z.boolean(),
});
export type Outage = z.infer<typeof Outage>;

export const Point = z.object({ sha: z.string(), tree: z.string() });
export type Point = z.infer<typeof Point>;

export const Commit = z.object({ ...Point.shape, parents: z.array(z.string()), message: z.string() });
export type Commit = z.infer<typeof Commit>;

/** What a call to the maker leaves behind, whatever it was for. */
const makerTurn = {
  session: z.string(),
  provenance: Provenance,
  /** The ids of the steering notes that it was given. */
  notes: z.array(z.int()),
};

const work = {
  ...makerTurn,
  ...ImplementReply.shape,
  responses: z.array(FixResponse),
  /** Null when the maker changed nothing. */
  commit: Commit.nullable(),
};

function event<Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  shape: Shape,
): z.ZodObject<{ type: z.ZodLiteral<Type> } & Shape> {
  return z.object({ type: z.literal(type), ...shape });
}

export const RunEvent = z.discriminatedUnion("type", [
  event("started", { request: Request }),

  // From people, and from GitHub.
  event("controlled", {
    control: Control,
    /** Null when Camus did it: a gate's own retry, or a run superseded by a push. */
    by: z.string().nullable(),
    via: z.enum(["comment", "button", "studio", "terminal", "event"]),
    /** The delivery that carried it, so that a redelivery changes nothing. */
    source: z.string(),
    why: z.string().optional(),
    /** Names of the stored images that its text shows. */
    images: z.array(z.string()).optional(),
    /** Read again for `retry` and `refine`. */
    config: Config.optional(),
    /** A feature's plan as it stood, edits included, when it was accepted. */
    tasks: z.array(Task).optional(),
    /** The key of the feature's task that a note is for, when that task has yet to start. */
    forTask: z.string().optional(),
  }),
  event("head_moved", { head: z.string(), trusted: z.boolean() }),
  event("retargeted", { baseBranch: z.string() }),
  event("repo_moved", { repo: Repo }),
  /** A feature was triggered again, or one of its tasks was retried: what is still to come goes by these. */
  event("reconfigured", { config: Config, options: Options }),
  event("tasks_replaced", { tasks: z.array(Task), brief: Brief, config: Config, options: Options }),
  /** In a task's own journal: an edit of the list gave it another number. */
  event("task_renumbered", { id: z.string() }),

  // From the runner.
  event("claimed", {}),
  event("released", {}),
  event("stepped", { step: StepName, ms: z.number(), outage: Outage.nullable() }),
  event("spent", { step: StepName, vendor: Vendor, usage: Usage, costUsd: z.number().nullable() }),
  event("halted", { stop: Stop }),
  event("settled", { status: Status, stop: Stop.nullable() }),

  // From steps.
  event("prepared", { trunk: z.string(), base: Point, head: Point, branch: z.string() }),
  event("cleared", {
    /** Null when this run does not verify. */
    checks: z.array(z.string()).nullable(),
    signed: z.boolean(),
    /** Why fixes can only be offered, not pushed. */
    blocked: Trouble.nullable(),
  }),
  event("baselined", { commit: z.string(), result: VerifyResult }),
  event("planned", { ...makerTurn, plan: PlanReply }),
  event("interrupted", { draft: z.string() }),
  event("implemented", { ...work, task: z.string().nullable() }),
  event("reviewed", { commit: z.string(), base: z.string(), review: Review, session: z.string().nullable() }),
  event("guarded", { commit: z.string(), tampering: z.array(Tampering.extend({ since: z.string() })) }),
  event("verified", { commit: z.string(), result: VerifyResult, recheck: z.boolean() }),
  event("fixed", work),
  event("pushed", {
    commit: z.string(),
    /** Each commit's id on GitHub, which differs where GitHub signed it. */
    remotes: z.record(z.string(), z.string()),
    pull: z.int().nullable(),
  }),
  event("push_declined", {
    commit: z.string(),
    trouble: Trouble,
    /** The whole patch, if it is text and fits in a comment. */
    patch: z.string().nullable(),
    /** The same, gzipped and in base64, if that fits. */
    packed: z.string().optional(),
  }),
  /** `commits` are Camus's unpublished ones, made again on top of `onto`. */
  event("replayed", { onto: Point, base: Point, baseBranch: z.string().optional(), commits: z.array(Commit) }),
  /** `commit` merges the moved base in; null when the head already held it. */
  event("synced", { base: Point, commit: Commit.nullable() }),
  event("proved", { proof: Proof }),
  event("carried", { pulls: z.array(z.object({ number: z.int(), head: z.string(), passed: z.boolean() })) }),
  event("plan_drafted", { ...makerTurn, plan: TaskPlanReply, tasks: z.array(Task) }),
  event("plan_criticised", { critique: CritiqueReply }),
  event("task_launched", { key: z.string(), run: z.string() }),
  event("task_changed", {
    run: z.string(),
    /** Of the task's own journal: news that arrives late is dropped. */
    version: z.int(),
    status: Status,
    stop: Stop.nullable(),
    head: z.string().nullable(),
    /** Why it changed nothing. */
    account: ImplementReply.optional(),
  }),
  event("task_merged", {
    key: z.string(),
    /** The task's commits, then the merge commit if one was needed. */
    commits: z.array(Commit),
    head: Point,
    ...ImplementReply.shape,
    /** What maintainers accepted or dismissed in the task, which holds for the whole feature. */
    waived: z.array(Finding),
    notes: z.array(Note).optional(),
    maker: Provenance.nullable().optional(),
    spent: z.object({ usage: z.record(Vendor, Usage), costUsd: z.number() }).optional(),
  }),
  /** In a task's own journal: it no longer merges cleanly into the feature branch, now at `onto`. */
  event("task_conflicted", { head: z.string(), onto: z.string() }),
]);
export type RunEvent = z.infer<typeof RunEvent>;
export type EventOf<Type extends RunEvent["type"]> = Extract<RunEvent, { type: Type }>;

export const Entry = z.object({ at: z.number(), event: RunEvent });
export type Entry = z.infer<typeof Entry>;
