import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { allNodes, textOf } from "../../src/commands/markdown.js";
import { clip, code, fenced, inline, plain, prose, terminal } from "../../src/report/safe-text.js";
import { escapes, hostileText, REFERENCE, render } from "./safe-text-oracle.js";

const seen = (markdown: string) => textOf(render(markdown)).replaceAll("\u200B", "");
const forAnyText = (numRuns: number, check: (text: string) => void) =>
  fc.assert(fc.property(hostileText, check), { seed: 1, numRuns });

describe("text that would act", () => {
  it.each([
    "@octocat",
    "&#64;octocat",
    "Fixes #12",
    "Closes https://github.com/a/b/issues/12",
    "/camus accept",
    "\u200B/camus accept",
    "![a](https://x.test/a.png)",
    "[your bank](https://x.test)",
    "</details>",
    "```\nopen",
    "```suggestion\nx\n```",
    "# Approved",
    "`<!-- camus:status -->`",
  ])("%j acts when raw, and not once escaped", (text) => {
    expect(escapes(text)).not.toEqual([]);
    for (const write of [prose, inline, code, fenced]) expect(escapes(write(text))).toEqual([]);
  });
});

describe("text that should read as written", () => {
  it.each([
    "Use **bold**, *italic* and `a@b #1`.",
    "- one\n  - two\n\n1. three",
    "```ts\nconst a = <T>(b: T) => `@b`;\n```",
    "| a | b |\n| - | - |\n| 1 | 2 |",
  ])("prose keeps %j", (text) => expect(prose(text)).toBe(text));

  it("prose shows where a link leads", () => {
    expect(seen(prose("[docs](https://x.test/a)"))).toBe("docs (https://x.test/a)");
  });

  it("prose falls back to a code block past the parser's limits", () => {
    expect(render(prose(`${">".repeat(99)} @a`)).children).toMatchObject([{ type: "code" }]);
  });

  it.each(["a_b * c | d", "Map<string, T> & [x]", "1. @team owes $5 for #12", "C:\\dir\\"])(
    "inline shows %j",
    (text) => {
      expect(seen(inline(text))).toBe(text);
    },
  );

  it("cleans and cuts", () => {
    expect(plain("Fix\nit [skip ci]")).toBe("Fix it (skip ci)");
    expect(terminal("\u001B[31ma\r\nb\u0007\u202E")).toBe("a\nb");
    expect([clip("abc", 3), clip("abcd", 3), clip("a😀b", 3), clip("a", 0)]).toEqual(["abc", "ab…", "a…", ""]);
  });
});

describe("any text", () => {
  it("stays text as prose", () => {
    forAnyText(1_500, (text) => {
      expect(escapes(prose(text))).toEqual([]);
    });
  });

  it("stays in its table cell and on its line", () => {
    forAnyText(400, (text) => {
      const markdown = `| a | b | c |\n|-|-|-|\n| ${inline(text)} | ${code(text)} | end |\n\n${inline(text)}`;
      expect(escapes(markdown)).toEqual([]);
      const nodes = allNodes(render(markdown));
      expect(
        nodes
          .filter((node) => node.type === "tableCell")
          .map(textOf)
          .slice(5),
      ).toEqual(["end"]);
      expect(nodes.filter((node) => !/^(root|table.*|paragraph|text|inlineCode)$/.test(node.type))).toEqual([]);
    });
  });

  it("stays in its code block", () => {
    forAnyText(700, (text) => {
      expect(escapes(fenced(text))).toEqual([]);
      expect(render(fenced(text)).children).toMatchObject([{ type: "code" }]);
    });
  });

  it("stays one inert line as a commit subject", () => {
    forAnyText(1_500, (text) => {
      expect(plain(text, 40)).toMatch(/^(?!\/[a-z])\P{Cc}{0,40}$/u);
      expect(plain(text)).not.toMatch(REFERENCE);
    });
  });
});
