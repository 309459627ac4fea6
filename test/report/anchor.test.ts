import { describe, expect, it } from "vitest";
import { anchor, commentableRanges } from "../../src/report/anchor.js";
import { lines, scratchRepo } from "../loop/diff-parts-repo.js";

const repo = scratchRepo();

describe("commentableRanges", () => {
  it("lists the new side of each hunk, and no file without one", async () => {
    const edited = lines(60).replace("  line 10\n", "x\r@@ -1 +90,5 @@\n").replace("  line 40\n", "");
    const changes = await repo.changes(
      { edited: lines(60), deleted: "gone\n", emptied: "text\n", old: lines(9, "moved"), nul: `\0${lines(9)}` },
      { edited, emptied: "", added: "one\n", binary: "\0", moved: lines(9, "moved"), nul: `\0${lines(10)}` },
    );
    expect(Object.fromEntries(commentableRanges(changes))).toEqual({
      added: [[1, 1]],
      edited: [
        [7, 13],
        [37, 42],
      ],
    });
  });
});

describe("anchor", () => {
  const ranges: Parameters<typeof anchor>[0] = [
    [
      "a",
      [
        [7, 13],
        [20, 30],
      ],
    ],
  ];

  it.each([
    ["a", 7, 7, { line: 7, startLine: null, exact: true }],
    ["a", 7, 13, { line: 13, startLine: 7, exact: true }],
    ["a", 1, 7, { line: 7, startLine: null, exact: false }],
    ["a", 12, 25, { line: 25, startLine: 20, exact: false }],
    ["a", 14, 19, null],
    ["a", 9, 8, null],
    ["b", 7, 7, null],
  ])("places %s:%i-%i", (path, start, end, expected) => {
    expect(anchor(ranges, { path, start, end })).toEqual(expected);
  });
});
