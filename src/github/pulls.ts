// What intake reads about a pull request.
import type { Subject } from "../../schemas/notice.js";
import type { Repo, Request } from "../../schemas/request.js";
import { at, type Octokit } from "./app.js";
import { isRefusal } from "./errors.js";
import { subjectOf } from "./notices.js";

export interface Pull extends Subject, Pick<Request, "branch" | "baseBranch" | "fork"> {
  head: string;
  draft: boolean;
  comments: number;
  changedFiles: number;
  /** When anything was last pushed to the head's repository. */
  pushedAt: string | null;
}

export async function readPull(client: Octokit, repo: Repo, number: number): Promise<Pull> {
  const { data } = await client.rest.pulls.get({ ...at(repo), pull_number: number });
  // It is null once a fork has been deleted.
  const source = data.head.repo as typeof data.head.repo | null;
  const fork = { owner: source?.owner.login ?? "", name: source?.name ?? "", cloneUrl: source?.clone_url ?? "" };
  return {
    ...subjectOf(data, true),
    head: data.head.sha,
    branch: data.head.ref,
    baseBranch: data.base.ref,
    fork: source?.id === repo.id ? null : fork,
    draft: data.draft ?? false,
    comments: data.comments,
    changedFiles: data.changed_files,
    pushedAt: source?.pushed_at ?? null,
  };
}

export async function changedPaths(client: Octokit, repo: Repo, number: number): Promise<string[]> {
  const files = await client.paginate(client.rest.pulls.listFiles, { ...at(repo), pull_number: number, per_page: 100 });
  return files.filter(({ status }) => status !== "removed").map(({ filename }) => filename);
}

/** Who pushed to the head's branch after a time, by GitHub's clock; null stands for someone unknown. */
export async function pushersSince(
  client: Octokit,
  source: Pick<Repo, "owner" | "name">,
  { branch, pushedAt }: Pull,
  time: string,
): Promise<(string | null)[]> {
  const isLater = (when: string | null): boolean => when !== null && Date.parse(when) > Date.parse(time);
  if (!source.name) return [];
  try {
    const { data } = await client.rest.repos.listActivities({
      ...at(source),
      ref: `refs/heads/${branch}`,
      per_page: 100,
    });
    return data.filter(({ timestamp }) => isLater(timestamp)).map(({ actor }) => actor?.login ?? null);
  } catch (error) {
    if (isRefusal(error)) return isLater(pushedAt) ? [null] : [];
    throw error;
  }
}
