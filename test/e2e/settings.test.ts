// Options, configuration and notes that change while a thread goes on.
import { describe, expect, it } from "vitest";
import { byTask, QUICKLY, WHOLE } from "../support/features.js";
import { finding, implemented, reviewed } from "../support/models/index.js";
import { held } from "../support/pulls.js";
import { configured, greeting, onIssue, START } from "../support/thread.js";
import { useStage } from "../support/use-stage.js";

const stage = useStage();
const NO_APPLE = "test ! -f apple.txt";
const verifiedBy = (command: string) => ({ ".github/camus.yml": `verify: ${command}\n` });

describe.concurrent("a feature that is triggered again with other checks", () => {
  it.each([
    ["an option", async () => `--verify "${NO_APPLE}"`],
    ["the configuration", (repo) => repo.commit("main", verifiedBy(NO_APPLE)).then(() => "")],
  ])("keeps no pass of the old ones, when %s names them", async (_, change) => {
    const review = { [WHOLE]: reviewed({ findings: [finding({ code_location: "apple.txt:1" })] }) };
    const { repo, say, checks, lastSaid } = await onIssue(stage, byTask({ review }), {}, "- Add apple");
    expect(await say(`${QUICKLY} --rounds 1`)).toBe("needs_decision: round_cap");
    expect(await say(`${QUICKLY} ${await change(repo)}`)).toBe("needs_decision: verify_failed");
    await say("/camus accept");
    expect(lastSaid()).toContain("nobody overrides that");
    expect(checks()["Camus verify"]).toBe("failure");
  });

  it("drops the result of old ones that were under way", async () => {
    const files = { "check.sh": "test ! -f pear.txt || test ! -f apple.txt || sleep 4\n" };
    const list = "1. Add apple (depends on: none)\n2. Add pear (depends on: none)";
    const { repo, issue, say } = await onIssue(stage, byTask(), files, list);
    issue.comment(`${QUICKLY} --rounds 1`);
    await stage.until(async () => (await stage.runs(repo))[0]?.rounds.length);
    expect(await say(`${QUICKLY} --verify "${NO_APPLE}"`)).toBe("needs_decision: verify_failed");
  });
});

describe.concurrent("a retry", () => {
  it.each([
    ["the configuration", (repo) => repo.commit("main", configured()).then(() => "")],
    ["an option", async () => '--verify "sh check.sh"'],
  ])("of a feature's task passes a remedy in %s on to the tasks that follow", async (_, remedy) => {
    const { repo, say } = await onIssue(stage, byTask(), verifiedBy(NO_APPLE), "- Add apple\n- Add pear");
    expect(await say(`${QUICKLY} --rounds 1`)).toBe("needs_decision: verify_failed");
    expect(await say(`/camus retry ${await remedy(repo)}`)).toBe("done");
  });

  it("skips the plan only under the policy that allows it", async () => {
    const { say, lastSaid } = await onIssue(stage, { plan: { fault: 400 }, implement: implemented(greeting("Yo")) });
    await say("/camus");
    expect(await say("/camus retry --skip-plan")).toBe("failed: infra_error");
    expect(lastSaid()).toContain("--policy autonomous");
    expect(await say("/camus retry --skip-plan --policy autonomous")).toBe("done");
  });
});

it.concurrent("gives each task of a plan file a budget of its own", async () => {
  const implement = ({ index }) => ({ ...implemented({ [`${index}.txt`]: "\n" }), usage: { input: 20_000 } });
  const files = { "PLAN.md": "- Add one\n- Add two\n- Add three\n", ...configured("budget: { run_tokens: 70000 }") };
  const { say } = await onIssue(stage, { implement }, files);
  expect(await say("/camus --plan PLAN.md")).toBe("done");
});

it.concurrent("keeps a steering note out of the next run's brief", async () => {
  const writing = held(implemented(greeting("Yo")));
  const { repo, issue, script, ask, outcome } = await onIssue(stage, { implement: [writing.turn, implemented({})] });
  issue.comment(START);
  await writing.reached;
  await ask("/camus steer Leave the tests alone for now");
  writing.release();
  await outcome();
  repo.pulls()[0].comment("/camus Now add tests");
  await outcome();
  expect(script.callsOf("fix")[0].prompt).toContain("Leave the tests alone");
  expect(script.callsOf("implement")[1].text).not.toContain("Leave the tests alone");
});

it.concurrent("gives the maker a note that came in while it changed nothing", async () => {
  const idling = held(implemented({}));
  const { issue, script, ask, outcome } = await onIssue(stage, {
    implement: [idling.turn, implemented(greeting("Yo"))],
  });
  issue.comment(START);
  await idling.reached;
  await ask("/camus steer Look in index.js");
  idling.release();
  expect(await outcome()).toBe("done");
  expect(script.callsOf("implement")[1].prompt).toContain("Look in index.js");
});

it.concurrent("takes a make that finds nothing to do for no pass, and names a way on", async () => {
  const files = { ".github/camus.yml": null, Makefile: "test:\n\tsh check.sh\n", "test/data.txt": "\n" };
  const { say, lastSaid } = await onIssue(stage, { implement: implemented(greeting("BROKEN")) }, files);
  expect(await say(`${START} --rounds 1`)).toBe("needs_decision: verify_inconclusive");
  expect(lastSaid()).toContain(".PHONY");
  expect(await say('/camus retry --verify "make -B test"')).toBe("needs_decision: verify_failed");
});
