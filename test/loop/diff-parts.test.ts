import fc from "fast-check";
import { describe, expect, it } from "vitest";
import type { FileChange } from "../../schemas/change.js";
import { type DiffLimits, splitDiff } from "../../src/loop/diff-parts.js";
import { ignoredAmong } from "../../src/steps/ignore.js";
import { lines, scratchRepo } from "./diff-parts-repo.js";

const repo = scratchRepo();
const LIMITS = { ignored: new Set<FileChange>(), maxChars: 1_000, maxParts: 1_000 };

function change(path: string, count = 1, rest: Partial<FileChange> = {}): FileChange {
  const patch = `diff --git a/${path} b/${path}\n@@ -0,0 +1,${count} @@\n${lines(count, "+line")}`;
  const blobs = { oldMode: "100644", mode: "100644", oldBlob: "1", blob: "2" };
  return { path, oldPath: path, status: "modified", ...blobs, binary: false, patch, added: count, removed: 0, ...rest };
}

function split(changes: FileChange[], { ignore = [], ...limits }: Partial<DiffLimits> & { ignore?: string[] } = {}) {
  const result = splitDiff(changes, { ...LIMITS, ...limits, ignored: ignoredAmong(changes, ignore) });
  if (result.kind !== "parts") throw new Error(result.cause);
  return result;
}

describe("splitting", () => {
  it("keeps files whole and in order", () => {
    const [a, b, c] = [change("a", 40), change("b", 40), change("c", 40)];
    expect(split([a, b, c]).parts).toEqual([
      { files: ["a", "b"], diff: a.patch + b.patch },
      { files: ["c"], diff: c.patch },
    ]);
  });

  it("gives pieces from which git rebuilds the file", async () => {
    const file = fc.array(fc.constantFrom("a\n", "b\n", "@@ -1 +1 @@\n", "diff --git x\n", "\\ c\r\n", "\n", "end"), {
      minLength: 60,
      maxLength: 200,
    });
    const property = fc.asyncProperty(file, file, async (old, fresh) => {
      const [before, after] = [{ f: old.join("") }, { f: fresh.join("") }];
      const changes = await repo.changes(before, after);
      const diffs = split(changes, { maxChars: 350 }).parts.map((part) => part.diff);
      const body = (diff: string) => diff.slice(diff.indexOf("\n@@ ") + 1);
      const header = changes[0]?.patch.split(/(?<=\n)@@ /)[0];
      expect(diffs.length).toBeGreaterThan(1);
      expect(diffs.filter((diff) => diff.length > 350 || !diff.startsWith(`${header}@@`))).toEqual([]);
      expect(repo.leadsTo(header + diffs.map(body).join(""), before, after)).toBe(true);
    });
    await fc.assert(property, { seed: 1, numRuns: 5, endOnFailure: true });
  });

  it("numbers the pieces of a new file truly", async () => {
    const { parts } = split(await repo.changes({}, { f: lines(300) }));
    expect(parts.length).toBeGreaterThan(3);
    for (const { diff } of parts) expect(diff).toMatch(/@@ -0,0 \+(\d+),\d+ @@\n\+ {2}line \1\n/);
  });

  it("keeps both halves of a file that became a symlink", async () => {
    const { parts } = split(await repo.changes({ f: lines(200) }, { f: { mode: "120000", content: "target" } }));
    expect(parts.map((part) => part.diff).join("")).toMatch(/- {2}line 200\n.*new file mode 120000.*\+target/s);
  });

  it("covers 3,000 files and a file of 100,000 lines", () => {
    const changes = [...Array.from({ length: 3_000 }, (_, n) => change(`src/${n}.ts`, 5)), change("big", 100_000)];
    const { parts } = split(changes, { maxChars: 200_000 });
    expect(new Set(parts.flatMap((part) => part.files)).size).toBe(3_001);
    expect(parts.flatMap((part) => part.diff.match(/\n\+line/g))).toHaveLength(115_000);
  });

  it.each([
    ["too many parts", [change("a", 500)], "does not fit in 2 reviews"],
    [
      "a line that no part holds",
      [change("a", 1, { patch: `diff\n@@ -0,0 +1 @@\n+${"x".repeat(999)}\n` })],
      "a has a line",
    ],
  ])("refuses %s", (_, changes, cause) => {
    expect(splitDiff(changes, { ...LIMITS, maxParts: 2 })).toEqual({
      kind: "too_large",
      cause: expect.stringContaining(cause),
    });
  });
});

