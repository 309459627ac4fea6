import { describe, expect, it } from "vitest";
import { Receipt } from "../../schemas/receipt.js";
import { finding, fixed, implemented, reviewed } from "../support/models/index.js";
import { configured, GREEN, greeting, onIssue, START } from "../support/thread.js";
import { useStage } from "../support/use-stage.js";

const stage = useStage();
const POLITE = { "index.js": "export const greet = (name) => `Good day, ` + name;\n" };
const CAREFUL = { "index.js": "export const greet = (name) => `Good day, ` + (name || `friend`);\n" };
const conclusions = (checks) => Object.fromEntries(checks.map(({ name, conclusion }) => [name, conclusion]));

describe.concurrent("/camus on an issue", () => {
  it("ends in a ready pull request when the first round is clean", async () => {
    const { repo, issue, script } = await stage.issue({ implement: implemented(POLITE) });
    const command = issue.comment("/camus");

    expect(await stage.idle(repo)).toMatchObject({ kind: "task", status: "done" });
    const [pull, ...others] = repo.pulls();
    expect(others).toEqual([]);
    expect(pull).toMatchObject({ branch: "camus/issue-1", draft: false });
    expect(pull.body).toContain("Closes #1");
    expect(await repo.file(pull.head, "index.js")).toBe(POLITE["index.js"]);
    expect(conclusions(repo.checks(pull.head))).toEqual(GREEN);
    expect(command.reactions).toEqual(["eyes"]);
    expect(script.calls.map(({ role }) => role)).toEqual(["plan", "implement", "review"]);
  });

  it("fixes a finding with three Claude runs and two Codex runs, in few requests", async () => {
    const { repo, issue, script } = await stage.issue({
      implement: implemented(POLITE),
      review: [reviewed({ findings: [finding()] }), reviewed()],
      fix: fixed(CAREFUL),
    });
    issue.comment("/camus");

    expect(await stage.idle(repo)).toMatchObject({ status: "done" });
    expect(script.calls.map(({ role, resumed }) => [role, resumed])).toEqual([
      ["plan", false],
      ["implement", true],
      ["review", false],
      ["fix", true],
      ["review", false],
    ]);
    const [pull] = repo.pulls();
    const [second, first] = await repo.log(`main..${pull.branch}`);
    expect(conclusions(repo.checks(first.sha))).toEqual({ "Camus review": "failure", "Camus verify": "success" });
    expect(conclusions(repo.checks(second.sha))).toEqual(GREEN);
    expect(pull.threads()).toMatchObject([{ path: "index.js", isResolved: true }]);
    const requests = stage.github.requests.filter((request) => request.repo === repo.fullName);
    expect(requests.filter(({ write }) => write).length).toBeLessThanOrEqual(20);
    expect(requests.filter(({ write }) => !write).length).toBeLessThanOrEqual(20);
  });

  it("starts by label, lets a nit pass, and leaves a decisions log and a receipt", async () => {
    const decisions = [{ what: "Say good day", why: "It suits every hour", alternative: "Good morning" }];
    const { repo, issue, outcome, posted, roles, head } = await onIssue(
      stage,
      {
        implement: implemented(POLITE, { summary: "Greet politely", decisions }),
        review: reviewed({ findings: [finding({ priority: 3, title: "A template would read better" })] }),
      },
      configured('commit: { template: "{type}: {subject}", signoff: true }'),
    );
    issue.label("camus");
    expect(await outcome()).toBe("done");
    expect(roles()).toBe("plan implement review");

    const [pull] = repo.pulls();
    expect(pull.threads()).toEqual([]);
    expect(pull.body).toMatch(/Greet politely.*Say good day.*It suits every hour.*Good morning/s);
    expect((await repo.log(head()))[0].message).toMatch(/^feat: Greet politely\n.*Signed-off-by: /s);
    expect(posted()).toEqual([
      expect.stringMatching(/^### Done.*<details>.*A template would read better/s),
      expect.stringContaining("#2 is ready for you"),
    ]);

    const json = /```json\n(.*?)\n```/s.exec(repo.check(head(), "Camus review")!.output.text!)![1];
    expect(Receipt.parse(JSON.parse(json))).toMatchObject({
      base: repo.head(),
      head: head(),
      tree: (await repo.git("rev-parse", `${head()}^{tree}`)).trim(),
      review: { passed: true, verdict: { files: ["index.js"], reviewer: { seen: { effort: "medium" } } } },
      verify: { passed: true, checks: [{ command: "sh check.sh", exitCode: 0 }] },
    });
  });

  it("gives the fixer red checks and findings together, and blocks on a P2 whatever the verdict", async () => {
    const findings = [finding({ priority: 2 }), finding({ priority: 3, title: "A template would read better" })];
    const { say, script, checks } = await onIssue(stage, {
      implement: implemented(greeting("BROKEN")),
      review: [reviewed({ findings, overall_correctness: "patch is correct" }), reviewed()],
      fix: fixed(CAREFUL),
    });
    expect(await say(START)).toBe("done");
    const [{ prompt }] = script.callsOf("fix");
    expect(prompt).toMatch(/Empty input is not handled.*index.js is broken/s);
    expect(prompt).not.toContain("A template would read better");
    expect(checks()).toEqual(GREEN);
  });

  it("opens no pull request when nothing was changed", async () => {
    const { repo, say, lastSaid, roles } = await onIssue(stage, {
      implement: implemented({}, { summary: "It is polite already" }),
    });
    expect(await say(START)).toBe("no_changes");
    expect(lastSaid()).toContain("It is polite already");
    expect([roles(), repo.branches(), repo.pulls()]).toEqual(["implement", ["main"], []]);
  });

  it("continues a finished task's pull request, and opens no second one", async () => {
    const { repo, say, script, checks } = await onIssue(stage, {
      implement: [implemented(POLITE), implemented(CAREFUL)],
    });
    await say(START);
    expect(await say(`${START} Cope with a missing name.`)).toBe("done");
    expect(script.callsOf("implement")[1].prompt).toContain("Cope with a missing name.");
    expect(repo.pulls()).toMatchObject([{ draft: false }]);
    expect(await repo.log("main..camus/issue-1")).toHaveLength(2);
    expect(checks()).toEqual(GREEN);
  });
});
