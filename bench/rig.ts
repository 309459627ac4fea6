// The stage as the benchmarks use it, and the stopwatches that they share.
import { randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { keys } from "../src/store/keys.js";
import type { Env } from "../test/support/camus.js";
import type { RepoHandle } from "../test/support/github/index.js";
import { finding, fixed, implemented, planned, type Roles, reviewed } from "../test/support/models/index.js";
import { type Stage, startStage } from "../test/support/stage.js";
import { timed } from "./figures.js";

export const PATIENCE_MS = 300_000;
export const STUDIO_TOKEN = randomUUID();

/** How long each scripted model thinks, and how long the repository's tests take. */
export const THINKING = { classify: 1_000, plan: 2_000, implement: 5_000, review: 4_000, fix: 3_000, suite: 4_000 };
export const INSTANT = { classify: 0, plan: 0, implement: 0, review: 0, fix: 0, suite: 0 };
export type Think = typeof THINKING;

const LIMITS = ["requestsPerHour", "writesPerMinute", "writesPerHour", "concurrent", "pointsPerMinute"];

/** GitHub's rate limits are lifted, in the simulator and in Camus: samples follow each other faster than they allow. */
export async function withStage<T>(options: { env?: Env; args?: string[] }, use: (stage: Stage) => Promise<T>) {
  const stage = await startStage({
    args: options.args,
    env: { CAMUS_STUDIO_TOKEN: STUDIO_TOKEN, ...options.env },
    github: { validate: false, limits: Object.fromEntries(LIMITS.map((name) => [name, Infinity])) },
  });
  const allowances = new Set<string>();
  let seen = 0;
  const lifting = setInterval(() => {
    for (const { payload } of stage.github.deliveries.slice(seen)) {
      allowances.add(keys.note(`writes:${payload.installation.id}`));
    }
    seen = stage.github.deliveries.length;
    if (allowances.size > 0) void stage.store.redis.del(...allowances);
  }, 500);
  const close = async () => {
    clearInterval(lifting);
    await stage.close();
  };
  const interrupt = () => void close().finally(() => process.exit(130));
  process.on("SIGINT", interrupt);
  try {
    return await use(stage);
  } finally {
    process.off("SIGINT", interrupt);
    await close();
  }
}

/** Text that no earlier sample had, so that no stored verdict or result can serve this one. */
export const fresh = () => `Ref ${randomUUID().slice(0, 8)}.`;
export const freshCode = () => `export const greet = (name) => \`Good day, \${name}\`; // ${fresh()}\n`;

/** Models that finish in one round. Each implementation is a new file, so that none conflicts with another. */
export function oneRound(think: Think): Roles {
  return {
    plan: { ...planned(), thinkMs: think.plan },
    implement: () => ({ ...implemented({ [`lib/${randomUUID()}.js`]: freshCode() }), thinkMs: think.implement }),
    review: { ...reviewed(), thinkMs: think.review },
  };
}

/** Models whose first review finds one bug. */
export function oneFixRound(think: Think): Roles {
  return {
    plan: { ...planned(), thinkMs: think.plan },
    implement: { ...implemented({ "index.js": freshCode() }), thinkMs: think.implement },
    review: [reviewed({ findings: [finding()] }), reviewed()].map((turn) => ({ ...turn, thinkMs: think.review })),
    fix: { ...fixed({ "index.js": freshCode() }), thinkMs: think.fix },
  };
}

/** A new issue with scripted models of its own. */
export function openIssue(stage: Stage, repo: RepoHandle, roles: Roles, body = "Greet people politely.") {
  const mark = fresh();
  const issue = repo.openIssue({ title: "Improve the greeting", body: `${mark}\n\n${body}` });
  return { issue, mark, script: stage.models.script(mark, roles) };
}

/** From a command on an issue until its pull request is ready for review. */
export async function timeToReadyPull(stage: Stage, repo: RepoHandle, command: () => unknown) {
  await stage.github.settled();
  const before = repo.pulls().length;
  return timed(async () => {
    command();
    await stage.github.until(() => repo.pulls()[before]?.draft === false, PATIENCE_MS);
  });
}

export function finishedReview(stage: Stage, repo: RepoHandle, sha: string) {
  return stage.github.until(() => repo.check(sha, "Camus review")?.conclusion, PATIENCE_MS);
}

/** A process's resident memory in MB: now, and at its highest since `forgetPeak`. */
export function memoryOf(pid: number) {
  const status = readFileSync(`/proc/${pid}/status`, "utf8");
  const field = (name: string) => (Number(status.match(`${name}:\\s*(\\d+)`)![1]) * 1024) / 1e6;
  return { now: field("VmRSS"), peak: field("VmHWM") };
}

export function forgetPeak(pid: number) {
  writeFileSync(`/proc/${pid}/clear_refs`, "5");
}

/** The milliseconds that a process has computed for, without its children. Linux counts them in hundredths. */
export function cpuOf(pid: number) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1]!.split(" ").slice(11, 13);
  return 10 * (Number(user) + Number(system));
}
