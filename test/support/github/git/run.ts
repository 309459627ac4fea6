import { spawn } from "node:child_process";
import type { Repo } from "../state/model.js";

export const GIT_ENV = {
  PATH: process.env.PATH,
  LC_ALL: "C",
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: "GitHub",
  GIT_AUTHOR_EMAIL: "noreply@github.com",
  GIT_COMMITTER_NAME: "GitHub",
  GIT_COMMITTER_EMAIL: "noreply@github.com",
};

export function runGit(dir: string, args: string[], input?: Uint8Array | string, env = {}) {
  return new Promise<Buffer>((resolve, reject) => {
    const child = spawn("git", args, { cwd: dir, env: { ...GIT_ENV, ...env } });
    const output: Buffer[] = [];
    let errors = "";
    child.stdout.on("data", (chunk) => output.push(chunk));
    child.stderr.on("data", (chunk) => {
      errors += chunk;
    });
    child.on("error", reject);
    child.on("close", (code) =>
      code === 0 ? resolve(Buffer.concat(output)) : reject(new Error(`git ${args.join(" ")}: ${errors.trim()}`)),
    );
    // Git may exit without reading; its exit code tells the story.
    child.stdin.on("error", () => {}).end(input);
  });
}

export async function git(repo: Repo, args: string[], input?: Uint8Array | string, env = {}) {
  return (await runGit(repo.dir, args, input, env)).toString().trimEnd();
}

/** Runs a command that names only object ids, once. Failures are not kept: the object may yet arrive. */
export function ask(repo: Repo, args: string[], input?: string) {
  const { answers } = repo.world;
  const key = JSON.stringify([(repo.parent ?? repo).id, args, input]);
  let answer = answers.get(key);
  if (!answer) {
    answer = runGit(repo.dir, args, input);
    answers.set(key, answer);
    answer.catch(() => answers.delete(key));
  }
  return answer;
}

export async function askText(repo: Repo, args: string[]) {
  return (await ask(repo, args)).toString().trimEnd();
}
