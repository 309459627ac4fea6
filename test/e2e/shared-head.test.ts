// GitHub keeps checks by commit, so two pull requests with one head show the same ones.
import { describe, expect, it } from "vitest";
import { finding, implemented, type Roles, reviewed } from "../support/models/index.js";
import { greeting, held, OPEN, REVIEW } from "../support/pulls.js";
import { configured, onIssue, onPull, START } from "../support/thread.js";
import { useStage } from "../support/use-stage.js";

const stage = useStage();
const FAULTY = reviewed({ findings: [finding()] });

async function gated(roles: Roles) {
  const thread = await onPull(stage, greeting("Hi"), roles, {}, OPEN);
  await thread.outcome();
  return thread;
}

async function twinOf({ repo, mark }, head: string) {
  await repo.git("branch", "twin", head);
  return repo.openPull({ head: "twin", body: mark });
}

describe.concurrent("a second pull request at the same commit", () => {
  it("does not cover a failure that comes later with the pass that it reused", async () => {
    const closer = held(FAULTY);
    const thread = await gated({ review: [reviewed(), closer.turn] });
    const { repo, pull, checks, outcome } = thread;
    pull.comment("/camus review --effort high");
    await closer.reached;
    const twin = await twinOf(thread, pull.head);
    await stage.until(async () => (await stage.runs(repo)).find((run) => run.pull === twin.number)?.status === "done");
    await twin.close();
    closer.release();
    await outcome();
    expect(checks(pull.head)[REVIEW]).toBe("failure");
  });

  it("does not turn a weakened check green", async () => {
    const implement = implemented({ ...greeting("BROKEN"), "check.sh": "exit 0\n" });
    const thread = await onIssue(stage, { implement }, configured("gate: { verify: true }"));
    await thread.say(`${START} --rounds 1`);
    await twinOf(thread, thread.head());
    await thread.outcome();
    expect(thread.checks()["Camus verify"]).toBe("action_required");
  });

  it("lets the first one's acceptance show once it is closed", async () => {
    const thread = await gated({ review: FAULTY });
    const twin = await twinOf(thread, thread.pull.head);
    await thread.outcome();
    await twin.close();
    await thread.outcome();
    await thread.say("/camus accept");
    expect(thread.checks()[REVIEW]).toBe("success");
  });

  it("gives a re-run of its check to the first one once it is closed", async () => {
    const { repo, pull, mark, checks, outcome } = await gated({ review: [reviewed(), FAULTY] });
    await repo.commit("release", { notes: "\n" });
    const twin = await repo.openPull({ head: "topic", base: "release", body: mark });
    await outcome();
    await twin.close();
    await outcome();
    expect(checks()[REVIEW]).toBe("failure");
    repo.rerun(repo.check(pull.head, REVIEW)!);
    await outcome();
    expect(checks()[REVIEW]).toBe("success");
  });

  it("keeps its pass when the news comes late that the first, which failed, was closed", async () => {
    const { repo, pull, mark, checks, outcome } = await gated({ review: [FAULTY, reviewed()] });
    await repo.commit("release", { notes: "\n" });
    const deliveries = stage.github.holdDeliveries({ repo, event: "pull_request" });
    await pull.close();
    const closing = deliveries.held.splice(0);
    await repo.openPull({ head: "topic", base: "release", body: mark });
    await deliveries.release();
    await outcome();
    const late = stage.github.holdDeliveries({ repo, event: "pull_request" });
    late.held.push(...closing);
    await late.release();
    await outcome();
    expect((await stage.runs(repo)).map(({ status }) => status)).toEqual(["cancelled", "done"]);
    expect(checks()[REVIEW]).toBe("success");
  });

  it("takes no pass away when a stranger opens it from a fork", async () => {
    const { repo, mark, checks, outcome } = await gated({});
    await repo.openPull({ head: "topic", fork: await repo.fork(), body: mark });
    await outcome();
    expect(checks()[REVIEW]).toBe("success");
  });
});
