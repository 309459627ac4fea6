// What people paste where a command wants a repository or an issue.
import { oneLine } from "./layout.js";

export function repositoryName(text: string): string {
  const name = /^(?:https?:\/\/[^/]+\/)?([\w-]+\/[\w.-]+?)(?:\.git)?\/?$/.exec(text.trim())?.[1];
  if (!name) throw new Error(`${oneLine(text)} is not a repository. Write it as OWNER/REPO.`);
  return name;
}

/** `owner/name#number` for a link to an issue or a pull request. Any other text is left as it is. */
export function placeName(text: string): string {
  return text.replace(/^https?:\/\/[^/]+\/([^/]+\/[^/]+)\/(?:issues|pull)\/(\d+)(?:[/?#].*)?$/, "$1#$2");
}
