export const PLAN_FOLDERS = ["plans", "docs/plans"];

/** Whether a file is in one of the usual places for a plan. */
export function isPlanPath(path: string): boolean {
  const lower = path.toLowerCase();
  const inFolder = PLAN_FOLDERS.some((folder) => lower.startsWith(`${folder}/`));
  return lower === "plan.md" || (inFolder && lower.endsWith(".md") && !lower.endsWith("/readme.md"));
}
