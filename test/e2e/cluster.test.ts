import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { Queues } from "../../src/store/queues.js";
import { leftovers } from "../chaos/audit.js";
import { type Cluster, startCluster } from "../chaos/cluster.js";
import type { Schedule } from "../chaos/schedule.js";
import { quiet, trial } from "../chaos/trial.js";
import { finding, fixed, implemented, planned, reviewed } from "../support/models/index.js";
import { latch } from "../support/stage.js";

let cluster: Cluster;
beforeAll(async () => {
  cluster = await startCluster();
});
afterAll(() => cluster.close());

describe("two runners on one Redis", () => {
  it("finish a frozen runner's run elsewhere, and take nothing from it when it comes back", async () => {
    const { stage, runners, dataDirs } = cluster;
    const stale = latch();
    // A P0 keeps the first commit off GitHub, so the other runner has only its stored pack.
    const { repo, issue, script } = await stage.issue({
      implement: implemented({ "first.txt": "first\n" }),
      review: [reviewed({ findings: [finding({ priority: 0 })] }), reviewed()],
      fix: [{ ...fixed({ "index.js": "stale\n" }), until: stale.opened }, fixed({ "index.js": "fresh\n" })],
    });
    issue.comment("/camus --skip-plan --policy autonomous");
    await stage.until(() => script.callsOf("fix").length === 1);
    const frozen = runners[cluster.ownerOf(repo.id)!]!;
    const written = async (id: string) => ({
      journal: await stage.store.journal.entries(id),
      writes: stage.github.requests.filter(({ write, route }) => write || route === "git push").length,
      calls: script.calls.map(({ role }) => role),
    });

    process.kill(frozen.pid, "SIGSTOP");
    stale.open();
    const run = await stage.idle(repo).finally(() => process.kill(frozen.pid, "SIGCONT"));
    const before = await written(run.id);
    await stage.until(() => frozen.log.some((line) => line.includes("Another runner has taken over")));
    await quiet(cluster);

    expect(run.status).toBe("done");
    expect(await written(run.id)).toEqual(before);
    expect(before.calls).toEqual(["implement", "review", "fix", "fix", "review"]);
    const [{ head }] = repo.pulls();
    expect([await repo.file(head, "first.txt"), await repo.file(head, "index.js")]).toEqual(["first\n", "fresh\n"]);
    expect(leftovers(dataDirs)).toEqual([]);
  });

  it("hand a run over on SIGTERM, with what was written so far", async () => {
    const { stage, runners } = cluster;
    const { repo, issue, script } = await stage.issue({
      implement: [{ write: { "begun.txt": "begun\n" }, fault: "hang" }, implemented({ "ended.txt": "ended\n" })],
    });
    issue.comment("/camus --skip-plan --policy autonomous");
    await stage.until(() => script.calls[0]?.outputs.length);
    const owner = cluster.ownerOf(repo.id)!;
    const leaving = runners[owner]!;
    cluster.strike("stop runner", owner);

    const run = await stage.idle(repo);
    expect(run.status).toBe("done");
    expect(await leaving.stop()).toBe(0);
    expect(await repo.pulls()[0].files()).toEqual(["begun.txt", "ended.txt"]);
    const turns = (await stage.store.journal.entries(run.id)).filter(({ event }) =>
      /claimed|released/.test(event.type),
    );
    expect(turns.slice(0, 3).map(({ event }) => event.type)).toEqual(["claimed", "released", "claimed"]);
  });

  it("start one run for triggers that come together", async () => {
    const { stage } = cluster;
    const { repo, issue, script } = await stage.issue({ plan: planned({ clarity: "ambiguous", question: "Which?" }) });
    // The triggers wait in the queue, and all three processes take them at the same moment.
    const queues = new Queues(stage.store.redis, stage.store.catalog);
    await queues.intake.pause();
    issue.label("camus");
    for (const command of ["/camus", "/camus-loop", "/camus please", "/camus now"]) issue.comment(command);
    await stage.github.settled();
    await queues.intake.resume();
    await queues.close();

    await stage.idle(repo);
    expect([(await stage.runs(repo)).length, script.calls.length]).toEqual([1, 1]);
    expect(issue.comments(stage.github.bot).filter(({ body }) => body.includes("already has a run"))).toHaveLength(4);
  });

  it("reach the results of a calm day through kills and outages", async () => {
    const schedules: Schedule[] = [
      {
        scenario: "task with red checks",
        faults: [
          { kind: "boundary", blow: "kill Redis", mark: "implement", when: "after" },
          { kind: "GitHub", how: "5xx after", nth: 2, times: 3 },
          { kind: "tokens expire", mark: "review" },
        ],
      },
      {
        scenario: "task with red checks",
        faults: [
          { kind: "mid-step", blow: "kill runner", step: "review" },
          { kind: "deliveries", how: "duplicated" },
          { kind: "GitHub down", mark: "prepare" },
        ],
      },
      {
        scenario: "blocked gate",
        faults: [
          { kind: "mid-write", blow: "kill web", nth: 2 },
          { kind: "model", step: "review", fault: "cut" },
        ],
      },
    ];
    const { played, problems } = await trial(cluster, schedules, { shareMs: 0 });
    expect(problems).toEqual([]);
    expect(played.map(({ dealt }) => dealt.size)).toEqual([3, 3, 2]);
  }, 240_000);
});
