// A run's state: what folding its journal gives.
import type { Commit, EventOf, Outage, Point, Status, StepName, Stop } from "../../schemas/events.js";
import type { Finding } from "../../schemas/finding.js";
import type {
  CritiqueReply,
  Decision,
  FixResponse,
  ImplementReply,
  PlanReply,
  Priority,
  TaskPlanReply,
} from "../../schemas/replies.js";
import type { Note, Request } from "../../schemas/request.js";
import type { Provenance, Review } from "../../schemas/review.js";
import type { Task } from "../../schemas/task.js";
import type { Usage, Vendor } from "../../schemas/usage.js";
import type { Proof, Trouble, VerifyResult } from "../../schemas/verify.js";

/** One review and one verify of the same commit. */
export interface Round {
  /** From 1. */
  number: number;
  commit: Point;
  base: string;
  /** The run's `retargets` when the round began. Once they differ, it speaks of another diff. */
  retargets: number;
  /** The maker that wrote the commit; null for a person's. */
  maker: Provenance | null;
  review: Review | null;
  guarded: boolean;
  verify: VerifyResult | null;
  rechecked: boolean;
  /** The findings, nits included, that stood open after this round, as they read then. */
  open: Finding[];
  /** Findings that had been closed in an earlier round, and came back in this one. */
  returned: { id: string; closedIn: number }[];
  /** The fixer's answers to this round; null until it has run. */
  responses: FixResponse[] | null;
}

/** A maintainer's words to the models. */
export interface Guidance extends Note {
  id: number;
  used: boolean;
}

export interface TaskState {
  task: Task;
  /** Survives renumbering; see `taskKey`. */
  key: string;
  run: string | null;
  /** `done` is reviewed and waits to be merged. `skipped` was finished by an earlier run. */
  status: Status | "pending" | "merged" | "skipped";
  stop: Stop | null;
  head: string | null;
  /** The version of the task's journal that this reflects. */
  version: number;
  /** The maker's account, once finished. */
  account: ImplementReply | null;
  /** Steering that came before it started. */
  notes: Note[];
  /** What its own run had used when it was merged. */
  spent?: Pick<Run, "usage" | "costUsd">;
}

export interface Run extends Request {
  /** How many events were folded. */
  version: number;
  startedAt: number;
  updatedAt: number;
  status: Status;
  stop: Stop | null;
  /** The version at which it last came to rest, which tells one stop from the next. */
  settledVersion: number;
  settledAt: number;
  /** A stop from outside the loop's rules. It takes effect once the steps under way have finished, until lifted. */
  halt: Stop | null;
  pauseAsked: boolean;
  controls: (EventOf<"controlled"> & { at: number })[];
  guidance: Guidance[];

  /** Up to when its time is counted; null while no runner holds it. */
  clockAt: number | null;
  /** Claims since a step last finished. */
  restarts: number;
  outages: Partial<Record<StepName, { attempts: number; retryAt: number } & Trouble>>;
  timeline: { step: StepName; endedAt: number; ms: number; outage: Outage | null }[];
  usage: Record<Vendor, Usage>;
  /** Claude's own estimate. */
  costUsd: number;
  /** What counts against the run's budget: since the start, or the last `retry`. */
  used: { tokens: number; ms: number };

  /** The default branch's tip when the run began. Null, like the four below, until prepared. */
  trunk: string | null;
  /** Where the diff under review starts. */
  base: Point | null;
  /** The head that the run began at, or was last moved to. The tamper guard looks at what came after it. */
  origin: string | null;
  /** The newest commit, which the current round is about. */
  tip: Point | null;
  /** The newest commit that may go to GitHub. A tip beyond it is unreviewed, or held for a P0. */
  clear: string | null;
  /** Commits that Camus made, oldest first, without those folded into a fix. */
  commits: Commit[];
  /** Each published commit's id on GitHub. */
  remotes: Record<string, string>;
  /** The commit that the branch on GitHub is at, by its local id. */
  published: string | null;
  declined: EventOf<"push_declined"> | null;
  movedHead: EventOf<"head_moved"> | null;
  replays: number;
  /** How often the pull request was given another base. */
  retargets: number;
  /** Whether the base was found to be merged in since the last review. */
  inSync: boolean;
  syncs: number;
  /** For a feature's task: the feature branch's commit that it conflicts with. */
  conflictsWith: string | null;

  clearance: EventOf<"cleared"> | null;
  baseline: EventOf<"baselined"> | null;
  plan: PlanReply | null;
  /** Whether the assignment is carried out, so that rounds can begin. */
  built: boolean;
  /** A commit that holds what an interrupted maker had written. */
  draft: string | null;
  makerSession: string | null;
  maker: Provenance | null;
  reviewerSession: string | null;
  summary: string;
  decisions: Decision[];
  /** The maker's answers to the review threads of `/camus fix`. */
  threadAnswers: FixResponse[];

  /** Findings about code that a plan loop took over. They wait for a review of code. */
  setAside: string[];
  rounds: Round[];
  /** The lowest the round cap may be, after `refine` and the like. */
  granted: number;
  /** Stop rules look only at rounds after this one. */
  refinedAt: number;
  proof: Proof | null;
  carried: EventOf<"carried">["pulls"] | null;

  /** A plan of tasks in the making. */
  blueprint: { plan: TaskPlanReply; tasks: Task[]; drafts: number; critique: CritiqueReply | null } | null;
  tasks: TaskState[] | null;
  /** Tasks that had started when an edit took them off the list. */
  unlisted: TaskState[];
  /** How often the task list was replaced. */
  generation: number;
}

/** What an event changes. */
export type Change = Partial<Run>;

/** A run whose commits are known. */
export type PreparedRun = Run & { trunk: string; base: Point; origin: string; tip: Point; clear: string };

export function isPrepared(run: Run): run is PreparedRun {
  return run.tip !== null;
}

export function isActive(status: string): boolean {
  return status === "queued" || status === "running";
}

/** Nothing can make it go on. A failed run is not over: it can be retried. */
export function isOver(status: string): boolean {
  return status === "done" || status === "no_changes" || status === "cancelled";
}

export function isWaiting(status: Status): boolean {
  return !isActive(status) && !isOver(status);
}

export function currentRound(run: Run): Round | null {
  return run.rounds.at(-1) ?? null;
}

export function reviewedRounds(run: Run): number {
  return run.rounds.filter((round) => round.review).length;
}

export function unusedGuidance(run: Run): Guidance[] {
  return run.guidance.filter((note) => !note.used);
}

/** The steering that no step has been given yet. */
export function pendingNotes(run: Run): Guidance[] {
  return unusedGuidance(run).filter(({ kind }) => kind === "steer");
}

/** What the planner was unsure of, be it the planner of one task or of many. */
export function doubtsOf({ plan, blueprint }: Run): Pick<PlanReply, "question" | "interpretations"> | null {
  return blueprint?.plan ?? plan;
}

export function mildestBlocking(run: Pick<Run, "config">): Priority {
  return Number(run.config.block_on.slice(1));
}

/** The feature that a task belongs to, or else the run itself. Commits and images are stored under it. */
export function rootId(run: Request): string {
  return run.assignment.kind === "task" ? run.assignment.feature : run.id;
}
