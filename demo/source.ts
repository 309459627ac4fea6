import { execa } from "execa";

/** The root of the repository that a live run is to copy. Throws what a user must put right first. */
export async function findSource(path: string): Promise<{ root: string; isDirty: boolean }> {
  const git = (...words: string[]) => execa("git", ["-C", path, ...words], { reject: false });
  const found = await git("rev-parse", "--is-shallow-repository", "--show-toplevel", "HEAD");
  if (found.failed) throw new Error(`${path} is not in a git repository with a commit`);
  const [isShallow, root = path] = found.stdout.split("\n");
  if (isShallow === "true") throw new Error(`${path} is a shallow clone. Run \`git fetch --unshallow\` there first`);
  return { root, isDirty: (await git("--no-optional-locks", "status", "--porcelain")).stdout !== "" };
}
