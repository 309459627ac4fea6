import { expect, it } from "vitest";
import { LINES, project, simulator } from "./client.js";

const github = await simulator();

async function withPull() {
  const context = await project(github);
  const sha = await context.repo.commit("topic", { "a.txt": LINES.replace("line 2\n", "two\n") });
  const pull = await context.repo.openPull({ head: "topic" });
  return { ...context, sha, pull, on: { ...context.at, pull_number: pull.number } };
}

async function expectBreach(call: Promise<unknown>, status: number, words: RegExp) {
  await expect(call).rejects.toMatchObject({ status });
  expect(github.violations.splice(0)).toEqual([expect.stringMatching(words)]);
}

it("keeps comments, edits, reactions and related issues", async () => {
  const { repo, api, at } = await project(github);
  const issue = repo.openIssue({ title: "Add a flag", labels: ["camus"] });
  const on = { ...at, issue_number: issue.number };
  const command = issue.comment("/camus");
  await api.reactions.createForIssueComment({ ...at, comment_id: command.id, content: "eyes" });
  const { data } = await api.issues.createComment({ ...on, body: "Working" });
  await api.issues.updateComment({ ...at, comment_id: data.id, body: "Done" });
  expect(issue.comments()).toMatchObject([{ reactions: ["eyes"] }, { by: "camus[bot]", body: "Done", edits: 1 }]);

  const child = repo.openIssue({ title: "Part" });
  issue.addSubIssue(child);
  issue.blockedBy(child);
  issue.edit({ body: "More" });
  expect((await api.issues.listSubIssues(on)).data).toMatchObject([{ number: child.number }]);
  expect((await api.issues.listDependenciesBlockedBy(on)).data).toMatchObject([{ number: child.number }]);
  await api.issues.createLabel({ ...at, name: "camus:feat", color: "aabbcc" });
  await expect(api.issues.createLabel({ ...at, name: "Camus" })).rejects.toThrow("already_exists");
  await expectBreach(api.issues.createComment({ ...on, body: "x".repeat(65_537) }), 422, /too long/);
  await api.issues.update({ ...on, state: "closed", colour: "red" });
  expect(github.violations.splice(0)).toEqual([expect.stringContaining("ignores colour")]);
  expect(issue.state).toBe("closed");
});

it("maps roles to permissions, traps included", async () => {
  const { api, at } = await project(github);
  const level = async (username: string) =>
    (await api.repos.getCollaboratorPermissionLevel({ ...at, username })).data.permission;
  const logins = ["admin", "maintainer", "triager", "stranger", "dependabot[bot]"];
  expect(await Promise.all(logins.map(level))).toEqual(["admin", "write", "read", "read", "none"]);
  await expect(level("Copilot")).rejects.toThrow("Copilot is not a user");
});

it("holds tokens to their scope and life", async () => {
  const { repo, api, app, at, mint, client } = await project(github, { private: true });
  const other = await github.createRepo({ private: true, installation: repo.installation });
  expect((await api.apps.listReposAccessibleToInstallation()).data.total_count).toBe(2);
  expect((await app.apps.getRepoInstallation(at)).data.id).toBe(repo.installation.id);
  expect((await app.apps.getAuthenticated()).data?.slug).toBe("camus");
  expect((await api.users.getByUsername({ username: github.bot })).data.type).toBe("Bot");
  const narrow = client(await mint({ repository_ids: [repo.id], permissions: { contents: "read" } }));
  await expect(narrow.repos.get({ ...at, repo: other.name })).rejects.toMatchObject({ status: 404 });
  await expectBreach(narrow.issues.createLabel({ ...at, name: "x" }), 403, /issues=write/);
  await expect(mint({ permissions: { workflows: "write" } })).rejects.toMatchObject({ status: 422 });
  github.expireTokens(repo);
  await expect(api.repos.get(at)).rejects.toThrow("Bad credentials");
});

