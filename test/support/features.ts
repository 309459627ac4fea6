// What the tests of plans and features share. A task titled "Add apple" writes apple.txt unless told otherwise.
import type { RepoHandle } from "./github/index.js";
import { implemented, type Roles, reviewed } from "./models/index.js";
import type { Call, Role, Script, Turn } from "./models/script.js";

/** Starts a feature whose tasks need no planner, and whose final review is the only other call. */
export const QUICKLY = "/camus-feat --skip-plan --policy autonomous";
export const WHOLE = "whole";
export const GREEN = { "Camus review": "success", "Camus verify": "success" };

/** The last word of the title of the task that a call is about. */
export function subjectOf({ text }: Call): string {
  return [...text.matchAll(/Task \d+: Add (\w+)/g)].at(-1)?.[1] ?? WHOLE;
}

export const adds = (name: string): Turn => implemented({ [`${name}.txt`]: `${name}\n` }, { summary: `Adds ${name}.` });

/** Turns by role and subject. They are used in order, and the last one repeats. */
export function byTask(turns: Partial<Record<Role, Record<string, Turn | Turn[]>>> = {}): Roles {
  const seen = new Map<string, number>();
  const entry = (role: Role, otherwise: (subject: string) => Turn) => (call: Call) => {
    const subject = subjectOf(call);
    const index = seen.get(`${role} ${subject}`) ?? 0;
    seen.set(`${role} ${subject}`, index + 1);
    const own = [turns[role]?.[subject] ?? otherwise(subject)].flat();
    return own[Math.min(index, own.length - 1)]!;
  };
  return {
    plan: entry("plan", () => ({})),
    implement: entry("implement", adds),
    review: entry("review", () => reviewed()),
    fix: entry("fix", () => ({})),
  };
}

/** Each call so far, as in "implement apple". */
export const story = (script: Script) => script.calls.map((call) => `${call.role} ${subjectOf(call)}`);

export const callsAbout = (script: Script, subject: string) =>
  script.calls.filter((call) => subjectOf(call) === subject);

type Thread = ReturnType<RepoHandle["openIssue"]>;

export const said = (issue: Thread) => issue.comments().filter(({ by }) => by.endsWith("[bot]"));
export const lastSaid = (issue: Thread) => said(issue).at(-1)!.body;

/** The latest run's status comment. */
export const boardOf = (issue: Thread) => said(issue).findLast(({ body }) => body.includes("| Task | State |"))!.body;

/** The state that the board shows for each task. */
export const statesOn = (issue: Thread) =>
  [...boardOf(issue).matchAll(/^\| \*\*\d+\*\* [^|]*\| ([^|]*) \|/gm)].map((row) => row[1]);

export const conclusions = (repo: RepoHandle, ref: string) =>
  Object.fromEntries(repo.checks(ref).map(({ name, conclusion }) => [name, conclusion]));

export const subjects = async (repo: RepoHandle, branch: string) =>
  (await repo.log(`main..${branch}`)).map(({ subject }) => subject).reverse();
