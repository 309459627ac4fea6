// What a run was asked to do, frozen when it was triggered.
import { z } from "zod";
import { Options } from "./command.js";
import { Config } from "./config.js";
import { Finding } from "./finding.js";
import { Task } from "./task.js";

/** `feature_task` runs belong to a feature, and are only shown inside it. */
export const RunKind = z.enum(["task", "plan_file", "pr_loop", "plan_loop", "gate", "plan", "feature", "feature_task"]);
export type RunKind = z.infer<typeof RunKind>;

export const Repo = z.object({
  id: z.int(),
  owner: z.string(),
  name: z.string(),
  installation: z.int(),
  defaultBranch: z.string(),
  cloneUrl: z.string(),
  htmlUrl: z.string(),
});
export type Repo = z.infer<typeof Repo>;

export const Remark = z.object({ author: z.string(), text: z.string() });
export type Remark = z.infer<typeof Remark>;

export const ReviewThread = z.object({
  /** The database id of its first comment, which replies must name. */
  commentId: z.string(),
  path: z.string(),
  start: z.int().nullable(),
  end: z.int().nullable(),
  remarks: z.array(Remark),
});
export type ReviewThread = z.infer<typeof ReviewThread>;

/** What people asked for, cleared of hidden content. Nothing that an agent wrote is in it. */
export const Brief = z.object({
  title: z.string(),
  body: z.string(),
  command: z.string(),
  comments: z.array(Remark),
  /** The review thread in which the command was written. */
  spot: ReviewThread.nullable(),
  /** Names of images stored with the run. */
  images: z.array(z.string()),
});
export type Brief = z.infer<typeof Brief>;

/** A maintainer's words, on their way between a feature and one of its tasks. */
export const Note = z.object({
  kind: z.enum(["answer", "refine", "steer"]),
  by: z.string(),
  text: z.string(),
  /** Where they were said, if in another run: the task, or null for the feature, and the question that was asked. */
  from: z.object({ task: z.string().nullable(), question: z.string().nullable() }).optional(),
});
export type Note = z.infer<typeof Note>;

/** What the maker does before the first round. */
export const Assignment = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("none") }),
  z.object({ kind: z.literal("brief") }),
  z.object({
    kind: z.literal("feedback"),
    threads: z.array(ReviewThread.extend({ id: z.string() })),
    jobs: z.array(z.object({ name: z.string(), log: z.string() })),
  }),
  z.object({
    kind: z.literal("tasks"),
    /** Null when the feature has to be planned first. */
    tasks: z.array(Task).nullable(),
    /** Keys of the tasks that an earlier run finished on the same pull request. */
    finished: z.array(z.string()),
    /** That run ended before the whole had passed its loop. */
    owesLoop: z.boolean().optional(),
  }),
  z.object({
    kind: z.literal("task"),
    feature: z.string(),
    task: Task,
    siblings: z.array(z.string()),
    notes: z.array(Note).optional(),
    /** The feature's base, which no agent wrote: checks are detected there. */
    checksFrom: z.string(),
  }),
]);
export type Assignment = z.infer<typeof Assignment>;

const Fork = z.object({ owner: z.string(), name: z.string(), cloneUrl: z.string() });

export const Override = z.object({ commit: z.string(), by: z.string(), reason: z.string() });
export type Override = z.infer<typeof Override>;

/** Camus's published commits after `from`, up to `to`. */
export const Stretch = z.object({ from: z.string(), to: z.string() });
export type Stretch = z.infer<typeof Stretch>;

export const Request = z.object({
  id: z.string(),
  kind: RunKind,
  repo: Repo,
  /** The issue or PR where it began. */
  number: z.int(),
  /** An issue and its Camus PR share the number here. */
  thread: z.int(),
  /** The login of whoever commanded it; null for the automatic gate. */
  by: z.string().nullable(),
  brief: Brief,
  assignment: Assignment,
  options: Options,
  config: Config,
  /** The thread's findings so far. */
  ledger: z.array(Finding),
  /** The pull request's last reviewed commit, before this run. */
  lastReviewed: z.string().nullable().default(null),
  /** Whether an earlier run's `Camus review` of `head`, against this base, still speaks for it. */
  headJudged: z.boolean().optional(),
  /** What agents wrote beneath `origin` that the tamper guard has yet to pass, oldest first. */
  unvetted: z.array(Stretch).optional(),
  baseBranch: z.string(),
  /** The branch to push to. New work takes a numbered name beside it if this one is taken. */
  branch: z.string(),
  /** The commit to start from; null starts from the base branch's tip. */
  head: z.string().nullable(),
  pull: z.int().nullable(),
  /** Whether Camus opened, or will open, the pull request. */
  ownPull: z.boolean(),
  fork: Fork.nullable(),
  /** The only file that a plan loop edits, or the one that a plan file's tasks came from. */
  planPath: z.string().nullable(),
  /** The head is a merge queue's commit, and `number` is the last pull request in it. */
  mergeGroup: z.boolean(),
  override: Override.nullable(),
});
export type Request = z.infer<typeof Request>;