it("enforces the limits of check runs", async () => {
  const { repo, api, at, sha } = await withPull();
  const create = (fields: object) => api.checks.create({ ...at, name: "Review", head_sha: sha, ...fields });
  const note = { path: "a.txt", start_line: 1, end_line: 1, annotation_level: "failure" as const, message: "Bad" };
  const output = { title: "T", summary: "S", annotations: [note] };
  const button = { label: "Retry", description: "Again", identifier: "retry" };
  await expectBreach(create({ output: { ...output, summary: "😀".repeat(20_000) } }), 422, /bytesize/);
  await expectBreach(create({ output: { ...output, annotations: Array(51).fill(note) } }), 422, /50/);
  await expectBreach(create({ actions: [{ ...button, label: "x".repeat(21) }] }), 422, /20/);
  await expectBreach(create({ status: "completed" }), 422, /conclusion/);
  await expectBreach(create({ head_sha: "1".repeat(40) }), 422, /No commit/);

  const run = { ...at, check_run_id: (await create({ conclusion: "failure", output, actions: [button] })).data.id };
  await api.checks.update({ ...run, status: "in_progress", output });
  expect(github.violations.splice(0)).toEqual([expect.stringContaining("cannot go back")]);
  expect((await api.checks.listAnnotations(run)).data).toHaveLength(2);
  expect((await api.checks.listForRef({ ...at, ref: sha })).data.check_runs).toMatchObject([{ status: "completed" }]);
  repo.press(repo.checks(sha)[0]!, "retry");
  repo.rerun(repo.checks(sha)[0]!);
  await repo.rerunAll(sha);
  expect(github.deliveries.slice(-3).map(({ action }) => action)).toEqual([
    "requested_action",
    "rerequested",
    "rerequested",
  ]);
});

it("fails a whole review for one bad anchor, and resolves threads by GraphQL", async () => {
  const { repo, api, at, on, pull } = await withPull();
  const review = (...lines: number[]) =>
    api.pulls.createReview({
      ...on,
      event: "COMMENT",
      body: "B",
      comments: lines.map((line) => ({ path: "a.txt", line, body: "No" })),
    });
  await expectBreach(review(2, 6), 422, /Line could not be resolved/);
  expect(pull.threads()).toEqual([]);
  await review(5);
  const answer = pull.reply(pull.threads()[0]!, "Why?");
  await expectBreach(
    api.pulls.createReplyForReviewComment({ ...on, comment_id: answer.id, body: "So" }),
    422,
    /Replies/,
  );
  expect((await api.pulls.listReviewComments(on)).data).toMatchObject([{ line: 5 }, { body: "Why?" }]);
  expect((await api.pulls.listFiles(on)).data).toMatchObject([{ filename: "a.txt", additions: 1, deletions: 1 }]);

  await repo.commit("topic", { "a.txt": "new\n" });
  await api.pulls.createReplyForReviewComment({ ...on, comment_id: pull.threads()[0]!.comments[0]!.id, body: "Fixed" });
  await api.graphql("mutation($id: ID!) { resolveReviewThread(input: {threadId: $id}) { clientMutationId } }", {
    id: pull.threads()[0]!.id,
  });
  const select = (fields: string) =>
    api.graphql<any>(
      `{ repository(owner: "${at.owner}", name: "${at.repo}") { pullRequest(number: 1) { ${fields} } } }`,
    );
  const { repository } = await select(
    "reviewThreads(first: 9) { nodes { isResolved isOutdated comments(first: 1) { nodes { author { login } } } } }",
  );
  expect(repository.pullRequest.reviewThreads.nodes).toEqual([
    { isResolved: true, isOutdated: true, comments: { nodes: [{ author: { login: "camus" } }] } },
  ]);
  await expect(select("colour")).rejects.toThrow("colour");
  await expect(select("reviewThreads(first: 101) { totalCount }")).rejects.toThrow("100");
  expect(github.violations.splice(0)).toHaveLength(2);
});

it("takes the App's pull request from draft through the queue to a merge", async () => {
  const { repo, api, at } = await project(github);
  const issue = repo.openIssue({ title: "Task" });
  await repo.commit("work", { "b.txt": "b" });
  const fields = { ...at, head: "work", base: "main", title: "Work", body: `Closes #${issue.number}`, draft: true };
  const { data } = await api.pulls.create(fields);
  await expect(api.pulls.create(fields)).rejects.toThrow("already exists for acme:work");
  await expect(api.pulls.create({ ...fields, head: "main" })).rejects.toThrow("No commits between");
  await expectBreach(api.pulls.createReview({ ...at, pull_number: data.number, event: "APPROVE" }), 422, /your own/);
  expect((await api.pulls.list({ ...at, head: "acme:work" })).data).toHaveLength(1);
  await api.graphql(
    `mutation { markPullRequestReadyForReview(input: {pullRequestId: "${data.node_id}"}) { clientMutationId } }`,
  );
  await api.pulls.update({ ...at, pull_number: data.number, title: "Better" });
  const pull = repo.pulls()[0]!;
  pull.comment("Nice");
  pull.enableAutoMerge();
  await pull.close();
  await pull.reopen();
  const group = await pull.enqueue();
  const { repository } = await api.graphql<any>(
    `{ repository(owner: "acme", name: "${at.repo}") { mergeQueue(branch: "main") { entries(first: 5) { nodes { position headCommit { oid } } } } } }`,
  );
  expect(repository.mergeQueue.entries.nodes).toEqual([{ position: 1, headCommit: { oid: group.sha } }]);
  await pull.merge();
  expect([issue.state, pull.merged, await repo.file("main", "b.txt")]).toEqual(["closed", true, "b"]);
});

