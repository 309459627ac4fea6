import { describe, expect, it } from "vitest";
import { changeId } from "../../src/loop/change-id.js";
import { type Files, lines, scratchRepo } from "./diff-parts-repo.js";

const repo = scratchRepo();
const id = async (before: Files, after: Files) => changeId(await repo.changes(before, after));
const base = lines(40);
const edit = (text: string, from = base) => from.replace("  line 20\n", text);
const latin1 = (text: string) => Buffer.from(text, "latin1");

describe("changeId", () => {
  it.each(["a", "renamed"])("survives a rebase that moves the hunk in the file %s", async (path) => {
    const moved = lines(30, "  upstream") + base;
    expect(await id({ a: moved, other: "x" }, { [path]: edit("new\n", moved), other: "x" })).toBe(
      await id({ a: base }, { [path]: edit("new\n") }),
    );
  });

  it.each<[string, Files, Files]>([
    ["an indent", { a: edit(" new\n") }, { a: edit("\tnew\n") }],
    ["a trailing space", { a: edit("new\n") }, { a: edit("new \n") }],
    ["a line end", { a: edit("new\n") }, { a: edit("new\r\n") }],
    ["the last line feed", { a: `${base}x` }, { a: `${base}x\n` }],
    ["a mode", { a: edit("new\n") }, { a: { mode: "100755", content: edit("new\n") } }],
    ["a symlink", { a: base, b: "a" }, { a: base, b: { mode: "120000", content: "a" } }],
    ["a path", { a: base, b: "x" }, { a: base, B: "x" }],
    ["a rename's target", { b: base }, { c: base }],
    ["binary content", { a: "\0one" }, { a: "\0two" }],
    ["bytes that are not UTF-8", { a: latin1(edit("é\n")) }, { a: latin1(edit("è\n")) }],
    ["content that reads like a header", { a: edit("x\rindex 1\n") }, { a: edit("x\rindex 2\n") }],
    ["one more empty file", { a: "x" }, { a: "x", b: "" }],
  ])("differs by %s", async (_, one, other) => {
    expect(await id({ a: base }, one)).not.toBe(await id({ a: base }, other));
  });

  it("tells the same edit in two functions apart", async () => {
    const file = (first: string, second: string) => ({ a: `function a\n${first}function b\n${second}` });
    const edited = edit("new\n");
    expect(await id(file(base, base), file(edited, base))).not.toBe(await id(file(base, base), file(base, edited)));
  });
});
