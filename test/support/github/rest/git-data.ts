import { isAncestor, readBlob, readCommit, readTree, resolveCommit, writeObject } from "../git/objects.js";
import { rejectUpdate } from "../git/push-rules.js";
import { moveRef, withRefs } from "../git/refs.js";
import { askText } from "../git/run.js";
import { commitTree, writeTree } from "../git/write.js";
import { type Call, created, ok, route } from "../http/route.js";
import { apiUrl, encodePath } from "../shapes/accounts.js";
import { gitCommitShape } from "../shapes/commits.js";
import { NO_COMMIT, nodeId, type Repo } from "../state/model.js";
import { found, Refusal } from "../state/refusal.js";
import { base64Lines } from "./contents.js";
import { requireCommits } from "./repos.js";

const typeOf = (repo: Repo, sha: string) =>
  /^[0-9a-f]{40}$/.test(sha) ? askText(repo, ["cat-file", "-t", sha]).catch(() => undefined) : undefined;

function refShape(repo: Repo, ref: string) {
  const sha = found(repo.refs.get(ref));
  const object = { type: "commit", sha, url: `${apiUrl(repo)}/git/commits/${sha}` };
  return { ref, node_id: nodeId("REF", ref), url: `${apiUrl(repo)}/git/${encodePath(ref)}`, object };
}

async function treeShape(repo: Repo, sha: string, recursive = false) {
  const entries = await readTree(repo, sha, ...(recursive ? ["-r", "-t"] : []));
  return { sha, url: `${apiUrl(repo)}/git/trees/${sha}`, tree: entries.slice(0, 1e5), truncated: entries.length > 1e5 };
}

function updateRef({ world, repo, token, body, method }: Call, ref: string, after: string) {
  return withRefs(repo, async () => {
    requireCommits(repo);
    const before = repo.refs.get(ref) ?? NO_COMMIT;
    if (method === "POST" && before !== NO_COMMIT) throw new Refusal(422, "Reference already exists");
    if (method !== "POST" && before === NO_COMMIT) throw new Refusal(422, "Reference does not exist");
    if (method !== "DELETE" && (await typeOf(repo, after)) !== "commit")
      throw new Refusal(422, "Object does not exist");
    if (method === "PATCH" && !body.force && !(await isAncestor(repo, before, after))) {
      throw new Refusal(422, "Update is not a fast forward");
    }
    const rejection = await rejectUpdate(repo, token, { ref, before, after });
    if (rejection?.reason.includes("workflow")) throw new Refusal(403, "Resource not accessible by integration");
    if (rejection)
      throw new Refusal(422, rejection.remote.join("\n").replace(/^error: GH\d+: /, "") || rejection.reason);
    await moveRef(repo, ref, after, world.bot);
  });
}

export const gitDataRoutes = [
  route("GET R/git/ref/{ref}", "contents", ({ repo, params }) => {
    requireCommits(repo);
    return ok(refShape(repo, `refs/${params.ref}`));
  }),
  route("GET R/git/matching-refs/{ref}", "contents", ({ repo, params }) =>
    ok([...repo.refs.keys()].filter((ref) => ref.startsWith(`refs/${params.ref}`)).map((ref) => refShape(repo, ref))),
  ),
  route("POST R/git/refs", "contents", async (call) => {
    const { ref, sha } = call.body;
    if (!/^refs\/.+\/.+/.test(ref)) throw new Refusal(422, `${ref} is not a valid ref name.`).breach();
    await updateRef(call, ref, sha);
    return created(refShape(call.repo, ref));
  }),
  route("PATCH R/git/refs/{ref}", "contents", async (call) => {
    await updateRef(call, `refs/${call.params.ref}`, call.body.sha);
    return ok(refShape(call.repo, `refs/${call.params.ref}`));
  }),
  route("DELETE R/git/refs/{ref}", "contents", async (call) => {
    await updateRef(call, `refs/${call.params.ref}`, NO_COMMIT);
    return { status: 204 };
  }),

  route("POST R/git/blobs", "contents", async ({ repo, body }) => {
    requireCommits(repo);
    const sha = await writeObject(
      repo,
      "blob",
      Buffer.from(body.content, body.encoding === "base64" ? "base64" : "utf8"),
    );
    return created({ sha, url: `${apiUrl(repo)}/git/blobs/${sha}` });
  }),
  route("GET R/git/blobs/{file_sha}", "contents", async ({ repo, url, params: { file_sha: sha } }) => {
    if ((await typeOf(repo, sha)) !== "blob") throw new Refusal(404, "Not Found");
    const bytes = await readBlob(repo, sha);
    const content = { size: bytes.length, encoding: "base64", content: base64Lines(bytes) };
    return ok({ sha, node_id: nodeId("B", sha), url: url.href, ...content });
  }),

  route("POST R/git/trees", "contents", async ({ repo, body }) => {
    requireCommits(repo);
    return created(await treeShape(repo, await writeTree(repo, body.base_tree, body.tree)));
  }),
  route("GET R/git/trees/{tree_sha}", "contents", async ({ repo, params: { tree_sha: name }, query }) => {
    const sha = (await typeOf(repo, name)) === "tree" ? name : found(await resolveCommit(repo, name));
    return ok(await treeShape(repo, sha, "recursive" in query));
  }),

  route("POST R/git/commits", "contents", async ({ world, repo, body }) => {
    if ((await typeOf(repo, body.tree)) !== "tree") throw new Refusal(422, "Tree SHA does not exist").breach();
    for (const parent of body.parents ?? []) {
      if ((await typeOf(repo, parent)) === "commit") continue;
      throw new Refusal(422, "Parent SHA does not exist or is not a commit object").breach();
    }
    return created(gitCommitShape(repo, await readCommit(repo, await commitTree(repo, world.bot, body))));
  }),
  route("GET R/git/commits/{commit_sha}", "contents", async ({ repo, params }) =>
    ok(gitCommitShape(repo, await readCommit(repo, found(await resolveCommit(repo, params.commit_sha))))),
  ),
];
