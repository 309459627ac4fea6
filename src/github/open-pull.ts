import type { Request } from "../../schemas/request.js";
import { at, type Octokit } from "./app.js";
import { statusOf } from "./errors.js";

/** Opens the branch's pull request, or adopts the one that an earlier attempt opened. Returns its number. */
export async function openDraftPull(
  client: Octokit,
  { repo, branch, baseBranch }: Pick<Request, "repo" | "branch" | "baseBranch">,
  words: { title: string; body: string },
): Promise<number> {
  const pull = { ...at(repo), ...words, head: branch, base: baseBranch };
  try {
    return (await client.rest.pulls.create({ ...pull, draft: true })).data.number;
  } catch (error) {
    if (statusOf(error) !== 422) throw error;
    const { data } = await client.rest.pulls.list({ ...at(repo), head: `${repo.owner}:${branch}`, state: "open" });
    // Some servers have no drafts. Any other cause is refused again, and reported then.
    return data[0]?.number ?? (await client.rest.pulls.create(pull)).data.number;
  }
}
