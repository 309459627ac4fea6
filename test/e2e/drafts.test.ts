// What an interrupted maker wrote is kept, but only for the files that it began from.
import { describe, expect, it } from "vitest";
import { byTask, QUICKLY, WHOLE } from "../support/features.js";
import { finding, fixed, implemented, reviewed } from "../support/models/index.js";
import { held } from "../support/pulls.js";
import { onIssue, START } from "../support/thread.js";
import { useStage } from "../support/use-stage.js";

const stage = useStage();
const against = (file: string) => [reviewed({ findings: [finding({ code_location: `${file}:1` })] }), reviewed()];
const breaksOff = (write: Record<string, string>) => ({ write, fault: 400 as const });

/** A feature that has failed while Claude resolved its conflict with the base. */
async function inConflict() {
  const writing = held(implemented({ "apple.txt": "ours\n" }));
  const roles = { implement: writing.turn, fix: breaksOff({ "apple.txt": "half resolved\n" }) };
  const feature = await onIssue(stage, roles, {}, "- Add apple");
  feature.issue.comment(QUICKLY);
  await writing.reached;
  await feature.repo.commit("main", { "apple.txt": "theirs\n" });
  writing.release();
  expect(await feature.outcome()).toBe("failed: infra_error");
  return feature;
}

describe.concurrent("a draft", () => {
  it("goes on after several interruptions, whatever the branch's last commit is called", async () => {
    const implement = [breaksOff({ one: "1\n" }), breaksOff({ two: "2\n" }), implemented({ three: "3\n" })];
    const { repo, say } = await onIssue(stage, { implement });
    await repo.commit("main", { zero: "0\n" }, { message: "Unfinished work" });
    expect(await say(START)).toBe("done");
    expect(await repo.pulls()[0].files()).toEqual(["one", "three", "two"]);
  });

  it("of a conflict's resolution goes on while the base stands still", async () => {
    const { repo, script, say, head } = await inConflict();
    script.roles.fix = fixed({});
    expect(await say("/camus retry")).toBe("done");
    expect(script.callsOf("fix").at(-1).prompt).toContain("was interrupted");
    expect(await repo.file(head(), "apple.txt")).toBe("half resolved\n");
  });

  it("of a conflict's resolution does not undo what the base has gained since", async () => {
    const { repo, script, say } = await inConflict();
    await repo.commit("main", { "precious.txt": "keep me\n" });
    script.roles.fix = fixed({ "apple.txt": "both\n" });
    expect(await say("/camus retry")).toBe("done");
    expect(script.callsOf("fix").at(-1).prompt).not.toContain("was interrupted");
    expect(await repo.pulls()[0].files()).toEqual(["apple.txt"]);
  });

  it("of a fix that is no longer wanted stays out of the merge with the base", async () => {
    const roles = { ...byTask({ review: { [WHOLE]: against("apple.txt") } }), fix: breaksOff({ half: "\n" }) };
    const { repo, script, say } = await onIssue(stage, roles, {}, "- Add apple");
    await say(QUICKLY);
    await repo.commit("main", { "apple.txt": "theirs\n", "precious.txt": "keep me\n" });
    script.roles.fix = fixed({ "apple.txt": "both\n" });
    await say("/camus dismiss F1 It is meant");
    expect(await say("/camus retry")).toBe("done");
    expect(await repo.pulls()[0].files()).toEqual(["apple.txt"]);
  });

  it("of one task does not undo another", async () => {
    const lists = (name: string) => implemented({ [`${name}.txt`]: "\n", "list.txt": `${name}\n` });
    const turns = { implement: { apple: lists("apple"), pear: lists("pear") }, review: { pear: against("pear.txt") } };
    const list = "1. Add apple (depends on: none)\n2. Add pear (depends on: none)";
    const { repo, script, say } = await onIssue(stage, { ...byTask(turns), fix: breaksOff({ half: "\n" }) }, {}, list);
    await say(QUICKLY);
    script.roles.fix = fixed({ "list.txt": "apple\npear\n" });
    await say("/camus dismiss --task 2 F1 It is meant");
    expect(await say("/camus retry --task 2")).toBe("done");
    expect(await repo.pulls()[0].files()).toEqual(["apple.txt", "list.txt", "pear.txt"]);
  });
});