describe("files that git calls binary", () => {
  const NOISE = Buffer.from(Array.from({ length: 512 }, (_, n) => n % 256));
  const noisy = (text: string) => Buffer.concat([Buffer.from(text), NOISE]);

  it("are shown if they are text, whatever their names, and else listed as unread", async () => {
    const changes = await repo.changes(
      {
        edited: `\0${lines(9)}`,
        gone: "\0\nrisk 1\n",
        "gone.png": NOISE.subarray(0, 20),
        link: "\0",
        mended: noisy("old"),
      },
      {
        "a and b.envrc": "# \0\nrisk 2\n",
        edited: `\0${lines(9)}risk 3\n`,
        latin: Buffer.from("# caf\xe9 au lait \0\nrisk 4\n", "latin1"),
        link: { mode: "120000", content: "risk 5" },
        "logo.png": NOISE,
        mended: "risk 6\n",
        "noisy.JS": noisy("risk 7\n"),
        padded: `${"\0".repeat(9_000)}\nrisk 8\n`,
        script: noisy("#!/bin/sh\nrisk 9\n"),
        wide: Buffer.from("risk 0\n", "utf16le"),
      },
    );
    const { parts, leftOut } = split(changes, { maxChars: 100_000 });
    const diff = parts[0].diff.replaceAll("\0", "");
    expect(
      diff
        .match(/(?<=^[-+]risk )\d/gm)!
        .sort()
        .join(""),
    ).toBe("0123456789");
    expect(diff).toContain("--- /dev/null\n+++ b/a and b.envrc\n@@ -0,0 +1,2 @@");
    expect(diff).toContain("Binary files /dev/null and b/logo.png differ");
    expect(parts[0].files).not.toContain("logo.png");
    expect(leftOut).toEqual([{ path: "logo.png", why: "binary" }]);
  });
});

describe("ignore", () => {
  it.each<[string[], string, boolean]>([
    [["*.snap"], "test/deep/a.snap", true],
    [["docs/"], "docs/a/b.md", true],
    [["/docs"], "docs/.hidden", true],
    [["/docs"], "src/docs/a.md", false],
    [["./docs/**"], "docs/a.md", true],
    [["**/*.{png,svg}"], "a.svg", true],
    [["docs/**", "!docs/api.md"], "docs/api.md", false],
    [["docs/**", "!docs/api.md"], "src/a.ts", false],
    [["!", "/", "./"], "src/a.ts", false],
    ...[
      "package.json",
      "a/Cargo.toml",
      "makefile",
      ".github/workflows/ci.yml",
      ".gitlab-ci.yml",
      "requirements-dev.txt",
    ].map((path): [string[], string, boolean] => [["**"], path, false]),
  ])("%j hides %s: %s", (ignore, path, isHidden) => {
    expect(split([change(path)], { ignore }).leftOut).toEqual(isHidden ? [{ path, why: "ignored" }] : []);
  });

  it.each([
    ["src/a.ts", "docs/a.ts", 1],
    ["docs/a.ts", "src/a.ts", 1],
    ["docs/package.json", "docs/b.json", 1],
    ["docs/a.md", "docs/b.md", 0],
  ])("reviews a rename from %s to %s in %i parts", (oldPath, path, count) => {
    expect(split([change(path, 1, { oldPath, status: "renamed" })], { ignore: ["docs"] }).parts).toHaveLength(count);
  });
});

describe("generated files", () => {
  it("leaves out only as many as it takes to fit one part", () => {
    const { parts, leftOut } = split([change("a.ts"), change("go.sum"), change("web/yarn.lock", 500)]);
    expect(parts.map((part) => part.files)).toEqual([["a.ts", "go.sum"]]);
    expect(leftOut).toEqual([{ path: "web/yarn.lock", why: "generated" }]);
  });

  it.each([
    ["the diff fits", [change("a.ts"), change("yarn.lock")]],
    ["nothing else changed", [change("yarn.lock", 500)]],
    ["the change adds it", [change("a.ts"), change("a.min.js", 500, { status: "added" })]],
    ["the change names it", [change("a.ts"), change("a.min.js", 500, { status: "renamed", oldPath: "a.js" })]],
    ["it becomes executable", [change("a.ts"), change("a.min.js", 500, { mode: "100755" })]],
  ])("reviews one when %s", (_, changes) => {
    expect(split(changes).leftOut).toEqual([]);
  });
});
