import { expect, it, vi } from "vitest";
import { publish } from "../../jobs/publish.js";
import { publicLedger } from "../../src/loop/standing.js";
import { pullBody } from "../../src/report/pull-request.js";
import {
  begun,
  checked,
  controlled,
  finding,
  fixed,
  implemented,
  makerTurn,
  onPull,
  pushed,
  reviewed,
  ruling,
  settled,
} from "../support/journal.js";
import { latch } from "../support/stage.js";
import { useRig } from "./rig.js";

const scene = useRig();
const REVIEW = "Camus review";
const FIXED = { finding: "F1", status: "fixed", notes: "Guarded it." } as const;

async function pullScene() {
  const parts = await scene();
  const head = await parts.change("first");
  const pull = await parts.repo.openPull({ head: "topic" });
  return { ...parts, head, pull, gate: () => parts.start(onPull("gate", pull.number, pull.head)) };
}

/** A task whose every step takes a minute, up to its last push. */
async function slowTask() {
  const parts = await scene();
  const { repo, base, change } = parts;
  const before = parts.github.requests.length;
  vi.useFakeTimers({ toFake: ["Date"] });
  const issue = repo.openIssue({ title: "Greet by name" });
  const run = await parts.start({ number: issue.number, thread: issue.number });
  const slowly = async (...steps: Parameters<typeof run.add>) => {
    for (const step of steps) {
      await run.show(step);
      vi.advanceTimersByTime(11_000);
      await run.show();
    }
  };
  await run.show();
  const plan = {
    tier: "standard",
    clarity: "clear",
    question: null,
    interpretations: [] as string[],
    plan: "Edit it.",
  } as const;
  const first = await change("first");
  await slowly(...begun(base), { type: "planned", ...makerTurn, plan }, implemented(first), reviewed([finding()]));
  const body = `Mine.\n\n${pullBody(await run.load())}`;
  const pull = await repo.openPull({ head: "topic", draft: true, body });
  await slowly(pushed(pull.number), ...checked());
  const second = await change("second");
  await slowly(fixed(second, FIXED), reviewed([], [ruling("F1", "resolved")]));
  expect(pull.threads().map(({ isResolved }) => isResolved)).toEqual([false]);
  await slowly(pushed(pull.number));
  await run.add(...checked());
  return { ...parts, before, issue, run, pull, first, second };
}

