// What people ask for. Each model answers by what it is shown, so a call that is made again gets the same answer.
import type { StepName } from "../../schemas/events.js";
import type { IssueHandle, RepoHandle } from "../support/github/index.js";
import {
  type Call,
  criticised,
  finding,
  fixed,
  implemented,
  planned,
  reviewed,
  type Turn,
  taskPlan,
} from "../support/models/index.js";

export type ModelStep = "plan" | "implement" | "review" | "fix" | "taskPlan" | "critique";

export interface Scenario {
  weight: number;
  /** The statuses that its runs end in. */
  ends: string[];
  steps: StepName[];
  turns: Partial<Record<ModelStep, (call: Call) => Turn>>;
  begin(repo: RepoHandle, mark: string): Promise<IssueHandle>;
}

const POLITE = { "index.js": "export const greet = (name) => `Good day, ` + name;\n" };
const CAREFUL = { "index.js": "export const greet = (name) => `Good day, ` + (name || `wayfarer`);\n" };
const BROKEN = { "index.js": "export const greet = () => `BROKEN`;\n" };
const NO_PLAN = "--skip-plan --policy autonomous";
const ROUND: StepName[] = ["prepare", "preflight", "review", "guard", "verify", "push"];

const review = ({ prompt }: Call) => reviewed({ findings: prompt.includes("wayfarer") ? [] : [finding()] });
const fix = () => fixed(CAREFUL);

const onIssue =
  (command: string, body = "Greet people politely.") =>
  async (repo: RepoHandle, mark: string) => {
    const issue = repo.openIssue({ title: "Improve the greeting", body: `${mark}\n\n${body}` });
    issue.comment(command);
    return issue;
  };

const onPull = (files: Record<string, string>, command?: string) => async (repo: RepoHandle, mark: string) => {
  await repo.commit("topic", files);
  const pull = await repo.openPull({ head: "topic", title: "Change the greeting", body: mark, draft: !!command });
  if (command) pull.comment(command);
  return pull;
};

export const SCENARIOS = {
  "clean gate": { weight: 3, ends: ["done"], steps: ["prepare", "review"], turns: { review }, begin: onPull(CAREFUL) },
  "blocked gate": {
    weight: 4,
    ends: ["needs_decision"],
    steps: ["prepare", "review"],
    turns: { review },
    begin: onPull(POLITE),
  },
  "task with a fix": {
    weight: 4,
    ends: ["done"],
    steps: [...ROUND, "plan", "implement", "fix", "proof"],
    turns: { plan: () => planned(), implement: () => implemented(POLITE), review, fix },
    begin: onIssue("/camus"),
  },
  "task with red checks": {
    weight: 3,
    ends: ["needs_decision"],
    steps: [...ROUND, "implement", "recheck"],
    turns: { implement: () => implemented(BROKEN), review: () => reviewed() },
    begin: onIssue(`/camus --rounds 1 ${NO_PLAN}`),
  },
  "PR loop": {
    weight: 3,
    ends: ["done"],
    steps: [...ROUND, "fix"],
    turns: { review, fix },
    begin: onPull(POLITE, "/camus-loop"),
  },
  plan: {
    weight: 1,
    ends: ["done"],
    steps: ["draft_plan", "criticise"],
    turns: { taskPlan: () => taskPlan(), critique: () => criticised() },
    begin: onIssue("/camus-plan"),
  },
  feature: {
    weight: 2,
    ends: ["done", "done"],
    steps: [...ROUND, "baseline", "launch", "implement", "merge", "sync"],
    turns: { implement: () => implemented(CAREFUL), review },
    begin: onIssue(`/camus-feat ${NO_PLAN}`, "## Tasks\n- [ ] Greet people politely"),
  },
} satisfies Record<string, Scenario>;
export type ScenarioName = keyof typeof SCENARIOS;
