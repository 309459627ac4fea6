// The terminal, Studio, start-up and intake, with 1,000 stored runs and with 10,000.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import pLimit from "p-limit";
import type { RunEvent } from "../../schemas/events.js";
import type { Run } from "../../src/loop/run.js";
import type { Stage } from "../../test/support/stage.js";
import { type Figure, median, megabytes, ms, sample, timed, times } from "../figures.js";
import { INSTANT, memoryOf, oneFixRound, openIssue, STUDIO_TOKEN, withStage } from "../rig.js";
import { flooder, perSecond } from "../webhooks.js";

const SAMPLES = 3;
const TARGETS: Record<string, number> = { "camus --help": 150, "camus status": 500, "Studio /": 500 };
/** The most by which two timings of the same thing are taken to differ. */
const NOISE = 1.2;

export function stored(): Promise<Figure[]> {
  return withStage({}, async (stage) => {
    const { repo } = await stage.project();
    openIssue(stage, repo, oneFixRound(INSTANT)).issue.comment("/camus");
    const run = await stage.idle(repo);
    const flood = await flooder(stage);

    async function measureAt(runs: number) {
      await stage.camus.stop();
      await storeCopies(stage, run, runs);
      const starts = await sample(SAMPLES, () => stage.camus.stop().then(() => timed(() => stage.restart("SIGTERM"))));
      const views = new Map<string, number>();
      for (const [name, show] of viewsOf(stage, run.id))
        views.set(name, median(await sample(SAMPLES, () => timed(show))));
      const memory = memoryOf(stage.camus.pid).peak;
      const floods = await sample(SAMPLES, () => flood(stage.camus.url));
      return { start: median(starts), views, memory, rate: median(floods, ({ rate }) => rate) };
    }
    const [few, many] = [await measureAt(1_000), await measureAt(10_000)];
    const ratio = (what: string, key: "start" | "rate" | "memory", amount: typeof ms): Figure => ({
      measure: `10,000 stored runs against 1,000: ${what}`,
      ...times(many[key] / few[key]),
      beside: { few: amount(few[key]), many: amount(many[key]) },
      samples: SAMPLES,
    });
    const views = [...many.views].map(([name, time]): Figure => {
      const beside = { "with 1,000": ms(few.views.get(name)!) };
      const limit = TARGETS[name] ?? 10 * few.views.get(name)!;
      return { measure: `${name}, 10,000 runs`, ...ms(time), beside, samples: SAMPLES, target: ["under", limit] };
    });
    return [
      { ...ratio("start-up", "start", ms), target: ["at most", NOISE] },
      { ...ratio("intake", "rate", perSecond), target: ["at least", 1 / NOISE] },
      { ...ratio("peak memory", "memory", megabytes), target: ["at most", 10] },
      ...views,
    ];
  });
}

/** Fills the store with copies of a real run's journal, each on a thread of its own. */
async function storeCopies({ store }: Stage, run: Run, total: number) {
  const [first, ...rest] = (await store.journal.entries(run.id)).map(({ event }) => event);
  const { request } = first as Extract<RunEvent, { type: "started" }>;
  const present = (await store.catalog.all()).length;
  const numbers = Array.from({ length: total - present }, (_, n) => 100 + present + n);
  const copy = async (number: number) => {
    const id = randomBytes(run.id.length / 2).toString("hex");
    await store.journal.start({ ...request, id, number, thread: number }, null);
    await store.catalog.markPublished(id, (await store.journal.update(id, () => rest)).version);
  };
  const limit = pLimit(64);
  await Promise.all(numbers.map((number) => limit(copy, number)));
}

function viewsOf(stage: Stage, id: string) {
  const commands = [
    "--help",
    "status",
    "status --json",
    "status RUN",
    "watch RUN",
    "steer RUN --show",
    "retro",
    "doctor",
  ];
  const ofRun = ["", "/diff", "/journal.json", "/rounds/1/receipt.json"].map((path) => `/runs/RUN${path}`);
  const pages = ["/", ...ofRun, "/retro", "/start", "/setup", "/queues", "/metrics", "/healthz"];
  async function command(words: string) {
    const { exitCode, stderr } = await stage.cli(...words.replace("RUN", id).split(" "));
    assert.equal(exitCode, 0, stderr);
  }
  async function page(path: string) {
    const headers = { authorization: `Bearer ${STUDIO_TOKEN}` };
    const response = await fetch(stage.camus.url + path.replace("RUN", id), { headers });
    await response.arrayBuffer();
    assert.equal(response.status, 200, path);
  }
  return [
    ...commands.map((words) => [`camus ${words}`, () => command(words)] as const),
    ...pages.map((path) => [`Studio ${path}`, () => page(path)] as const),
  ];
}
