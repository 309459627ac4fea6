export const PLAN_FOLDERS = ["plans", "docs/plans"];

/** Whether a file is in one of the usual places for a plan. */
export function isPlanPath(path: string): boolean {
  const lower = path.toLowerCase();
  const inFolder = PLAN_FOLDERS.some((folder) => lower.startsWith(`${folder}/`));
  return lower === "plan.md" || (inFolder && lower.endsWith(".md") && !lower.endsWith("/readme.md"));
}

/**
 * The Markdown file that a command's text names, and the words after it. With more words it may be only their subject,
 * so then it has to be in one of the usual places.
 */
export function namedPlan(text: string): { path: string; rest: string } | null {
  const [whole = "", quoted, bare] = /^(?:[`"'“]([^`"'”\n]+\.md)[`"'”]|(\S+\.md))[.,:]?(?:\s+|$)/i.exec(text) ?? [];
  const path = (quoted ?? bare)?.replaceAll("\\", "/").replace(/^\.?\//, "");
  const rest = text.slice(whole.length);
  return path && (rest === "" || isPlanPath(path)) ? { path, rest } : null;
}
