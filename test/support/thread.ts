// An issue or pull request on a stage, as a maintainer drives it and reads it.
import type { RepoHandle } from "./github/handles/repo.js";
import type { Script } from "./models/script.js";
import type { Stage } from "./stage.js";

type Subject = ReturnType<RepoHandle["openIssue"]>;

/** Starts a task without the planner, for tests that are not about it. */
export const START = "/camus --skip-plan --policy autonomous";
export const GREEN = { "Camus review": "success", "Camus verify": "success" };

/** A version of the project's one source file. The check fails on the word BROKEN. */
export const greeting = (word: string) => ({ "index.js": `export const greet = (name) => "${word}, " + name;\n` });
/** The project's configuration, with more lines. */
export const configured = (...lines: string[]) => ({
  ".github/camus.yml": `${["verify: sh check.sh", ...lines].join("\n")}\n`,
});

export async function onIssue(stage: Stage, ...given: Parameters<Stage["issue"]>) {
  const made = await stage.issue(...given);
  return { ...made, ...follow(stage, made.repo, made.issue, made.script) };
}

export async function onPull(stage: Stage, ...given: Parameters<Stage["pull"]>) {
  const made = await stage.pull(...given);
  return { ...made, ...follow(stage, made.repo, made.pull, made.script) };
}

function follow(stage: Stage, repo: RepoHandle, subject: Subject, script: Script) {
  const posted = () => subject.comments(stage.github.bot).map(({ body }) => body);
  const head = () => repo.pulls().at(-1)!.head;
  const outcome = async () => {
    const run = await stage.idle(repo);
    return run && [run.status, run.stop?.reason].filter(Boolean).join(": ");
  };
  return {
    posted,
    head,
    /** Waits until Camus rests, and gives the latest run's `status` or `status: reason`. */
    outcome,
    say(text: string, by?: string) {
      subject.comment(text, by);
      return outcome();
    },
    press(check: string, button: string, by?: string) {
      repo.press(repo.check(head(), check)!, button, by);
      return outcome();
    },
    /** Comments, and gives Camus's answer without waiting for the run. */
    ask(text: string) {
      const { id } = subject.comment(text);
      const isAnswer = (comment: { id: number; body: string }) => comment.id > id && !comment.body.includes("Asked by");
      return stage.until(() => subject.comments(stage.github.bot).find(isAnswer)?.body);
    },
    lastSaid: () => posted().at(-1)!,
    checks: (commit = head()) => Object.fromEntries(repo.checks(commit).map((run) => [run.name, run.conclusion])),
    roles: () => script.calls.map(({ role }) => role).join(" "),
  };
}
