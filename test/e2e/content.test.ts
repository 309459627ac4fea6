import { describe, expect, it } from "vitest";
import { LFS_RULE, submodules } from "../support/content.js";
import { lfsPointer } from "../support/github/git/lfs.js";
import { fixed } from "../support/models/index.js";
import { GREEN, greeting, lastComment, REVIEW, states } from "../support/pulls.js";
import { useStage } from "../support/use-stage.js";

const stage = useStage();
const BLOCKED = { [REVIEW]: "success", "Camus verify": "action_required" };
const roles = (script) => script.calls.map(({ role }) => role);

describe.concurrent("submodules and LFS files", () => {
  it("reach the install, the checks and Claude, who is told to undo a change to them", async () => {
    const lib = await stage.github.createRepo({ files: { word: "Howdy\n" } });
    const { repo, pull, script } = await stage.pull(
      { ...greeting("Hi"), ...LFS_RULE, "word.bin": lfsPointer("Howdy\n").text },
      {
        fix: [
          { ...fixed({}), run: ["echo Hi | tee lib/word word.bin"] },
          { ...fixed(greeting("Howdy")), run: ["git checkout lib word.bin; cat lib/word"] },
        ],
      },
      {
        ".github/camus.yml": "setup: cp lib/word built\nverify: cmp built word.bin && grep -f built index.js\n",
        ...submodules({ lib }),
      },
    );
    repo.lfs("Howdy\n");
    const start = pull.head;
    pull.comment("/camus-loop");
    expect(await stage.idle(repo)).toMatchObject({ status: "done" });
    expect(roles(script)).toEqual(["review", "fix", "fix", "review"]);
    expect(script.calls[2].prompt).toContain("cannot be committed: lib/word, word.bin.");
    expect(script.calls[2].outputs.at(-1)).toContain("Howdy");
    expect(await repo.git("log", "--format=", "--name-only", `${start}..${pull.head}`)).toBe("index.js");
    expect(states(repo, pull.head)).toEqual(GREEN);
  });

  it("that cannot be fetched are named as the cause, until a retry finds them", async () => {
    const lib = await stage.github.createRepo({ files: { word: "Howdy\n" } });
    const { repo, pull, script } = await stage.pull(greeting("Hi"), undefined, {
      ".github/camus.yml": "verify: test -e lib/word\n",
      ...submodules({ lib: { url: "../unborn.git", gitlink: lib.head()! } }),
    });
    pull.comment("/camus-loop");
    expect(await stage.idle(repo)).toMatchObject({ stop: { reason: "verify_inconclusive" } });
    expect(lastComment(pull)).toMatch(/submodule lib is in a repository that the App cannot read.*Check its URL/s);
    expect(states(repo, pull.head)).toEqual(BLOCKED);

    await stage.github.createRepo({ name: "unborn", from: lib.dir });
    pull.comment("/camus retry");
    expect(await stage.idle(repo)).toMatchObject({ status: "done" });
    expect(roles(script)).toEqual(["review"]);
  });

  it("that a change adds, and that cannot be fetched, leave it unverified though the checks would pass", async () => {
    const secret = await stage.github.createRepo({ private: true, files: { key: "key\n" } });
    const { repo, pull, script } = await stage.pull(submodules({ secret }));
    pull.comment("/camus-loop");
    expect(await stage.idle(repo)).toMatchObject({ stop: { reason: "verify_inconclusive" } });
    expect(lastComment(pull)).toContain("submodule secret is not public");
    expect(states(repo, pull.head)).toEqual(BLOCKED);
    expect(roles(script)).toEqual(["review"]);
  });
});
