import { posix } from "node:path";
import { findEntry, readBlob, readTree, resolveCommit } from "../git/objects.js";
import { type Call, ok, type Reply, route } from "../http/route.js";
import { apiUrl, encodePath, webUrl } from "../shapes/accounts.js";
import type { Repo } from "../state/model.js";
import { found, Refusal } from "../state/refusal.js";

type Entry = Awaited<ReturnType<typeof readTree>>[number];
const TYPES: Record<string, string> = { "040000": "dir", "120000": "symlink", "160000": "submodule" };

export const base64Lines = (bytes: Buffer) => bytes.toString("base64").replace(/.{1,60}/g, "$&\n");

function entryShape(repo: Repo, commit: string, { mode, sha, size, path }: Entry) {
  const url = `${apiUrl(repo)}/contents/${encodePath(path)}?ref=${commit}`;
  const git = `${apiUrl(repo)}/git/blobs/${sha}`;
  const html = `${webUrl(repo)}/blob/${commit}/${encodePath(path)}`;
  const urls = { url, git_url: git, html_url: html, download_url: null, _links: { self: url, git, html } };
  return { type: TYPES[mode] ?? "file", name: posix.basename(path), path, sha, size, ...urls };
}

async function getContents({ repo, params, query, accept }: Call): Promise<Reply> {
  if (repo.refs.size === 0) throw new Refusal(404, "This repository is empty.");
  const commit = await resolveCommit(repo, query.ref || "HEAD");
  if (!commit) throw new Refusal(404, `No commit found for the ref ${query.ref}`);
  const path = params.path.replace(/^\/|\/$/g, "");
  let entry = path ? found(await findEntry(repo, commit, path)) : undefined;
  if (!entry || entry.type === "tree") {
    const children = (await readTree(repo, entry?.sha ?? commit)).slice(0, 1000);
    return ok(children.map((child) => entryShape(repo, commit, { ...child, path: posix.join(path, child.path) })));
  }
  if (entry.type === "commit") return ok({ ...entryShape(repo, commit, entry), submodule_git_url: webUrl(repo) });
  if (entry.mode === "120000") {
    // A link to a plain file is followed; any other is described.
    const target = (await readBlob(repo, entry.sha)).toString();
    const linked = await findEntry(repo, commit, posix.join(posix.dirname(path), target));
    if (!linked?.mode.startsWith("100")) return ok({ ...entryShape(repo, commit, entry), target });
    entry = linked;
  }
  const bytes = await readBlob(repo, entry.sha);
  if (accept.includes(".raw")) {
    return { status: 200, raw: bytes, headers: { "content-type": "application/vnd.github.raw; charset=utf-8" } };
  }
  const large = bytes.length > 1024 * 1024;
  const content = large ? { encoding: "none", content: "" } : { encoding: "base64", content: base64Lines(bytes) };
  return ok({ ...entryShape(repo, commit, entry), ...content });
}

export const contentRoutes = [route("GET R/contents/{path}", "contents", getContents)];
