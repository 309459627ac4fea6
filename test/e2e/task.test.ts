import { describe, expect, it } from "vitest";
import { finding, fixed, implemented, reviewed } from "../support/models/index.js";
import { useStage } from "../support/use-stage.js";

const stage = useStage();
const POLITE = { "index.js": "export const greet = (name) => `Good day, ` + name;\n" };
const CAREFUL = { "index.js": "export const greet = (name) => `Good day, ` + (name || `friend`);\n" };
const conclusions = (checks) => Object.fromEntries(checks.map(({ name, conclusion }) => [name, conclusion]));
const GREEN = { "Camus review": "success", "Camus verify": "success" };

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
});
