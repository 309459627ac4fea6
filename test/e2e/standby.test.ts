import { describe, expect, it } from "vitest";
import { processesWith } from "../sandbox/fixture.js";
import { finding, fixed, implemented, planned, type Roles, reviewed } from "../support/models/index.js";
import { latch } from "../support/stage.js";
import { greeting } from "../support/thread.js";
import { useStage } from "../support/use-stage.js";

const stage = useStage();

/** A task whose first review is held until the fixer stands by. */
async function inReview(verdict, roles: Roles = {}) {
  const held = latch();
  const fixers: number[][] = [];
  const { repo, issue, script } = await stage.issue({
    implement: implemented(greeting("Good day")),
    review: [{ ...verdict, until: held.opened }, reviewed()],
    fix: () => {
      fixers.push(claudes());
      return { ...fixed(greeting("Good evening")), run: ["cat index.js"] };
    },
    ...roles,
  });
  const ofSession = () => processesWith(`--resume=${script.calls[0].session}`);
  const claudes = () => ofSession().flatMap(({ pid, line }) => (line.startsWith("/run/camus/cli/") ? [pid] : []));
  issue.comment("/camus");
  await stage.until(() => script.callsOf("review").length);
  const waiting = await stage.until(() => claudes()[0]);
  return { repo, issue, script, waiting, fixers, ofSession, release: held.open };
}

describe.concurrent("the fixer that stands by during a review", () => {
  it("asks no model anything, and then makes the fix with the findings and a note given since", async () => {
    const { repo, issue, script, waiting, fixers, release } = await inReview(reviewed({ findings: [finding()] }));
    issue.comment("/camus steer Keep it short");
    await stage.until(async () => (await stage.runs(repo))[0].guidance.length);
    expect(script.calls.map(({ role }) => role)).toEqual(["plan", "implement", "review"]);
    release();

    expect(await stage.idle(repo)).toMatchObject({ status: "done" });
    expect(fixers).toEqual([[waiting]]);
    const [fix] = script.callsOf("fix");
    expect(fix.resumed).toBe(true);
    expect(fix.prompt).toMatch(/Keep it short.*Empty input is not handled/s);
    expect(await repo.git("show", "camus/issue-1:index.js")).toContain("Good evening");
  });

  it("gives way to the top model after a P0", async () => {
    const verdict = reviewed({ findings: [finding({ priority: 0 })] });
    const { repo, script, waiting, fixers, release } = await inReview(verdict, { plan: planned({ tier: "trivial" }) });
    release();

    expect(await stage.idle(repo)).toMatchObject({ status: "done" });
    expect(script.callsOf("fix").map(({ model }) => model)).toEqual([expect.stringContaining("opus")]);
    expect(fixers).toEqual([[expect.any(Number)]]);
    expect(fixers[0]).not.toContain(waiting);
  });

  it("is replaced if it dies, at the cost of no attempt", async () => {
    const { repo, waiting, ofSession, release } = await inReview(reviewed({ findings: [finding()] }));
    process.kill(waiting, "SIGKILL");
    await stage.until(() => ofSession().length === 0);
    release();

    const run = await stage.idle(repo);
    expect(run.status).toBe("done");
    expect(run.timeline.filter(({ step }) => step === "fix")).toHaveLength(1);
  });

  it.each([
    ["done", ({ release }) => release()],
    ["cancelled", ({ issue }) => issue.comment("/camus cancel")],
  ])("is gone once the run is %s", async (status, end) => {
    const task = await inReview(reviewed());
    end(task);

    expect(await stage.idle(task.repo)).toMatchObject({ status });
    expect(task.ofSession()).toEqual([]);
    expect(task.script.callsOf("fix")).toEqual([]);
  });
});
