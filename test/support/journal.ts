// Runs for tests, folded from hand-made events.

import type { Control } from "../../schemas/command.js";
import { Config } from "../../schemas/config.js";
import type { RunEvent } from "../../schemas/events.js";
import type { FixResponse, ReviewFinding, Ruling } from "../../schemas/replies.js";
import type { Request } from "../../schemas/request.js";
import { agenda } from "../../src/loop/agenda.js";
import { apply } from "../../src/loop/fold.js";
import type { Run } from "../../src/loop/run.js";

/** An event, or one that depends on where the run stands. */
export type Step = RunEvent | ((run: Run) => RunEvent);

export const sha = (digit: string) => digit.repeat(40);
export const point = (id: string) => ({ sha: id, tree: [...id].reverse().join("") });
export const provenance = (model: string) => ({
  asked: { model: null, effort: null },
  seen: { model, effort: "medium" },
  cli: "1.0.0",
  endpoint: "stock" as const,
});
export const makerTurn = { session: "session", provenance: provenance("claude-opus"), notes: [] };

export function request(fields: Partial<Request> = {}): Request {
  const htmlUrl = "https://github.com/acme/shop";
  return {
    id: "run1",
    kind: "task",
    repo: { id: 1, owner: "acme", name: "shop", installation: 1, defaultBranch: "main", cloneUrl: htmlUrl, htmlUrl },
    number: 7,
    thread: 7,
    by: "maintainer",
    brief: { title: "Greet by name", body: "", command: "", comments: [], spot: null, images: [] },
    assignment: { kind: "brief" },
    options: {},
    config: Config.parse({}),
    ledger: [],
    baseBranch: "main",
    branch: "camus/issue-7",
    head: null,
    pull: null,
    ownPull: true,
    fork: null,
    planPath: null,
    mergeGroup: false,
    override: null,
    ...fields,
  };
}

/** The fields of a run that works on somebody's pull request. */
export const onPull = (kind: Request["kind"], pull: number, head: string): Partial<Request> => ({
  kind,
  number: pull,
  thread: pull,
  pull,
  head,
  ownPull: false,
  assignment: { kind: "none" },
  by: kind === "gate" ? null : "maintainer",
});

export const eventOf = (step: Step, run: Run) => (typeof step === "function" ? step(run) : step);

export function runOf(fields: Partial<Request>, ...steps: Step[]): Run {
  const start = apply(null, { at: 1, event: { type: "started", request: request(fields) } });
  return steps.reduce((run, step) => apply(run, { at: run.updatedAt + 1, event: eventOf(step, run) }), start);
}

export const finding = (fields: Partial<ReviewFinding> = {}): ReviewFinding => ({
  priority: 1,
  title: "A missing name crashes `greet`",
  body: "`greet()` with no argument throws a TypeError.",
  code_location: "index.js:1",
  confidence_score: 0.9,
  same_as: null,
  suggestion: null,
  ...fields,
});

export const ruling = (id: string, status: Ruling["status"], confidence_score = 0.9): Ruling => ({
  finding: id,
  status,
  confidence_score,
  evidence: "Line 1 shows it.",
});

/** Claimed, prepared and cleared. */
export const begun = (base = sha("0"), checks: string[] | null = ["npm test"]): Step[] => [
  { type: "claimed" },
  (run) => ({ type: "prepared", trunk: base, base: point(base), head: point(run.head ?? base), branch: run.branch }),
  { type: "cleared", checks, signed: false, blocked: null },
];

const work = (run: Run, id: string | null, responses: FixResponse[]) => ({
  ...makerTurn,
  summary: "`greet` now takes a name.",
  decisions: [{ what: "Default to a stranger", why: "Old callers pass nothing", alternative: "Throwing" }],
  responses,
  commit: id === null ? null : { ...point(id), parents: [run.tip!.sha], message: "Greet by name" },
});

export const implemented =
  (id: string | null, responses: FixResponse[] = []): Step =>
  (run) => ({ type: "implemented", ...work(run, id, responses), task: null });

export const fixed =
  (id: string | null, ...responses: FixResponse[]): Step =>
  (run) => ({ type: "fixed", ...work(run, id, responses) });

export const reviewed =
  (findings: ReviewFinding[] = [], rulings: Ruling[] = []): Step =>
  (run) => ({
    type: "reviewed",
    commit: run.tip!.sha,
    base: run.base!.sha,
    session: null,
    review: {
      reply: {
        findings,
        rulings,
        overall_correctness: findings.length > 0 ? "patch is incorrect" : "patch is correct",
        overall_explanation: "The change was read in full.",
        overall_confidence_score: 0.9,
      },
      provenance: provenance("gpt-codex"),
      scope: "full",
      parts: 1,
      files: ["index.js"],
      leftOut: [],
      commentable: [["index.js", [[1, 3]]]],
      reusedFrom: null,
    },
  });

/** Guarded and verified. */
export const checked = (kind: "green" | "red" = "green"): Step[] => {
  const [outcome, exitCode, log] =
    kind === "green" ? (["passed", 0, ""] as const) : (["failed", 1, "1 failed"] as const);
  const result = { kind, checks: [{ command: "npm test", outcome, exitCode, ms: 4_000, log }] };
  return [
    (run) => ({ type: "guarded", commit: run.tip!.sha, tampering: [] }),
    (run) => ({ type: "verified", commit: run.tip!.sha, result, recheck: kind === "red" }),
  ];
};

export const pushed =
  (pull: number): Step =>
  ({ tip }) => ({ type: "pushed", commit: tip!.sha, remotes: { [tip!.sha]: tip!.sha }, pull });

export const controlled = (control: Control, by: string | null = "maintainer"): Step => ({
  type: "controlled",
  control,
  by,
  via: "comment",
  source: "comment",
});

/** Comes to rest as the loop's own rules say. */
export const settled: Step = (run) => {
  const next = agenda(run);
  if (next.kind !== "rest") throw new Error(`The run still needs: ${next.steps.join(", ")}`);
  return { type: "settled", status: next.status, stop: next.stop };
};
