import { describe, expect, it } from "vitest";
import { DiffTooLarge } from "../../src/workspace/changes.js";
import { Workspaces } from "../../src/workspace/workspaces.js";
import { openSandbox, temporaryFolders } from "../sandbox/fixture.js";
import { AUTHOR, Upstream } from "./fixture.js";

const folder = temporaryFolders();
const sandbox = await openSandbox(folder());
const emptyMirror = () => new Workspaces(folder(), sandbox).mirror(1);
const UNKNOWN = "1".repeat(40);

/** A mirror of a repository with one commit for each script. */
async function history<Scripts extends string[]>(...scripts: Scripts) {
  const upstream = new Upstream(folder());
  const commits = scripts.map((script) => upstream.commit(script)) as { [Index in keyof Scripts]: string };
  const mirror = await emptyMirror();
  await mirror.fetch(upstream.remote, commits);
  return { upstream, mirror, commits };
}

describe("reading", () => {
  it("answers questions about history", async () => {
    const { mirror, commits } = await history("echo 1 > a", "echo 2 > a", "git checkout -q HEAD~; echo 3 > a");
    const [root, left, right] = commits;
    const tree = await mirror.treeOf(left);
    const orphan = await mirror.commit({ tree, parents: [], message: "Alone", author: AUTHOR });
    const child = await mirror.commit({ tree, parents: [left], message: "# é\n\nBody\0\n", author: AUTHOR });
    expect([await mirror.has(left), await mirror.has(UNKNOWN)]).toEqual([true, false]);
    expect([await mirror.mergeBase(left, right), await mirror.mergeBase(left, orphan)]).toEqual([root, null]);
    expect([await mirror.isAncestor(root, left), await mirror.isAncestor(left, right)]).toEqual([true, false]);
    expect(await mirror.git.line(["log", "-1", "--format=%T %P %B", child])).toBe(`${tree} ${left} # é

Body`);
    await expect(mirror.isAncestor(UNKNOWN, left)).rejects.toThrow(UNKNOWN);
    await expect(mirror.treeOf("--output=x")).rejects.toThrow("not a git revision");
  });

  it("tells a missing file from a missing commit", async () => {
    const { mirror, commits } = await history("mkdir d; printf '\\0\\377' > d/$'a\\nb'; : > empty");
    expect(await mirror.readFile(commits[0], "./d/a\nb")).toEqual(Buffer.from([0, 255]));
    expect(await mirror.readFile(commits[0], "empty")).toEqual(Buffer.alloc(0));
    for (const path of ["d", "absent", "../empty", ""]) expect(await mirror.readFile(commits[0], path)).toBeNull();
    await expect(mirror.readFile(UNKNOWN, "empty")).rejects.toThrow();
  });

  it("reads a file that is too large to remember, as often as asked", async () => {
    const { mirror, commits } = await history("head -c 5000000 /dev/zero > big");
    const read = async () => (await mirror.readFile(commits[0], "big"))?.length;
    expect([...(await Promise.all([read(), read()])), await read()]).toEqual([5e6, 5e6, 5e6]);
  });
});

describe("changes", () => {
  it("describes every kind of change, whatever attributes and contents claim", async () => {
    const { mirror, commits } = await history(
      "seq 50 > old; echo gone > gone; echo 1 > mode; echo 2 > type; echo '-- a' > 'é \"text\"'",
      `mv old renamed; rm gone type; chmod +x mode; ln -s mode type; printf '\\0' > binary; echo '* -diff' > .gitattributes
      printf '++ b\\rdiff --git a/x b/x\\nBinary files a and b differ\\n' > 'é "text"'`,
    );
    const changes = await mirror.changes(...commits);
    expect(changes).toMatchObject([
      { path: ".gitattributes", status: "added", oldMode: null, oldBlob: null, added: 1 },
      { path: "binary", status: "added", binary: true, added: 0 },
      { path: "gone", status: "deleted", mode: null, blob: null, removed: 1 },
      { path: "mode", status: "modified", oldMode: "100644", mode: "100755", added: 0 },
      { path: "renamed", oldPath: "old", status: "renamed", added: 0, removed: 0 },
      { path: "type", status: "modified", mode: "120000", added: 1, removed: 1 },
      { path: 'é "text"', binary: false, added: 2, removed: 1, patch: expect.stringContaining("\n--- a\n+++ b\r") },
    ]);
    expect(`${await mirror.readBlob(changes[2]?.oldBlob ?? "")}`).toBe("gone\n");
    expect(await mirror.changes(commits[0], commits[0])).toEqual([]);
  });

  it.each([
    ["10001 files", "seq 10001", "echo x"],
    ["48 MiB", "seq 49", "head -c 1048576 /dev/zero | tr '\\0' x"],
  ])("refuses a diff past the limit, naming %s", async (limit, names, content) => {
    const { upstream, mirror, commits } = await history("true");
    const big = upstream.sh(`blob=$(${content} | git hash-object -w --stdin)
      git commit-tree -m Big $(${names} | sed "s/^/100644 blob $blob\\t/" | git mktree)`);
    await mirror.fetch(upstream.remote, [big]);
    const error = await mirror.changes(commits[0], big).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(DiffTooLarge);
    expect(error.message).toContain(limit);
  });
});

describe("writing", () => {
  it("merges, replays from a chosen base, and names conflicts", async () => {
    const { mirror, commits } = await history(
      "echo 0 > a",
      "echo ours > a",
      "git checkout -q HEAD~; echo theirs > a",
      "echo b > b",
    );
    const [, ours, clashing, theirs] = commits;
    const conflicted = await mirror.merge(ours, theirs);
    expect(conflicted.conflicts).toEqual(["a"]);
    expect(`${await mirror.readFile(conflicted.tree, "a")}`).toMatch(/^<{7}.*\nours\n={7}\ntheirs\n>{7}/);
    const replayed = await mirror.merge(ours, theirs, clashing);
    expect(replayed.conflicts).toEqual([]);
    expect(await mirror.changes(ours, replayed.tree)).toMatchObject([{ path: "b", status: "added" }]);
    await expect(mirror.merge(ours, UNKNOWN)).rejects.toThrow(UNKNOWN);
  });

  it("grafts the named files and no others", async () => {
    const { mirror, commits } = await history("echo 1 | tee code old", "echo 2 > code; rm old; mkdir t; seq 9 > t/é");
    const tree = await mirror.graft(...commits, ["t/é", "old", "absent"]);
    expect(await mirror.changes(commits[0], tree)).toMatchObject([{ path: "old", status: "deleted" }, { path: "t/é" }]);
  });

  it("carries a commit to another mirror in a pack, and rejects a damaged or baseless one", async () => {
    const { upstream, mirror, commits } = await history("seq 1000 > a", "echo more >> a");
    const [base, head] = commits;
    const pack = await mirror.pack(head, [base]);
    const other = await emptyMirror();
    await expect(other.unpack(pack)).rejects.toThrow();
    await other.fetch(upstream.remote, [base]);
    await expect(other.unpack(pack.subarray(0, -30))).rejects.toThrow();
    expect(await other.has(head)).toBe(false);
    await other.unpack(pack);
    expect(await other.changes(base, head)).toMatchObject([{ path: "a", added: 1 }]);
  });
});