it("shows a task with one fix round in at most 16 writes", async () => {
  const { github, before, repo, issue, run, pull, first, second } = await slowTask();
  expect(pull.draft).toBe(true);
  await run.show(settled);
  await run.show({ type: "proved", proof: { outcome: "fail_on_base", tests: ["greet.test.js"] } });
  await run.show();

  const results = (commit: string) =>
    repo
      .checks(commit, { all: true })
      .map((one) => `${one.name}: ${one.conclusion}`)
      .sort();
  expect(results(first)).toEqual(["Camus review: failure", "Camus verify: success"]);
  expect(results(second)).toEqual(["Camus review: success", "Camus verify: success"]);
  expect(pull.draft).toBe(false);
  expect(pull.body).toMatch(/^Mine\.[\s\S]*Closes #1[\s\S]*Finished/);
  expect(pull.threads().map(({ isResolved }) => isResolved)).toEqual([true]);
  expect(issue.comments().map(({ body }) => body)).toEqual([
    expect.stringContaining("the new tests fail without this change"),
    expect.stringContaining(`#${pull.number} is ready`),
  ]);
  expect(await run.isOwed()).toBe(false);
  const requests = github.requests.slice(before);
  expect(requests.filter(({ write }) => write).length).toBeLessThanOrEqual(16);
  expect(requests.filter(({ write }) => !write).length).toBeLessThanOrEqual(4);
});

it("leaves the pull request a draft when its head is no longer the run's", async () => {
  const { run, pull, change } = await slowTask();
  await change("a person's");
  await run.show(settled);
  expect([pull.draft, await run.isOwed()]).toEqual([true, false]);
});

it("gates with checks and inline comments only, and follows a finding across pushes", async () => {
  const { repo, base, head, pull, gate, change, start } = await pullScene();
  const first = await gate();
  await first.show();
  expect(repo.checks(head)).toMatchObject([{ name: REVIEW, status: "queued", external_id: first.id }]);
  const outside = finding({ title: "Elsewhere", code_location: "other.js:9" });
  await first.show(...begun(base, null), reviewed([finding({ suggestion: "guarded" }), outside]));
  await first.show(settled);
  expect(repo.checks(head, { all: true })).toMatchObject([{ conclusion: "failure" }]);
  expect(repo.check(head, REVIEW)!.actions.map(({ identifier }) => identifier)).toEqual(["accept", "retry"]);
  expect(pull.threads()[0]!.comments[0]!.body).toContain("```suggestion\nguarded\n```");

  let last = first;
  for (const [review, isResolved] of [
    [reviewed([], [ruling("F1", "resolved"), ruling("F2", "resolved")]), true],
    [reviewed([finding()]), false],
  ] as const) {
    const ledger = publicLedger(await last.load());
    last = await start({ ...onPull("gate", pull.number, await change(`${isResolved}`)), ledger });
    await last.show(...begun(base, null), review, settled);
    await first.show();
    expect(pull.threads().map((thread) => thread.isResolved)).toEqual([isResolved]);
  }
  expect(pull.comments()).toEqual([]);

  await last.show(controlled({ name: "accept" }), settled);
  expect(repo.check(pull.head, REVIEW)).toMatchObject({ conclusion: "success", actions: [] });
});

it("closes a cancelled run's check, and never puts it over a newer run's", async () => {
  const { repo, base, head, gate } = await pullScene();
  const older = await gate();
  await older.show({ type: "claimed" });
  const newer = await gate();
  await newer.show(...begun(base, null), reviewed([finding()]), settled);
  await older.show(...begun(base, null), reviewed(), settled);
  expect(repo.checks(head, { all: true }).map(({ conclusion }) => conclusion)).toEqual(["cancelled", "failure"]);
  expect(repo.check(head, REVIEW)!.external_id).toBe(newer.id);

  const third = await gate();
  await third.show();
  await third.show(controlled({ name: "cancel" }, null));
  expect(repo.check(head, REVIEW)).toMatchObject({ conclusion: "cancelled", external_id: third.id });
});

it("creates nothing twice when every write works and then fails", async () => {
  const { github, repo, base, head, pull, start } = await pullScene();
  const run = await start({ ...onPull("gate", pull.number, head), by: "maintainer" });
  const fault = github.fault({ repo, when: ({ write }) => write, status: 502, afterApply: true, times: Infinity });
  await run.show();
  await run.show(...begun(base, null), reviewed([finding()]), settled);
  await run.show();
  expect(await run.isOwed()).toBe(true);
  fault.clear();
  await run.show();
  expect(await run.isOwed()).toBe(false);
  expect(pull.comments().map(({ body }) => body.split("\n")[0])).toEqual(
    Array(2).fill("### Stopped: the review found problems"),
  );
  expect([pull.reviews().length, repo.checks(head, { all: true }).length]).toEqual([1, 1]);
});

it("moves findings into the review's body when GitHub refuses their lines", async () => {
  const { github, repo, base, head, pull, gate } = await pullScene();
  github.fault({ repo, method: "POST", route: "/reviews", status: 422 });
  await (await gate()).show(...begun(base, null), reviewed([finding()]), settled);
  expect(pull.reviews().map(({ body }) => body)).toEqual([expect.stringContaining("throws a TypeError")]);
  expect(repo.check(head, REVIEW)!.conclusion).toBe("failure");
});

it("stays silent for as long as a rate limit asks", async () => {
  const { github, repo, gate, sent } = await pullScene();
  github.fault({ repo, rateLimit: "secondary", retryAfter: 30 });
  const run = await gate();
  await run.show();
  await run.show();
  expect([sent(true).length + sent(false).length, await run.isOwed()]).toEqual([1, true]);
});

it("keeps fifty runs within the write limits, and leaves results room", async () => {
  const { repo, base, start, sent } = await scene();
  const issues = Array.from({ length: 50 }, () => repo.openIssue({ title: "Work" }));
  const runs = await Promise.all(issues.map(({ number }) => start({ number, thread: number })));
  await Promise.all(runs.map((run) => run.show()));
  await Promise.all(runs.map((run) => run.show(...begun(base), controlled({ name: "cancel" }))));
  expect(sent(true).length).toBe(70);
  expect(issues.filter((issue) => issue.comments().length === 2).length).toBe(20);
});

it.each(["archive", "uninstall", "delete"] as const)("gives up after %s", async (end) => {
  const { repo, gate } = await pullScene();
  const run = await gate();
  repo[end]();
  await run.show();
  expect(await run.isOwed()).toBe(false);
});

it("withdraws a comment that lands after another publisher has posted it", async () => {
  const { github, deps, repo, start } = await scene();
  const issue = repo.openIssue({ title: "Work" });
  const run = await start({ number: issue.number, thread: issue.number });
  const client = deps.github.client((await run.load()).repo);
  const meanwhile = vi.fn().mockImplementationOnce(() => run.show());
  const hold = ({ method, url }) => method === "POST" && url.endsWith("/comments") && meanwhile();
  client.hook.before("request", hold);
  await run.show();
  client.hook.remove("request", hold);
  expect(github.requests.filter((one) => one.repo === repo.fullName && one.status === 201 && one.write)).toHaveLength(
    2,
  );
  expect(issue.comments()).toHaveLength(1);
});

it("posts the status again if someone deletes it", async () => {
  const { repo, start } = await scene();
  const issue = repo.openIssue({ title: "Work" });
  const run = await start({ number: issue.number, thread: issue.number });
  await run.show();
  issue.comments()[0]!.delete();
  await run.show(controlled({ name: "cancel" }, null));
  expect(issue.comments().map(({ body }) => body)).toEqual([expect.stringContaining("### Cancelled")]);
});

it("answers review threads once the commit is published", async () => {
  const { base, head, pull, start, change } = await pullScene();
  const { id } = await pull.reviewComment({ path: "index.js", line: 1, body: "Rename this." });
  const threads = [{ id: "T1", commentId: String(id), path: "index.js", start: 1, end: 1, remarks: [] }];
  const run = await start({
    ...onPull("pr_loop", pull.number, head),
    assignment: { kind: "feedback", threads, jobs: [] },
  });
  await run.show(...begun(base), implemented(await change("renamed"), [{ ...FIXED, finding: "T1" }]), reviewed());
  expect(pull.threads()[0]!.comments).toHaveLength(1);
  await run.show(pushed(pull.number));
  await run.show(...checked(), settled);
  expect(pull.threads()[0]!.comments.map(({ body }) => body)).toEqual([
    "Rename this.",
    expect.stringContaining("Addressed in"),
  ]);
});

it("posts a reply and a blockade once each, however often their jobs run", async () => {
  const { github, deps, repo, where, head, pull } = await pullScene();
  const jobs = [
    { kind: "reply", repo: where, number: pull.number, reviewComment: null, key: "reply", body: "Hello" },
    { kind: "blockade", repo: where, commit: head, key: "block", title: "Not reviewed", summary: "A fork" },
  ] as const;
  for (const job of jobs) {
    github.fault({ repo, when: ({ write }) => write, status: 502, afterApply: true });
    await expect(publish(job, deps)).rejects.toThrow();
    await publish(job, deps);
    await publish(job, deps);
  }
  expect(pull.comments()).toHaveLength(1);
  expect(repo.checks(head, { all: true })).toMatchObject([{ name: REVIEW, conclusion: "action_required" }]);
});

it("writes no more once another publisher has taken over", async () => {
  const { github, deps, repo, start } = await scene();
  const issue = repo.openIssue({ title: "Work" });
  const run = await start({ number: issue.number, thread: issue.number });
  github.fault({ repo, when: () => Boolean(deps.store.journal.lease(run.id, "publisher")) });
  await run.show(controlled({ name: "cancel" }));
  expect([issue.comments().length, await run.isOwed()]).toEqual([1, true]);
  await run.show();
  expect([issue.comments().length, await run.isOwed()]).toEqual([2, false]);
});

it("writes a check again that a frozen publisher's request has covered", async () => {
  const { github, repo, base, head, gate } = await pullScene();
  const run = await gate();
  const sent = latch();
  github.fault({
    repo,
    route: "POST /repos/{owner}/{repo}/check-runs",
    delayMs: 1_500,
    when: () => {
      sent.open();
      return true;
    },
  });
  const frozen = run.show();
  await sent.opened;
  await run.show(...begun(base, null), reviewed(), settled);
  await frozen;
  await run.show();
  expect(repo.check(head, "Camus review")?.conclusion).toBe("success");
  expect(repo.checks(head, { all: true }).filter(({ status }) => status !== "completed")).toEqual([]);
});
