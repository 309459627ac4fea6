// GitHub, as a person would read it.
import { styleText } from "node:util";
import { Marked } from "marked";
import { markedTerminal } from "marked-terminal";
import prettyMs from "pretty-ms";
import type { Run } from "../src/loop/run.js";
import { headline } from "../src/report/headline.js";
import { terminal } from "../src/report/safe-text.js";
import type { IssueHandle, PullHandle, RepoHandle } from "../test/support/github/index.js";

const tableOptions = { style: { head: [], border: [], compact: true } };
const markdown = new Marked(
  markedTerminal({ width: 100, reflowText: true, showSectionPrefix: false, tab: 2, emoji: false, tableOptions }),
  // Without this, a list item's own markup is printed as typed.
  {
    renderer: {
      text(token) {
        return "tokens" in token && token.tokens ? this.parser.parseInline(token.tokens) : false;
      },
    },
  },
);

export function heading(text: string) {
  console.log(`\n${styleText("bold", terminal(text))}`);
}

/** Returns a function that prints a line whenever the run has entered a new phase. */
export function progress() {
  const startedAt = Date.now();
  let last = "";
  return (run: Run) => {
    const line = headline(run);
    const elapsed = prettyMs(Date.now() - startedAt, { keepDecimalsOnWholeSeconds: true, subSecondsAsDecimals: true });
    if (line !== last) console.log(`  ${styleText("dim", elapsed.padStart(6))}  ${terminal(line)}`);
    last = line;
  };
}

export function showIssue(issue: IssueHandle) {
  heading(`Issue #${issue.number}: ${issue.title}`);
  for (const comment of issue.comments()) showComment(comment);
}

export async function showPull(repo: RepoHandle, pull: PullHandle) {
  heading(`Pull request #${pull.number}: ${pull.title} (${pull.draft ? "draft" : "ready for review"})`);
  showComment(pull);
  for (const { path, isResolved, comments } of pull.threads()) {
    heading(`Review thread on ${path} (${isResolved ? "resolved" : "open"})`);
    comments.forEach(showComment);
  }
  for (const comment of pull.comments()) showComment(comment);

  heading("Checks");
  for (const { sha, subject } of (await repo.log(`${pull.base}..${pull.branch}`)).reverse()) {
    console.log(`\n  ${styleText("dim", sha.slice(0, 7))} ${terminal(subject)}`);
    for (const { name, conclusion, output } of repo.checks(sha).sort((a, b) => a.name.localeCompare(b.name))) {
      const mark = conclusion === "success" ? styleText("green", "✓") : styleText("red", "✗");
      console.log(`    ${mark} ${name}: ${terminal(output.title ?? "")}`);
    }
  }
}

export function showComment({ by, body, reactions = [] }: { by: string; body: string; reactions?: string[] }) {
  // What GitHub hides or folds stays that way, and links to the simulator lead nowhere.
  const visible = terminal(body)
    .replace(/<!--.*?-->|<\/?sub>/gs, "")
    .replace(/<details>\s*<summary>(.*?)<\/summary>.*?<\/details>/gs, "▸ $1")
    .replace(/\[([^\]]+)\]\(http:\/\/127\.0\.0\.1[^)]*\)/g, "$1");
  const bar = styleText("dim", "  │ ");
  console.log(`\n  ${styleText("cyan", by)}${reactions.includes("eyes") ? " 👀" : ""}`);
  console.log(
    String(markdown.parse(visible))
      .trimEnd()
      .replace(/\n{3,}/g, "\n\n")
      .replace(/^/gm, bar),
  );
}
