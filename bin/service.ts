// The wiring of a long-running process.
import { mkdirSync } from "node:fs";
import type { Logger } from "pino";
import { type Stop, startClerks, startRunner } from "../jobs/workers.js";
import { Agents } from "../src/agents/agents.js";
import { GitHubApp } from "../src/github/app.js";
import type { IntakeParts } from "../src/intake/desk.js";
import { RegistryProxy } from "../src/sandbox/registry-proxy.js";
import { Sandbox } from "../src/sandbox/sandbox.js";
import type { RunnerParts } from "../src/steps/step.js";
import { openStore } from "../src/store/open.js";
import { Queues } from "../src/store/queues.js";
import { Verifier } from "../src/verify/verifier.js";
import { Workspaces } from "../src/workspace/workspaces.js";
import { appCredentials, type Settings } from "./settings.js";

/** With Redis gone, nothing can be handed over, and waiting would not help. */
const STOP_MS = 20_000;

/** Runs the workers, and whatever `front` starts, until the process is told to stop. */
export async function runService(
  settings: Settings,
  log: Logger,
  { runner, front }: { runner: boolean; front?: (parts: IntakeParts) => Promise<Stop> },
): Promise<void> {
  const github = new GitHubApp(appCredentials(settings));
  mkdirSync(settings.dataDir, { recursive: true, mode: 0o700 });
  const tools = runner ? await openTools(settings) : null;
  const stopAsked = new Promise((resolve) => process.once("SIGTERM", resolve).once("SIGINT", resolve));

  const { store, close } = await openStore(settings, (err) => log.warn({ err }, "Redis is unreachable"));
  const queues = new Queues(store.redis, store.catalog);
  const parts = { store, queues, github, log };
  const stops: Stop[] = [];
  try {
    await Promise.all(queues.all.map((queue) => queue.waitUntilReady()));
    if (front) stops.push(await front(parts));
    stops.push(await startClerks(parts));
    if (tools) stops.push(startRunner({ ...parts, ...tools }, settings.slots));
    log.info({ slots: tools ? settings.slots : 0 }, "Camus is ready");
    await stopAsked;
    log.info("Handing work over");
  } finally {
    setTimeout(() => process.exit(1), STOP_MS).unref();
    await Promise.all(stops.map((stop) => stop()));
    await queues.close();
    await close();
  }
}

async function openTools(settings: Settings): Promise<Omit<RunnerParts, keyof IntakeParts>> {
  const { dataDir, toolchains, env } = settings;
  const [sandbox, proxy] = await Promise.all([
    Sandbox.open({ dataDir, toolchains, env }),
    RegistryProxy.open({ dataDir, env }),
  ]);
  const workspaces = new Workspaces(dataDir, sandbox, env);
  const anthropic = { key: settings.ANTHROPIC_API_KEY ?? "", baseUrl: settings.ANTHROPIC_BASE_URL };
  const openai = { key: settings.OPENAI_API_KEY ?? "", baseUrl: settings.OPENAI_BASE_URL };
  return {
    dataDir,
    workspaces,
    agents: new Agents({ sandbox, dataDir, anthropic, openai, env }),
    verifier: new Verifier({ sandbox, workspaces, proxy }),
    ceilings: {
      runTokens: settings.CAMUS_MAX_RUN_TOKENS ?? Infinity,
      dayTokens: settings.CAMUS_MAX_DAY_TOKENS ?? Infinity,
    },
  };
}
