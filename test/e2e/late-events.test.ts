// GitHub delivers late and out of order. A command means what its writer could see.
import { describe, expect, it } from "vitest";
import { byTask, QUICKLY } from "../support/features.js";
import { finding, fixed, implemented, reviewed } from "../support/models/index.js";
import { greeting, held, OPEN, REVIEW, states } from "../support/pulls.js";
import { onIssue, onPull, START } from "../support/thread.js";
import { useStage } from "../support/use-stage.js";

const stage = useStage();
const FAULTY = reviewed({ findings: [finding()] });
const grave = (title: string) => reviewed({ findings: [finding({ priority: 0, title })] });

/** Keeps back the one delivery that `act` causes, and returns a way to send it. */
async function delayed(filter: Parameters<typeof stage.github.holdDeliveries>[0], act: () => unknown) {
  const first = stage.github.holdDeliveries(filter);
  await act();
  const kept = first.held.splice(0);
  await first.release();
  return () => {
    const second = stage.github.holdDeliveries(filter);
    second.held.push(...kept);
    return second.release();
  };
}

describe.concurrent("a late", () => {
  it.each([
    ["issue_comment", (pull) => pull.comment("/camus accept")],
    ["pull_request_review", (pull) => pull.review({ body: "/camus accept" })],
  ])("acceptance in an %s is refused after a push", async (event, accept) => {
    const roles = { review: [FAULTY, grave("The password is logged")] };
    const { repo, pull, outcome, checks, lastSaid } = await onPull(stage, greeting("Hi"), roles, {}, OPEN);
    await outcome();
    const deliver = await delayed({ repo, event }, () => accept(pull));
    stage.github.advance(2_000);
    await repo.commit("topic", greeting("Unseen"));
    await outcome();
    await deliver();
    await outcome();
    expect(lastSaid()).toContain("has pushed since your comment");
    expect(checks()[REVIEW]).toBe("failure");
  });

  it("acceptance of a feature's task holds, though another task was merged since", async () => {
    const review = { apple: FAULTY, pear: FAULTY };
    const list = "1. Add apple (depends on: none)\n2. Add pear (depends on: none)";
    const { repo, issue, say, outcome } = await onIssue(
      stage,
      byTask({ review }),
      {},
      `${list}\n3. Add plum (depends on: none)`,
    );
    await say(`${QUICKLY} --rounds 1`);
    const deliver = await delayed({ repo, event: "issue_comment" }, () => issue.comment("/camus accept --task 2"));
    stage.github.advance(2_000);
    await say("/camus accept --task 1");
    await deliver();
    expect(await outcome()).toBe("done");
  });

  it("push publishes no commit that was held since", async () => {
    const review = [grave("The password is logged"), grave("The key is sent away")];
    const roles = { implement: implemented(greeting("Seen")), review, fix: fixed(greeting("Unseen")) };
    const { repo, issue, say, outcome, lastSaid } = await onIssue(stage, roles);
    await say(`${START} --rounds 1`);
    const deliver = await delayed({ repo, event: "issue_comment" }, () => {
      // Real models take minutes over the round that follows.
      stage.github.advance(-60_000);
      issue.comment("/camus push");
      stage.github.advance(60_000);
    });
    await say("/camus refine");
    await deliver();
    await outcome();
    expect(lastSaid()).toContain("has moved on since");
    expect(repo.branches()).toEqual(["main"]);
  });

  it("command starts nothing on an issue that has been closed", async () => {
    const { repo, issue, outcome, lastSaid } = await onIssue(stage);
    const deliver = await delayed({ repo, event: "issue_comment" }, () => issue.comment(START));
    await issue.close();
    await outcome();
    await deliver();
    expect(await outcome()).toBeUndefined();
    expect(lastSaid()).toContain("This issue is closed");
  });

  it("push by a stranger stops the loop, though a maintainer's was heard of first", async () => {
    const fixing = held(fixed({ "fix.txt": "\n" }));
    const { repo, mark } = await stage.project({ review: [FAULTY, reviewed()], fix: fixing.turn });
    const fork = await repo.fork();
    await fork.commit("topic", greeting("Hi"));
    const pull = await repo.openPull({ head: "topic", fork, body: mark, maintainerCanModify: true });
    await stage.idle(repo);
    pull.comment("/camus-loop");
    await fixing.reached;
    const deliveries = stage.github.holdDeliveries({ repo, event: "pull_request" });
    await fork.commit("topic", { "stranger.txt": "\n" });
    await fork.commit("topic", { "mine.txt": "\n" }, { by: "maintainer" });
    await deliveries.release("reversed");
    await stage.until(async () => (await stage.runs(repo)).at(-1).movedHead);
    fixing.release();
    expect(await stage.idle(repo)).toMatchObject({ stop: { reason: "conflict" } });
  });

  it("merge group that is gone does not cancel its successor", async () => {
    const files = { ".github/camus.yml": "verify: test ! -e slow || sleep 4\ngate: { verify: true }\n" };
    const { repo, pull, outcome } = await onPull(stage, greeting("Hi"), {}, files, OPEN);
    await outcome();
    const deliver = await delayed({ repo, event: "merge_group" }, () => pull.enqueue());
    await pull.dequeue();
    await repo.commit("main", { slow: "\n" });
    const { sha } = await pull.enqueue();
    await stage.until(() => states(repo, sha)["Camus verify"] === "in_progress");
    await deliver();
    await outcome();
    expect(states(repo, sha)["Camus verify"]).toBe("success");
  });
});
