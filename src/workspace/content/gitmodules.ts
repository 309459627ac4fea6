// Reading `.gitmodules`, which anyone may have written. It can choose a repository on one host, and nothing else.
import { posix } from "node:path";
import type { RawName } from "../git.js";
import type { Mirror } from "../mirror.js";

const MALFORMED = 128;
const SCP_STYLE = /^([^/:]+):(?!\/\/)/;

/** Each submodule's URL by its path, as `revision` has them. None if the file is absent or malformed. */
export async function readGitmodules(mirror: Mirror, revision: string): Promise<Map<RawName, string>> {
  const input = await mirror.readFile(revision, ".gitmodules");
  if (!input) return new Map();
  // With `--blob`, git would trip over a byte order mark.
  const args = ["config", "--no-includes", "-z", "--list", "--file=-"];
  const records = await mirror.git.records(args, { input, answers: [MALFORMED] });
  const values = new Map(records.map((record) => record.split("\n", 2) as [string, string | undefined]));
  const urls = new Map<RawName, string>();
  for (const [key, path] of values) {
    const url = /^submodule\..*\.path$/.test(key) && values.get(key.replace(/path$/, "url"));
    if (path && url) urls.set(path.replace(/\/$/, ""), url);
  }
  return urls;
}

/** The clone URL of the repository that `url` names on the host of `parent`, another clone URL. Null if it names none. */
export function resolveUrl(url: string, parent: string): string | null {
  const { origin, hostname, pathname } = new URL(parent);
  const path = /^\.\.?\//.test(url) ? posix.join(pathname, url) : pathOn(hostname, url);
  const name = /^\/+(\w[\w.-]*\/(?!\.\.?(?:\.git)?\/*$)[\w.-]+?)(?:\.git)?\/*$/.exec(path)?.[1];
  return name ? `${origin}/${name.toLowerCase()}.git` : null;
}

function pathOn(host: string, url: string): string {
  const full = url.replace(SCP_STYLE, "ssh://$1/");
  if (!/^(?:https?|ssh|git|git\+ssh):\/\//i.test(full) || !URL.canParse(full)) return "";
  const { hostname, pathname } = new URL(full);
  return [host, `www.${host}`, `ssh.${host}`].includes(hostname.toLowerCase()) ? pathname : "";
}
