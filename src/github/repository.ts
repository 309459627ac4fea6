// What intake reads about a repository and its people.
import type { Repo } from "../../schemas/request.js";
import { type ParsedConfig, parseConfig } from "../commands/config-file.js";
import { at, type GitHubApp, type Octokit } from "./app.js";
import { isRefusal, orMissing } from "./errors.js";
import { repoOf } from "./notices.js";

const CONFIG_PATHS = [".github/camus.yml", ".github/camus.yaml"];

/** The repository that has, or had, this name, as it is now. Null unless the App is installed there. */
export async function findRepo(
  github: GitHubApp,
  named: Pick<Repo, "owner" | "name">,
): Promise<{ repo: Repo; archived: boolean } | null> {
  const installation = (await orMissing(github.app.rest.apps.getRepoInstallation(at(named))))?.data.id;
  if (installation === undefined) return null;
  const found = await orMissing(github.client({ installation }).rest.repos.get(at(named)));
  return found && { repo: repoOf(found.data, installation), archived: found.data.archived };
}

/** Asked of GitHub each time. An account that it does not know has no access; an outage is thrown. */
export async function canWrite(client: Octokit, repo: Repo, login: string): Promise<boolean> {
  try {
    const { data } = await client.rest.repos.getCollaboratorPermissionLevel({ ...at(repo), username: login });
    return data.permission === "admin" || data.permission === "write";
  } catch (error) {
    if (isRefusal(error)) return false;
    throw error;
  }
}

/** From the default branch, whatever the command was about. */
export async function readConfig(client: Octokit, repo: Repo): Promise<ParsedConfig> {
  const files = (await Promise.all(CONFIG_PATHS.map((path) => readFile(client, repo, path)))).filter(
    (file) => file !== null,
  );
  if (files.length > 1) return { kind: "invalid", problems: ["There is both a camus.yml and a camus.yaml. Keep one."] };
  return files[0] === "too_large"
    ? { kind: "invalid", problems: ["The file is far too large."] }
    : parseConfig(files[0] ?? null);
}

/** GitHub sends no content past 1 MB. */
export async function readFile(
  client: Octokit,
  repo: Repo,
  path: string,
  ref?: string,
): Promise<Buffer | "too_large" | null> {
  const found = (await orMissing(client.rest.repos.getContent({ ...at(repo), path, ref })))?.data;
  if (!found || Array.isArray(found) || found.type !== "file") return null;
  return found.encoding === "base64" ? Buffer.from(found.content, "base64") : "too_large";
}

/** The paths of the files directly inside a folder. */
export async function listFolder(client: Octokit, repo: Repo, path: string, ref?: string): Promise<string[]> {
  const found = (await orMissing(client.rest.repos.getContent({ ...at(repo), path, ref })))?.data;
  return Array.isArray(found) ? found.filter(({ type }) => type === "file").map((file) => file.path) : [];
}

/** Leaves a label that exists as it is. */
export async function createLabel(
  client: Octokit,
  repo: Repo,
  label: { name: string; color: string; description: string },
): Promise<void> {
  await client.rest.issues.createLabel({ ...at(repo), ...label }).catch((error: unknown) => {
    if (!isRefusal(error)) throw error;
  });
}
