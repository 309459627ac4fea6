import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, it } from "vitest";
import { clone, project, simulator } from "./client.js";

const github = await simulator();

async function withClone() {
  const context = await project(github, { private: true });
  const { dir, git } = await clone(context.repo.cloneUrl, context.token);
  await git("commit", "--allow-empty", "-m", "Work");
  return {
    ...context,
    dir,
    git,
    push: (branch: string, to = "origin") => git("push", to, `HEAD:refs/heads/${branch}`),
  };
}

it("echoes the App's push and keeps the pull request's ref current", async () => {
  const { repo, git, push } = await withClone();
  await push("topic");
  const pull = await repo.openPull({ head: "topic" });
  await git("commit", "--allow-empty", "-m", "More");
  await push("topic");
  const sha = await git("rev-parse", "HEAD");
  expect(pull.head).toBe(sha);
  expect(await git("ls-remote", "origin", "refs/pull/1/head")).toContain(sha);
  expect(github.deliveries.at(-1)).toMatchObject({
    action: "synchronize",
    payload: { after: sha, sender: { type: "Bot" } },
  });
  expect(await (await github.createRepo({ from: repo.dir })).file("main", "a.txt")).toContain("line 1");
});

it("refuses pushes in GitHub's words", async () => {
  const { repo, api, at, dir, git, push } = await withClone();
  repo.protect("main");
  repo.addRuleset({ branches: ["signed/**"], rules: ["required_signatures"] });
  repo.addRuleset({ branches: ["closed"], rules: ["creation", "update", "pull_request"] });
  expect((await api.repos.getBranchRules({ ...at, branch: "closed" })).data).toHaveLength(3);
  await expect(push("main")).rejects.toThrow("GH006: Protected branch update failed for refs/heads/main.");
  await expect(push("signed/a")).rejects.toThrow(/GH013[\s\S]*verified signatures[\s\S]*rule violations\)/);
  await expect(push("closed")).rejects.toThrow("creations being restricted");
  await expect(git("push", "origin", "HEAD:refs/pull/1/head")).rejects.toThrow("(deny updating a hidden ref)");
  await mkdir(join(dir, ".github/workflows"), { recursive: true });
  await writeFile(join(dir, ".github/workflows/ci.yml"), "on: push\n");
  await git("add", ".");
  await git("commit", "-m", "Add CI");
  await expect(push("ci")).rejects.toThrow("workflow `.github/workflows/ci.yml` without `workflows` permission");
  repo.archive();
  await expect(push("late")).rejects.toThrow("archived");
  github.expireTokens(repo);
  await expect(git("fetch")).rejects.toThrow(/Authentication failed|could not read Username/);
  expect(await repo.git("branch", "--format=%(refname:short)")).toBe("main");
});

it("lets the App push to a fork only with maintainer edits", async () => {
  const { repo, api, at, git, push } = await withClone();
  const fork = await repo.fork("stranger");
  await fork.commit("shut", { "b.txt": "b" });
  await fork.commit("open", {}, { from: "shut" });
  await repo.openPull({ fork, head: "shut", maintainerCanModify: false });
  const pull = await repo.openPull({ fork, head: "open" });
  await git("fetch", "origin", "refs/pull/2/head");
  await git("rebase", "FETCH_HEAD");
  await expect(push("shut", fork.cloneUrl)).rejects.toThrow("(permission denied)");
  await push("open", fork.cloneUrl);
  expect(pull.head).toBe(await git("rev-parse", "HEAD"));
  fork.delete();
  expect((await api.pulls.get({ ...at, pull_number: 2 })).data.head.repo).toBeNull();
});

it("can lose the answer to a push that landed", async () => {
  const { repo, push } = await withClone();
  github.fault({ repo, route: "git push", status: 502, afterApply: true });
  await expect(push("topic")).rejects.toThrow("502");
  expect(repo.branches()).toEqual(["main", "topic"]);
});

it("signs API commits only when no author is named", async () => {
  const { repo, api, at } = await project(github, { files: { old: "1", kept: "2" } });
  repo.addRuleset({ branches: ["~ALL"], rules: ["required_signatures"] });
  const base = (await repo.log())[0]!;
  const { data: blob } = await api.git.createBlob({ ...at, content: btoa("run"), encoding: "base64" });
  const { data: tree } = await api.git.createTree({
    ...at,
    base_tree: base.tree,
    tree: [
      { path: "bin/run", mode: "100755", type: "blob", sha: blob.sha },
      { path: "old", mode: "100644", type: "blob", sha: null },
    ],
  });
  const fields = { ...at, message: "Add", tree: tree.sha, parents: [base.sha] };
  const { data: unsigned } = await api.git.createCommit({ ...fields, author: { name: "A", email: "a@example.com" } });
  const { data: signed } = await api.git.createCommit(fields);
  await expect(api.git.createRef({ ...at, ref: "refs/heads/x", sha: unsigned.sha })).rejects.toThrow("signatures");
  await api.git.createRef({ ...at, ref: "refs/heads/x", sha: signed.sha });
  await expect(api.git.updateRef({ ...at, ref: "heads/x", sha: base.sha })).rejects.toThrow("not a fast forward");
  expect(signed.verification.verified).toBe(true);
  expect(await repo.git("ls-tree", "-r", "--name-only", "x")).toBe("bin/run\nkept");
});