it("serves contents, history, CI logs and private images", async () => {
  const files = { ".github/camus.yml": "rounds: 2\n", link: { symlink: "nowhere" }, lib: { gitlink: "1".repeat(40) } };
  const { repo, api, at } = await project(github, { files, private: true });
  const sha = await repo.commit("a/b", { 'odd "name".txt': "x\n", link: null });
  const read = async (path: string, format = "") =>
    (await api.repos.getContent({ ...at, path, mediaType: { format } })).data;
  expect(await read(".github/camus.yml", "raw")).toBe("rounds: 2\n");
  expect(await read(".github/camus.yml")).toMatchObject({ encoding: "base64" });
  expect(await read("")).toMatchObject([{ type: "dir" }, { type: "submodule" }, { type: "symlink" }]);
  await expect(read("absent")).rejects.toMatchObject({ status: 404 });
  expect((await api.repos.getBranch({ ...at, branch: "a/b" })).data.commit.sha).toBe(sha);
  expect((await api.repos.listActivities({ ...at, ref: "a/b" })).data).toMatchObject([{ after: sha }]);
  const { data: comparison } = await api.repos.compareCommitsWithBasehead({ ...at, basehead: "main...a/b" });
  expect(comparison).toMatchObject({ ahead_by: 1, files: [{ status: "removed" }, { filename: 'odd "name".txt' }] });

  repo.addFailedJob({ sha, name: "test", log: "##[error]boom" });
  const { data: runs } = await api.actions.listWorkflowRunsForRepo({ ...at, head_sha: sha });
  const { data: jobs } = await api.actions.listJobsForWorkflowRun({ ...at, run_id: runs.workflow_runs[0]!.id });
  const { data: log } = await api.actions.downloadJobLogsForWorkflowRun({ ...at, job_id: jobs.jobs[0]!.id });
  expect(log).toMatch(/Z ##\[error\]boom/);

  const link = repo.attachImage(Buffer.from("pixels"));
  const { number } = repo.openIssue({ title: "Look", body: `![shot](${link})` });
  const { data: issue } = await api.issues.get({ ...at, issue_number: number, mediaType: { format: "full" } });
  expect((await fetch(link)).status).toBe(404);
  expect(await (await fetch(issue.body_html!.match(/src="(.+?)"/)![1]!)).text()).toBe("pixels");
});

it("follows a repository that is renamed, archived, moved and uninstalled", async () => {
  const { repo, api, at, mint } = await project(github, { private: true });
  repo.rename("renamed");
  expect((await api.repos.get(at)).data.name).toBe("renamed");
  repo.archive();
  await expect(api.issues.createLabel({ ...at, name: "x" })).rejects.toThrow("archived");
  repo.transfer("other");
  await expect(api.repos.get(at)).rejects.toMatchObject({ status: 404 });
  const installation_id = repo.installation.id;
  expect(await mint()).toMatch(/^ghs_/);
  repo.uninstall();
  expect(github.deliveries.at(-1)).toMatchObject({
    action: "deleted",
    payload: { installation: { id: installation_id } },
  });
});

it("fails on request, before or after the write, and limits writes", async () => {
  const { repo, api, at } = await project(github);
  const label = (name: string) => api.issues.createLabel({ ...at, name });
  github.fault({ repo, method: "POST", status: 502 });
  github.fault({ repo, route: "/labels", status: 500, afterApply: true });
  github.fault({ repo, rateLimit: "secondary" });
  await expect(label("lost")).rejects.toMatchObject({ status: 502 });
  await expect(label("kept")).rejects.toMatchObject({ status: 500 });
  await expect(label("slow")).rejects.toMatchObject({ response: { headers: { "retry-after": "1" } } });
  expect(repo.labels()).toMatchObject([{ name: "kept" }]);
  for (let count = 1; count < 80; count++) await label(`label ${count}`);
  await expectBreach(label("one too many"), 403, /writesPerMinute/);
  expect(await api.paginate(api.issues.listLabelsForRepo, at)).toHaveLength(80);
});
