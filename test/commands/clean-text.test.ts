import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { cleanText } from "../../src/commands/clean-text.js";
import { hostileText } from "../report/safe-text-oracle.js";
import { generated } from "../support/generated.js";

const HIDDEN = [
  "a <!-- SECRET --> b",
  "<!--\n\nSECRET",
  "![SECRET](https://example.com/a.png)",
  '[a](https://example.com "SECRET")',
  "[//]: # (SECRET)",
  '<img alt="SECRET" src="https://example.com/a.png">',
  "<div hidden>\n\nSECRET\n\n</div>",
  "<script>SECRET</script>",
  "<?x SECRET ?>",
];

describe("cleanText", () => {
  it.each([
    ...HIDDEN,
    "[^a]: SECRET",
    "```js SECRET\ncode\n```",
    "| a |\n|---|\n| b | SECRET |",
    "[](https://example.com/SECRET)",
  ])("removes what %j hides", (text) => expect(cleanText(text).text).not.toContain("SECRET"));

  it.each(HIDDEN)("removes what %j hides past the parser's limits too", (text) => {
    expect(cleanText(`${">".repeat(50)} deep\n\n${text}`).text).not.toContain("SECRET");
  });

  it("removes invisible characters, typed or encoded", () => {
    expect(cleanText("a\u200Bb\u202Ec\u{E0041}d&#8203;e\r\n").text).toBe("abcde");
  });

  it.each([
    "Use `<!-- x -->` here",
    "```html\n<!-- x -->\n<img alt='y'>\n```",
    "Map<string, number> and <T extends Item>",
    "👩‍💻 ❤️ می‌خواهم",
    "<details>\n<summary>Log</summary>\n\ntext\n</details>",
    "See [the docs][a].\n\n[a]: https://example.com",
  ])("keeps %j", (text) => {
    expect(cleanText(text).text).toBe(text);
  });

  it("lists the images that a reader sees", () => {
    const text =
      '![a](https://x.test/1) <img src="https://x.test/2?a&amp;b"> `![](https://x.test/3)` <!-- <img src="4"> -->';
    expect(cleanText(text).images).toEqual(["https://x.test/1", "https://x.test/2?a&b"]);
  });

  it("leaves no invisible character and no leading comment in any text", () => {
    const property = fc.property(hostileText, (text) => {
      expect(cleanText(`<!-- SECRET -->\n${text}`).text).not.toMatch(/SECRET|[\r\u200B\u202E]/);
    });
    fc.assert(property, generated(1_000));
  });
});
