import { type Repo, tipOf } from "../state/model.js";
import { ask, askText, git } from "./run.js";

export type Commit = ReturnType<typeof parseCommit>;
const FORMAT = "--format=%H%n%T%n%P%n%an%n%ae%n%at%n%cn%n%ce%n%ct%n%B";
const iso = (seconds: string) => new Date(Number(seconds) * 1000).toISOString().replace(".000", "");

function parseCommit(text: string) {
  const lines = text.split("\n");
  const person = (at: number) => ({ name: lines[at]!, email: lines[at + 1]!, date: iso(lines[at + 2]!) });
  return {
    sha: lines[0]!,
    tree: lines[1]!,
    parents: lines[2]!.split(" ").filter(Boolean),
    author: person(3),
    committer: person(6),
    message: lines.slice(9).join("\n").trimEnd(),
  };
}

/** Newest first. The revisions must be object ids. */
export async function readLog(repo: Repo, ...revisions: string[]) {
  return (await askText(repo, ["log", "-z", FORMAT, ...revisions])).split("\0").filter(Boolean).map(parseCommit);
}

export async function readCommit(repo: Repo, sha: string) {
  return (await readLog(repo, "-1", sha))[0]!;
}

/** The commit that a branch, tag, ref or id names. */
export async function resolveCommit(repo: Repo, name: string) {
  if (name === "HEAD") return tipOf(repo, repo.defaultBranch);
  const known = ["", "refs/", "refs/heads/", "refs/tags/"].map((prefix) => repo.refs.get(prefix + name)).find(Boolean);
  if (known) return known;
  if (repo.suites.has(name) || [...repo.refs.values()].includes(name)) return name;
  if (!/^[0-9a-f]{7,40}$/.test(name)) return undefined;
  return askText(repo, ["rev-parse", "--verify", `${name}^{commit}`]).catch(() => undefined);
}

export async function readTree(repo: Repo, treeish: string, ...options: string[]) {
  const rows = (await askText(repo, ["ls-tree", "-z", "-l", treeish, ...options])).split("\0").filter(Boolean);
  return rows.map((row) => {
    const tab = row.indexOf("\t");
    const [mode, type, sha, size] = row.slice(0, tab).split(/ +/) as [string, string, string, string];
    return { mode, type, sha, size: Number(size) || 0, path: row.slice(tab + 1) };
  });
}

export async function findEntry(repo: Repo, commit: string, path: string) {
  const entries = await readTree(repo, commit, "--", `:(literal)${path}`).catch(() => []);
  return entries.find((entry) => entry.path === path);
}

export const readBlob = (repo: Repo, sha: string) => ask(repo, ["cat-file", "blob", sha]);

export const mergeBase = (repo: Repo, one: string, other: string) =>
  askText(repo, ["merge-base", one, other]).catch(() => undefined);

export const isAncestor = async (repo: Repo, older: string, newer: string) =>
  (await mergeBase(repo, older, newer)) === older;

/** The merged tree, or nothing when the two conflict. */
export const mergeTree = (repo: Repo, base: string, head: string) =>
  askText(repo, ["merge-tree", "--write-tree", base, head]).catch(() => undefined);

export const writeObject = (repo: Repo, type: string, content: Uint8Array | string) =>
  git(repo, ["hash-object", "-w", "-t", type, "--stdin"], content);
