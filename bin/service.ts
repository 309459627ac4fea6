// The wiring of a long-running process.
import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import type { Logger } from "pino";
import { type Stop, startClerks, startRunner } from "../jobs/workers.js";
import { Vendor } from "../schemas/usage.js";
import { checkKey } from "../src/agents/accounts.js";
import { Agents } from "../src/agents/agents.js";
import { GitHubApp } from "../src/github/app.js";
import { credentialTrouble } from "../src/github/errors.js";
import type { IntakeParts } from "../src/intake/desk.js";
import { RegistryProxy } from "../src/sandbox/registry-proxy.js";
import { Sandbox } from "../src/sandbox/sandbox.js";
import type { RunnerParts } from "../src/steps/step.js";
import { openStore } from "../src/store/open.js";
import { Queues } from "../src/store/queues.js";
import { makeDataDir } from "../src/store/secrets.js";
import { Verifier } from "../src/verify/verifier.js";
import { Workspaces } from "../src/workspace/workspaces.js";
import { accountOf, appCredentials, ceilingsOf, type Settings } from "./settings.js";

/** With Redis gone, nothing can be handed over, and waiting would not help. */
const STOP_MS = 20_000;
/** An outage of GitHub must not keep Camus from starting. */
const GREETING_MS = 3_000;
/** Left alone, V8 lets garbage pile up to several times the live heap, and keeps that memory when idle. */
const SMALL_HEAP = "--heap-growing-percent=20";

interface Service {
  runner: boolean;
  /** Supplies the settings that were missing. It is called once this machine has proved fit. */
  complete?(): Promise<Settings>;
  front?(parts: IntakeParts, settings: Settings): Promise<Stop>;
}

type Tools = Pick<RunnerParts, "workspaces" | "verifier"> & { sandbox: Sandbox };

/** Runs the workers, and whatever `front` starts, until the process is told to stop. */
export async function runService(given: Settings, log: Logger, { runner, complete, front }: Service): Promise<void> {
  setFlagsFromString(SMALL_HEAP);
  makeDataDir(given.dataDir);
  const tools = runner ? await openTools(given) : null;
  const stopAsked = new Promise<null>((resolve) => {
    // Not `once`: while a child process runs, execa ends Camus at a signal that has no listener left.
    for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => resolve(null));
  });

  let hasConnected = false;
  const { store, close } = await openStore(given, ({ message: cause }) => {
    if (hasConnected) log.warn({ cause }, "Redis is unreachable");
  });
  hasConnected = true;
  const queues = new Queues(store.redis, store.catalog);
  const stops: Stop[] = [];
  try {
    await Promise.all(queues.all.map((queue) => queue.waitUntilReady()));
    const settings = await Promise.race([complete?.() ?? given, stopAsked]);
    if (!settings) return;
    const parts = { store, queues, github: await openGitHub(settings), log };
    if (front) stops.push(await front(parts, settings));
    stops.push(await startClerks(parts));
    if (tools) {
      stops.push(startRunner(runnerParts(parts, tools, settings), settings.slots));
      for (const vendor of Vendor.options) void reportWrongKey(vendor, settings, log);
    }
    const { dataDir, redisUrl, slots } = settings;
    log.info({ slots: tools ? slots : 0, redis: redisUrl ? "shared" : "private", dataDir }, "Camus is ready");
    await stopAsked;
    log.info("Handing work over");
  } finally {
    setTimeout(() => process.exit(1), STOP_MS).unref();
    await Promise.all(stops.map((stop) => stop()));
    await queues.close();
    await close();
  }
}

async function openTools(settings: Settings): Promise<Tools> {
  const [sandbox, proxy] = await Promise.all([Sandbox.open(settings), RegistryProxy.open(settings)]);
  const workspaces = new Workspaces(settings.dataDir, sandbox, settings.env);
  return { sandbox, workspaces, verifier: new Verifier({ sandbox, workspaces, proxy }) };
}

/** Throws if GitHub does not know the App by this key. */
async function openGitHub(settings: Settings): Promise<GitHubApp> {
  const github = new GitHubApp(appCredentials(settings));
  const greeting = github.app.rest.apps.getAuthenticated().then(() => null, credentialTrouble);
  const trouble = await Promise.race([greeting, sleep(GREETING_MS, null, { ref: false })]);
  if (trouble) throw new Error(`${trouble.cause} ${trouble.remedy}`);
  return github;
}

function runnerParts(parts: IntakeParts, { sandbox, ...tools }: Tools, settings: Settings): RunnerParts {
  const { dataDir, env, CAMUS_MODEL_SILENCE_SECONDS: silenceSeconds } = settings;
  const accounts = { anthropic: accountOf(settings, "claude"), openai: accountOf(settings, "codex") };
  return {
    ...parts,
    ...tools,
    dataDir,
    agents: new Agents({ sandbox, dataDir, env, ...accounts, silenceMs: silenceSeconds && silenceSeconds * 1_000 }),
    ceilings: ceilingsOf(settings),
  };
}

/** Camus goes on: a restricted key may do inference without being allowed to list models. */
async function reportWrongKey(vendor: Vendor, settings: Settings, log: Logger): Promise<void> {
  const check = await checkKey(vendor, accountOf(settings, vendor), settings.env);
  if (check.kind === "outage") log.error({ vendor }, `${check.cause} ${check.remedy}`);
}
