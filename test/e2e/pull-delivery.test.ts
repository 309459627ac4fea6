import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, it } from "vitest";
import { bareEnv } from "../support/camus.js";
import { submodules } from "../support/content.js";
import { finding, fixed, implemented, reviewed } from "../support/models/index.js";
import { GREEN, greeting, held, lastComment, OPEN, REVIEW, states } from "../support/pulls.js";
import { useStage } from "../support/use-stage.js";

const stage = useStage();
const CHANGE = greeting("Hi");
const MENDED = greeting("Hey");
const ODD_WORK = [
  "printf 'a\\0\\377' > blob.bin; printf 'one\\r\\ntwo\\351' > dos.txt; : > empty",
  "chmod +x check.sh; ln -s index.js link; mv old.txt 'new \"name\" é.txt'",
];
const OLD = { "old.txt": "Old\n" };

/** Does what the comment says with its patch, in a clone, and returns the tree that results. */
async function followAdvice(repo, comment: string) {
  const [, command, , block] = /and run `([^`]+)`\.\s+(`{3,})\w*\n([\s\S]*?)\n\2\n/.exec(comment)!;
  const cwd = join(stage.dir, `clone-${repo.id}`);
  const run = execa({ env: bareEnv(stage.dir), extendEnv: false });
  await run`git clone -q -b topic ${repo.dir} ${cwd}`;
  writeFileSync(join(cwd, "camus.patch"), block);
  return (await run({ cwd })`sh -ec ${`${command} >&2; git write-tree`}`).stdout;
}

describe.concurrent("work that cannot be pushed", () => {
  const obstacles = {
    "is protected": (repo) => repo.protect("topic"),
    '"pull_request" rule': (repo) => repo.addRuleset({ branches: ["top*"], rules: ["pull_request"] }),
  };

  it.each([
    ["is protected", []],
    ['"pull_request" rule', ODD_WORK],
  ])("is offered as a patch, and published by retry: %s", async (cause, run) => {
    const implement = held({ ...implemented(MENDED), run });
    const { repo, pull, script } = await stage.pull(CHANGE, { implement: implement.turn }, OLD);
    const [start, lift] = [pull.head, obstacles[cause](repo)];
    pull.comment("/camus be warmer");
    await stage.until(() => lastComment(pull).includes("cannot push to this branch"));
    implement.release();
    expect(await stage.idle(repo)).toMatchObject({ status: "failed", stop: { reason: "push_refused" } });
    expect(lastComment(pull).replaceAll("\\", "")).toContain(cause);
    expect(pull.head).toBe(start);
    expect(Object.values(states(repo, start))).not.toContain("success");
    const patched = await followAdvice(repo, lastComment(pull));

    lift();
    pull.comment("/camus retry");
    expect(await stage.idle(repo)).toMatchObject({ status: "done" });
    expect(await repo.git("rev-parse", "topic^{tree}")).toBe(patched);
    expect(await repo.file("topic", "index.js")).toBe(MENDED["index.js"]);
    expect(states(repo, pull.head)).toEqual(GREEN);
    expect(script.calls).toHaveLength(2);
  });

  it.each([
    ["enableAutoMerge", "set to merge by itself"],
    ["enqueue", "in the merge queue"],
  ])("includes work on a pull request that would merge unseen: %s", async (action, cause) => {
    const implement = held(implemented(MENDED));
    const { repo, pull } = await stage.pull(CHANGE, { implement: implement.turn });
    const start = pull.head;
    pull.comment("/camus be warmer");
    await implement.reached;
    pull.ready();
    await pull[action]();
    implement.release();
    await stage.idle(repo);
    expect(lastComment(pull)).toContain(cause);
    expect(pull.head).toBe(start);
    // The loop took the gate's place, so it owes this head a check.
    expect(states(repo, start)[REVIEW]).toBe("action_required");
  });

  it("includes a workflow file, until the App may write one", async () => {
    const workflow = { ".github/workflows/ci.yml": "on: push\n" };
    const { repo, pull, script } = await stage.pull(CHANGE, { implement: implemented(workflow) });
    pull.comment("/camus add a workflow");
    expect(await stage.idle(repo)).toMatchObject({ stop: { reason: "push_refused" } });
    expect(script.calls[0].instructions).toContain(".github/workflows");
    expect(lastComment(pull)).toMatch(/no workflows permission[\s\S]*\+on: push/);

    repo.installation.permissions = { ...repo.installation.permissions, workflows: "write" };
    pull.comment("/camus retry");
    await stage.idle(repo);
    expect(await repo.file("topic", ".github/workflows/ci.yml")).toBe("on: push\n");
    expect(script.calls).toHaveLength(2);
  });

  it("includes anything for the default branch", async () => {
    const { repo, mark } = await stage.project({ implement: implemented(MENDED) });
    await repo.git("branch", "release", "main");
    const trunk = await repo.commit("main", CHANGE);
    const pull = await repo.openPull({ head: "main", base: "release", body: mark, draft: true });
    pull.comment("/camus be warmer");
    await stage.idle(repo);
    expect(lastComment(pull)).toContain("never pushes to the default branch");
    expect(repo.head()).toBe(trunk);
  });
});

