import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { type Processor, type Queue, Worker } from "bullmq";
import type { Notice } from "../schemas/notice.js";
import type { IntakeParts } from "../src/intake/desk.js";
import type { RunnerParts } from "../src/steps/step.js";
import { QUEUE_PREFIX } from "../src/store/queues.js";
import { intake } from "./intake.js";
import { publish } from "./publish.js";
import { runJob } from "./run.js";
import { scheduleSweeps, sweep, sweepDisk } from "./sweep.js";

/** Stops taking jobs, and waits for those in hand. */
export type Stop = () => Promise<void>;

/** A dead process's jobs are taken over within about 15 s, as often as it takes. */
const TAKEOVER = { lockDuration: 8_000, stalledInterval: 3_000, maxStalledCount: 1_000 };
const RECONNECT_MS = 500;
const DISK_SWEEP_MS = 10 * 60_000;

/** The light work, which every process shares in. */
export async function startClerks(parts: IntakeParts): Promise<Stop> {
  const { queues } = parts;
  const inOrder = oneAtATime();
  const workers = [
    // Commands on one issue take effect in the order in which they arrived.
    work(parts, queues.intake, 32, ({ data }) => inOrder(placeOf(data), () => intake(data, parts))),
    work(parts, queues.publish, 32, ({ data }) => publish(data, parts)),
    work(parts, queues.sweep, 8, ({ data }) => sweep(data, parts)),
  ];
  await scheduleSweeps(queues);
  return async () => void (await Promise.all(workers.map((stop) => stop())));
}

/** `slots` runs at a time, and as many gates beside them. */
export function startRunner(parts: RunnerParts, slots: number): Stop {
  const { queues, log } = parts;
  const leave = new AbortController();
  setMaxListeners(0, leave.signal);
  const workers = [queues.run, queues.gate].map((queue) =>
    work(parts, queue, slots, ({ data }) => runJob(data.id, parts, leave.signal)),
  );
  const clearDisk = (): Promise<void> =>
    sweepDisk(parts).catch((err: unknown) => log.warn({ err }, "The disk was not swept"));
  const timer = setInterval(clearDisk, DISK_SWEEP_MS);
  void clearDisk();
  return async () => {
    clearInterval(timer);
    const closed = Promise.all(workers.map((stop) => stop()));
    leave.abort();
    await closed;
  };
}

/** The issue or pull request that a notice is about, or else its repository. */
function placeOf(notice: Notice): string {
  if ("subject" in notice) return `${notice.repo.id}:${notice.subject.number}`;
  return notice.kind === "pull" ? `${notice.repo.id}:${notice.number}` : `${notice.repo.id}`;
}

/** Runs the tasks of one key in the order given, whether or not the one before failed. */
function oneAtATime(): (key: string, task: () => Promise<void>) => Promise<void> {
  const latest = new Map<string, Promise<void>>();
  return (key, task) => {
    const turn = (latest.get(key) ?? Promise.resolve()).then(task, task);
    latest.set(key, turn);
    return turn.finally(() => {
      if (latest.get(key) === turn) latest.delete(key);
    });
  };
}

export function work<Data>(
  { store, log }: Pick<IntakeParts, "store" | "log">,
  queue: Queue<Data>,
  concurrency: number,
  processor: Processor<Data>,
): Stop {
  const options = { ...TAKEOVER, connection: store.redis, prefix: QUEUE_PREFIX, concurrency };
  let isStopped = false;
  const open = (): Worker<Data> => {
    const opened = new Worker(queue.name, processor, options);
    opened.on("failed", (job, err) => {
      log.error({ err, queue: queue.name, job: job?.id, run: job?.deduplicationId }, "Job failed");
    });
    opened.on("error", (err) => log.debug({ err, queue: queue.name }, "Worker error"));
    // A worker rides out every outage of Redis but one that meets its first connection.
    opened.waitUntilReady().catch(async (err: unknown) => {
      log.warn({ err, queue: queue.name }, "A worker could not connect, and starts again");
      await Promise.allSettled([opened.close(true), sleep(RECONNECT_MS)]);
      if (!isStopped) worker = open();
    });
    return opened;
  };
  let worker = open();
  return () => {
    isStopped = true;
    return worker.close();
  };
}
