import type { Run } from "../loop/run.js";
import { clip, plain, terminal } from "./safe-text.js";

interface Draft {
  kind: "implement" | "fix" | "merge" | "sync";
  title: string;
  summary: string;
  author: { login: string; email: string };
}

const TYPES = { implement: "feat", fix: "fix", merge: "chore", sync: "chore" };
const MAX_SUBJECT = 72;
const MAX_SUMMARY = 4_000;
const ENDS_IN_CLOSING_KEYWORD = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)[\s:]*$/i;

/** A message in the repository's own form, which notifies nobody, closes nothing and skips no CI. */
export function commitMessage(run: Run, { kind, title, summary, author }: Draft): string {
  const { template, signoff } = run.config.commit;
  const values = { type: TYPES[kind], subject: plain(title, MAX_SUBJECT) || "Make the requested change" };
  const fill = (text: string): string =>
    tame(text.replace(/\{(type|subject)\}/g, (_, name: keyof typeof values) => values[name]));
  const heading = template
    .split(/#?\{issue\}/)
    .map(fill)
    .reduce((text, rest) => `${text}${ENDS_IN_CLOSING_KEYWORD.test(text) ? "issue " : ""}#${run.thread}${rest}`);
  const body = tame(clip(summary, MAX_SUMMARY)).replace(/\n\s*\n/g, "\n\n");
  const trailer = signoff ? `Signed-off-by: ${author.login} <${author.email}>` : "";
  return [heading.trim(), body.trim(), trailer].filter(Boolean).join("\n\n");
}

/** Defuses each line, and keeps the space around it. */
function tame(text: string): string {
  return terminal(text).replace(/\S(?:.*\S)?/g, (line) => plain(line, 2 * MAX_SUMMARY));
}