describe.concurrent("what git allows", () => {
  it("signs each round's commit with the reviewed tree, on a branch with an odd name and an expired token", async () => {
    const branch = "fix/$(id);é#1%2F&'x'";
    const second = held(fixed(greeting("Ho")));
    const roles = {
      implement: { ...implemented(MENDED), run: ODD_WORK },
      review: [reviewed({ findings: [finding()] }), reviewed()],
      fix: second.turn,
    };
    const { repo, mark, script } = await stage.project(roles, OLD);
    await repo.commit(branch, CHANGE);
    repo.addRuleset({ branches: ["~ALL"], rules: ["required_signatures"] });
    const pull = await repo.openPull({ head: branch, body: mark, draft: true });
    pull.comment("/camus be warmer");
    await second.reached;
    pull.ready();
    stage.github.expireTokens(repo);
    second.release();
    const run = await stage.idle(repo);

    expect(run).toMatchObject({ kind: "pr_loop", status: "done" });
    const [last, first] = await repo.log(pull.head);
    expect([last, first]).toMatchObject([{ verified: true, tree: run.tip!.tree }, { verified: true }]);
    expect(states(repo, first.sha)[REVIEW]).toBe("failure");
    expect(states(repo, last.sha)).toEqual(GREEN);
    expect(pull.threads()).toMatchObject([{ isResolved: true }]);
    expect(script.calls).toHaveLength(4);
  });

  it("reviews and fixes among odd names, modes, submodules and LFS pointers, and leaves them as they are", async () => {
    const name = '-rf "a b":1\\é*.js';
    const lib = await stage.github.createRepo({ files: { README: "A library\n" } });
    const odd = {
      [name]: "odd();\n",
      "line\nfeed": "x\r\n",
      "tool.sh": { content: "exit\n", mode: "100755" },
      link: { symlink: "../outside" },
      "latin.txt": Buffer.from([0xe9, 0x0a]),
      ...submodules({ lib }),
      ".gitattributes": "*.png filter=lfs diff=lfs merge=lfs -text\n* text=auto\n",
    };
    const { repo, mark, script } = await stage.project({
      review: [reviewed({ findings: [finding({ code_location: `${name}:1` })] }), reviewed()],
      fix: fixed({ [name]: "even();\n" }),
    });
    const branch = "-x/$(id)`é`";
    const start = await repo.commit(branch, { ...odd, "art.png": repo.lfs("pixels") });
    const pull = await repo.openPull({ head: branch, body: mark, draft: true });
    pull.comment("/camus-loop");
    await stage.idle(repo);

    expect(script.calls[0].prompt).toContain(`+Subproject commit ${lib.head()}`);
    expect(repo.check(start, REVIEW)!.output.summary).toContain("Codex reviewed 9 files");
    expect(pull.threads()).toMatchObject([{ path: name, isResolved: true }]);
    expect((await repo.git("diff", "--name-only", "-z", start, pull.head)).split("\0")).toEqual([name, ""]);
    expect(states(repo, pull.head)).toEqual(GREEN);
  });
});

describe.concurrent("a large diff", () => {
  const files = (count: number, text: string) =>
    Object.fromEntries(Array.from({ length: count }, (_, n) => [`src/${n % 50}/f${n}.js`, text]));

  it("of 3,000 files and 102,000 lines is reviewed in parts, side by side, and one bad part blocks", async () => {
    const second = held(reviewed());
    const review = ({ prompt }) => {
      if (prompt.includes("part 1 of")) return { ...reviewed(), until: second.reached };
      if (prompt.includes("part 2 of")) return second.turn();
      return reviewed({ findings: [finding({ code_location: "src/9/f959.js:34" })] });
    };
    second.release();
    const { repo, pull, script } = await stage.pull(files(3_000, "a\n".repeat(34)), { review }, {}, OPEN);
    await stage.idle(repo);

    const given = script.calls.flatMap(({ prompt }) => prompt.match(/^diff --git .*/gm));
    expect([given.length, new Set(given).size]).toEqual([3_000, 3_000]);
    const { conclusion, output } = repo.check(pull.head, REVIEW)!;
    expect(conclusion).toBe("failure");
    expect(output.summary).toContain(`Codex reviewed 3,000 files in ${script.calls.length} parts`);
  });

  it("past the limit is refused without a model, and blocks until it is overridden", async () => {
    const { repo, pull, script } = await stage.pull(files(10_001, "a\n"), {}, {}, OPEN);
    await stage.idle(repo);
    const { conclusion, output } = repo.check(pull.head, REVIEW)!;
    expect(conclusion).toBe("action_required");
    expect(output.title).not.toContain("budget");
    expect(output.summary).toContain("at most 10000");

    pull.comment("/camus override it is a vendored copy");
    await stage.idle(repo);
    expect(states(repo, pull.head)).toEqual({ [REVIEW]: "success" });
    expect(script.calls).toEqual([]);
  });
});
