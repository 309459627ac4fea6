// What must be true once the faults are over.
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { children } from "../../src/sandbox/folders.js";
import type { Stage } from "../support/stage.js";
import type { Cluster } from "./cluster.js";
import type { Played } from "./play.js";
import { SCENARIOS } from "./scenarios.js";

const RECORDED_AS = {
  plan: "planned",
  implement: "implemented",
  review: "reviewed",
  fix: "fixed",
  taskPlan: "plan_drafted",
  critique: "plan_criticised",
};

/** All that people see of a schedule's runs, and what they paid for, without ids or times. */
async function outcomeOf(stage: Stage, { repo, subject }: Played) {
  const runs = (await stage.store.catalog.all()).filter(({ repoId }) => repoId === repo.id);
  const entries = await entriesOf(stage, repo.id);
  const titles = (thread: Played["subject"]) =>
    thread.comments(stage.github.bot).map(({ body }) => body.split("\n")[0]!.replace(/\(http\S+\)|[0-9a-f]{7,}/g, ""));
  const pulls = repo.pulls().map(async (pull) => ({
    branch: pull.branch,
    draft: pull.draft,
    reviews: pull.reviews().length,
    threads: pull.threads().map(({ comments, isResolved }) => [comments.length, isResolved]),
    comments: titles(pull).sort(),
    commits: (await repo.log(`main..${pull.branch}`)).map(({ sha, tree, subject }) => ({
      tree,
      subject,
      checks: repo
        .checks(sha)
        .map(({ name, conclusion, actions }) => `${name}: ${conclusion}, ${actions.length} buttons`)
        .sort(),
    })),
  }));
  return {
    runs: runs.map(({ kind, status, reason, rounds }) => `${kind} ${status} ${reason} ${rounds}`).sort(),
    paidFor: entries.map(({ event }) => event.type).filter((type) => Object.values(RECORDED_AS).includes(type)),
    comments: titles(subject).sort(),
    branches: repo.branches(),
    pulls: await Promise.all(pulls),
    pendingChecks: repo.checks(undefined, { all: true }).filter(({ status }) => status !== "completed").length,
    greenChecks: repo.checks().filter(({ conclusion }) => conclusion === "success").length,
  };
}

async function entriesOf({ store }: Stage, repoId: number) {
  const runs = (await store.catalog.all()).filter((run) => run.repoId === repoId);
  return (await Promise.all(runs.map(({ id }) => store.journal.entries(id)))).flat().sort((a, b) => a.at - b.at);
}

/** How a schedule differs from the same scenario without faults. */
export async function differences(stage: Stage, played: Played, calm: Played): Promise<string[]> {
  const [seen, wanted] = await Promise.all([outcomeOf(stage, played), outcomeOf(stage, calm)]);
  const problems = Object.keys(wanted)
    .filter((key) => !isDeepStrictEqual(seen[key], wanted[key]))
    .map((key) => `${key}: ${JSON.stringify(seen[key])}, not ${JSON.stringify(wanted[key])}`);
  const ends = seen.runs.map((run) => run.split(" ")[1]);
  if (!isDeepStrictEqual(ends, SCENARIOS[played.scenario].ends)) problems.push(`it ended as ${ends}`);
  if (seen.pendingChecks > 0) problems.push("a check is still in progress");

  // A call must be for the next step that the journal lacked at the time.
  const recorded = (await entriesOf(stage, played.repo.id)).filter(({ event }) => seen.paidFor.includes(event.type));
  const repeats = played.calls.filter(
    ({ step, at }) => recorded.find((entry) => entry.at >= at)?.event.type !== RECORDED_AS[step],
  );
  return [...problems, ...repeats.map(({ step }) => `${step} was called again after it had finished`)];
}

export async function leakedSecrets({ stage, logs }: Pick<Cluster, "stage" | "logs">): Promise<string[]> {
  const { github, env, store } = stage;
  const tokens = github.tokens().flatMap((token) => [token, btoa(`x-access-token:${token}`)]);
  const keys = [env.ANTHROPIC_API_KEY!, env.OPENAI_API_KEY!, env.WEBHOOK_SECRET!, env.PRIVATE_KEY!.split("\n")[2]!];
  const stored = (await store.catalog.all()).map(async ({ id }) => {
    const files = await Promise.all((await store.files.names(id, "")).map((name) => store.files.get(id, name)));
    return JSON.stringify(await store.journal.entries(id)) + files.join("\n");
  });
  const places = {
    "a log": logs.flat().join("\n"),
    "something sent to GitHub": JSON.stringify(github.requests.map(({ body }) => body)),
    "a journal or its files": (await Promise.all(stored)).join("\n"),
  };
  return Object.entries(places)
    .filter(([, text]) => [...tokens, ...keys].some((secret) => text.includes(secret)))
    .map(([place]) => `A secret is in ${place}`);
}

/** Worktrees, sockets, and processes other than Redis that have something of the data folders in use. */
export function leftovers(dataDirs: string[]): string[] {
  const folders = dataDirs.flatMap((dir) => [
    ...children(join(dir, "workspaces/scratch")).flatMap(children),
    ...children(join(dir, "sockets")),
  ]);
  const processes = readdirSync("/proc").filter((pid) => {
    try {
      const places = readlinkSync(`/proc/${pid}/cwd`) + readFileSync(`/proc/${pid}/mountinfo`, "utf8");
      return dataDirs.some((dir) => places.replace(join(dir, "redis"), "").includes(dir));
    } catch {
      // It is not a process, or no longer one.
      return false;
    }
  });
  return [...folders, ...processes.map((pid) => `process ${pid}`)];
}
