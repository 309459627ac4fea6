import { type JobsOptions, Queue } from "bullmq";
import type { Redis } from "ioredis";
import type { Blockade, PublishJob, Reply } from "../../schemas/jobs.js";
import type { Notice } from "../../schemas/notice.js";
import type { Summary } from "../../schemas/summary.js";
import type { Catalog } from "./catalog.js";

export const QUEUE_PREFIX = "camus:queue";

export type SweepJob =
  | { kind: "alarm"; queue: "run" | "publish"; id: string }
  | { kind: "installations"; before: number }
  | { kind: "runs" | "deliveries" | "old" };

const TIDY: JobsOptions = { removeOnComplete: true, removeOnFail: { count: 200, age: 7 * 86_400 } };
/** For jobs that hold the only copy of something: about nine hours of tries, ever further apart. */
const PERSISTENT: JobsOptions = { attempts: 16, backoff: { type: "exponential", delay: 1_000 } };

export class Queues {
  readonly intake: Queue<Notice>;
  readonly run: Queue<{ id: string }>;
  /** Apart from `run`, so that long tasks never starve reviews. */
  readonly gate: Queue<{ id: string }>;
  readonly publish: Queue<PublishJob>;
  readonly sweep: Queue<SweepJob>;

  constructor(
    redis: Redis,
    private readonly catalog: Catalog,
  ) {
    const open = <Data>(name: string): Queue<Data> =>
      new Queue<Data>(name, { connection: redis, prefix: QUEUE_PREFIX, defaultJobOptions: TIDY }).on("error", () => {
        // The connection reports its own errors.
      });
    this.intake = open("intake");
    this.run = open("run");
    this.gate = open("gate");
    this.publish = open("publish");
    this.sweep = open("sweep");
  }

  get all(): Queue[] {
    return [this.intake, this.run, this.gate, this.publish, this.sweep];
  }

  async receive(notice: Notice): Promise<void> {
    await this.intake.add(notice.kind, notice, { ...PERSISTENT, jobId: notice.source });
  }

  /** Has a runner look at the run. Each repository's first run goes before any repository's second, and so on. */
  async wake({ id, kind, repoId }: Pick<Summary, "id" | "kind" | "repoId">): Promise<void> {
    const priority = kind === "feature" ? 0 : await this.catalog.rivalsOf({ id, kind, repoId });
    await (kind === "gate" ? this.gate : this.run).add("run", { id }, { ...oneAtATime(id), priority });
  }

  /** Has GitHub brought up to date with the run. */
  async show(id: string): Promise<void> {
    await this.publish.add("run", { kind: "run", id }, oneAtATime(id));
  }

  /** Wakes or shows the run at a later time. */
  async alarm(queue: "run" | "publish", id: string, at: number): Promise<void> {
    const options = { jobId: `${queue}-${id}-${at}`, delay: Math.max(0, at - Date.now()) };
    await this.sweep.add("alarm", { kind: "alarm", queue, id }, options);
  }

  async adoptInstallations(): Promise<void> {
    await this.sweep.add("installations", { kind: "installations", before: Date.now() }, PERSISTENT);
  }

  async reply(reply: Reply): Promise<void> {
    await this.publish.add("reply", { kind: "reply", ...reply }, { ...PERSISTENT, jobId: `reply-${reply.key}` });
  }

  async block(blockade: Blockade): Promise<void> {
    const options = { ...PERSISTENT, jobId: `blockade-${blockade.key}` };
    await this.publish.add("blockade", { kind: "blockade", ...blockade }, options);
  }

  async close(): Promise<void> {
    await Promise.all(this.all.map((queue) => queue.close()));
  }
}

/** At most one job of a run is active, and one more waits behind it. */
function oneAtATime(id: string): JobsOptions {
  return { deduplication: { id, keepLastIfActive: true } };
}
