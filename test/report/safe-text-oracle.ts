import fc from "fast-check";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";
import { allNodes, textOf } from "../../src/commands/markdown.js";
import { parseCommand } from "../../src/commands/parse-command.js";

const PIECES = [
  ...[
    "\n",
    "\n\n",
    "\r\n",
    "\r",
    " ",
    " ",
    "    ",
    "\t",
    "a",
    "1",
    "\\",
    "\u200B",
    "\u202E",
    "\u2028",
    "\0",
    "\u001B[31m",
  ],
  ...["`", "``", "```", "~~~", "*", "**", "_", "~~", "|", "|-|", "- ", "1. ", "> ", "# ", "---", "===", "$$", '"', ":"],
  ...[
    "[",
    "]",
    "(",
    ")",
    "![",
    "](",
    "[^a]",
    "[a]: ",
    "[ ] ",
    "[!NOTE]",
    "![a](https://x.test/a.png)",
    "[a](https://x.test)",
  ],
  ...["<", ">", "<!--", "-->", "<!-- camus", "</details>", "<img src=x>", "&", "&#64;", "&#35;", "&#10;", "&lt;"],
  ...[
    "@",
    "@octocat",
    "#",
    "#12",
    "fixes ",
    "GH-",
    "a/b#1",
    "https://",
    "www.",
    "github.com/a/b/issues/",
    "/",
    "/camus accept",
  ],
  ...["```suggestion\n", "```mermaid\n"],
];

export const hostileText = fc
  .array(fc.oneof({ weight: 20, arbitrary: fc.constantFrom(...PIECES) }, fc.string({ unit: "binary", maxLength: 2 })), {
    maxLength: 16,
    size: "max",
  })
  .map((pieces) => pieces.join(""));

export const REFERENCE = /(?<!\w)@[a-z\d]|#\d|\bGH-\d|\/issues\/\d/i;

export function render(markdown: string) {
  return fromMarkdown(markdown, { extensions: [gfm()], mdastExtensions: gfmFromMarkdown() });
}

/** Each way in which this Markdown, posted in a comment, would be more than text. */
export function escapes(markdown: string) {
  const tree = render(`${markdown}\n\n# End`);
  const found: string[] = [];
  const last = tree.children.pop();
  if (last?.type !== "heading" || textOf(last) !== "End") found.push("swallows what follows");
  if (/^\/[a-z][\w-]*(\s|$)/im.test(markdown)) found.push("slash command");
  if (parseCommand(markdown)) found.push("command for Camus");
  if (/<!--\s*camus/i.test(markdown)) found.push("marker");
  for (const node of allNodes(tree)) {
    if (/^(html|heading|image|definition|footnote)|Reference$/.test(node.type)) found.push(node.type);
    if (node.type === "text" && REFERENCE.test(node.value)) found.push("mention or reference");
    if (node.type === "code" && /^(suggestion|mermaid)/.test(node.lang ?? "")) found.push("active block");
    if (node.type === "link" && (!node.url.endsWith(textOf(node)) || /\/issues\/\d/.test(node.url))) found.push("link");
  }
  return found;
}
