import { randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { Json, Repo } from "../state/model.js";
import { Refusal } from "../state/refusal.js";
import { writeObject } from "./objects.js";
import { git } from "./run.js";

type Content = string | Uint8Array;
export type FileChange =
  Content | null | { content: Content; mode?: string } | { symlink: string } | { gitlink: string };
export type Files = Record<string, FileChange>;

export function identity(repo: Repo, login: string) {
  return { name: login, email: `${repo.world.user(login).id}+${login}@users.noreply.github.com` };
}

function stamp(repo: Repo, { name, email, date }: Json) {
  return `${name} <${email}> ${Math.floor((date ? Date.parse(date) : repo.world.now()) / 1000)} +0000`;
}

const data = (content: Content) => [`data ${Buffer.byteLength(content)}\n`, content, "\n"];

function importCommands(path: string, change: FileChange): Content[] {
  const name = `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  if (change === null) return [`D ${name}\n`];
  if (typeof change === "string" || change instanceof Uint8Array) return importCommands(path, { content: change });
  if ("gitlink" in change) return [`M 160000 ${change.gitlink} ${name}\n`];
  if ("symlink" in change) return importCommands(path, { content: change.symlink, mode: "120000" });
  return [`M ${change.mode ?? "100644"} inline ${name}\n`, ...data(change.content)];
}

/** Writes a commit of any size in one process, and moves no ref. */
export function commitFiles(repo: Repo, files: Files, commit: { parent?: string; by: string; message: string }) {
  const scratch = "refs/scratch";
  const stream = [
    `commit ${scratch}\nmark :1\ncommitter ${stamp(repo, identity(repo, commit.by))}\n`,
    ...data(`${commit.message}\n`),
    commit.parent ? `from ${commit.parent}\n` : "",
    ...Object.entries(files).flatMap(([path, change]) => importCommands(path, change)),
    `\nget-mark :1\nreset ${scratch}\n\n`,
  ];
  return git(repo, ["fast-import", "--quiet"], Buffer.concat(stream.map((part) => Buffer.from(part))));
}

/** GitHub signs a commit only when the caller names no author, committer or signature. */
export async function commitTree(repo: Repo, by: string, commit: Json) {
  const signed = !commit.author && !commit.committer && !commit.signature;
  const author = commit.author ?? identity(repo, by);
  const committer = signed ? { name: "GitHub", email: "noreply@github.com" } : (commit.committer ?? author);
  const headers = [
    `tree ${commit.tree}`,
    ...(commit.parents ?? []).map((parent: string) => `parent ${parent}`),
    `author ${stamp(repo, author)}`,
    `committer ${stamp(repo, committer)}`,
    ...(signed ? [`gpgsig -----BEGIN PGP SIGNATURE-----\n \n ${randomUUID()}\n -----END PGP SIGNATURE-----`] : []),
  ];
  const sha = await writeObject(repo, "commit", `${headers.join("\n")}\n\n${commit.message}`);
  if (signed) repo.world.signedCommits.add(sha);
  return sha;
}

export async function writeTree(repo: Repo, base: string | undefined, entries: Json[]) {
  const env = { GIT_INDEX_FILE: join(repo.dir, `index-${randomUUID()}`) };
  try {
    if (base) await git(repo, ["read-tree", "--", base], "", env);
    let rows = "";
    for (const { path, mode, sha, content } of entries) {
      if ((sha === undefined) === (content === undefined))
        throw new Error("Must supply either tree.sha or tree.content");
      if (sha === null) rows += `0 ${"0".repeat(40)}\t${path}\0`;
      else if (mode !== "040000") rows += `${mode} ${sha ?? (await writeObject(repo, "blob", content))}\t${path}\0`;
      else
        rows += (await git(repo, ["ls-tree", "-r", "-z", sha])).replace(
          /\t([^\0]*)/g,
          (_, name) => `\t${path}/${name}`,
        );
    }
    await git(repo, ["update-index", "-z", "--index-info"], rows, env);
    return await git(repo, ["write-tree"], "", env);
  } catch (error) {
    throw new Refusal(422, "Invalid tree info").breach((error as Error).message);
  } finally {
    await rm(env.GIT_INDEX_FILE, { force: true });
  }
}
