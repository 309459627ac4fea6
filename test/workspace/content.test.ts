import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { GitHubApp } from "../../src/github/app.js";
import { resolveUrl } from "../../src/workspace/content/gitmodules.js";
import { Workspaces } from "../../src/workspace/workspaces.js";
import { openSandbox, temporaryFolders } from "../sandbox/fixture.js";
import { LFS_RULE, submodules } from "../support/content.js";
import { lfsPointer } from "../support/github/git/lfs.js";
import { runGit } from "../support/github/git/run.js";
import { type Files, type GitHub, type RepoHandle, startGitHub } from "../support/github/index.js";
import { runIn } from "./fixture.js";

it.each([
  ["https://github.com/Acme/Lib", "acme/lib"],
  ["http://me:secret@www.GitHub.com/acme/lib.js.git/", "acme/lib.js"],
  ["git@github.com:acme/lib.git", "acme/lib"],
  ["ssh://git@ssh.github.com:443/acme/lib", "acme/lib"],
  ["git://github.com/acme/.github", "acme/.github"],
  ["../lib.git", "acme/lib"],
  ["../../other/lib", "other/lib"],
  ["./lib", null],
  ["../..", null],
  ["https://github.com/acme/...git", null],
  ["https://github.com/acme/lib/info/refs", null],
  ["https://github.com.example.com/acme/lib", null],
  ["https://github.com@example.com/acme/lib", null],
  ["git@example.com:acme/lib", null],
  ["file://github.com/acme/lib", null],
  ["/acme/lib", null],
  ["ext::sh -c id", null],
])("reads the submodule URL %s as %s", (url, name) => {
  expect(resolveUrl(url, "https://github.com/acme/app.git")).toBe(name && `https://github.com/${name}.git`);
});

const folder = temporaryFolders();
let github: GitHub;
let sandbox;
let workspaces: Workspaces;

beforeAll(async () => {
  [github, sandbox] = await Promise.all([startGitHub(), openSandbox(folder())]);
  workspaces = new Workspaces(folder(), sandbox);
});
afterAll(async () => {
  await github.close();
  expect(github.violations).toEqual([]);
});

/** Commits the files, and fills that commit as a new step would. */
async function fill(repo: RepoHandle, branch: string, files: Files) {
  const commit = await repo.commit(branch, files);
  const app = new GitHubApp({ appId: github.app.id, privateKey: github.app.pem, apiUrl: github.url });
  const withToken = (use) => app.withGitToken({ installation: repo.installation!.id } as never, use);
  const mirror = await workspaces.mirror(repo.id);
  await withToken((token) => mirror.fetch({ url: repo.cloneUrl, token }, [commit, "main"]));
  const again = () => workspaces.content(mirror, { url: repo.cloneUrl, trunk: repo.head()!, withToken }).fill(commit);
  const filled = await again();
  const checkout = await workspaces.checkout(mirror, filled.commit);
  return {
    mirror,
    commit,
    again,
    causes: filled.missing.map(({ cause }) => cause),
    run: (script: string) => runIn(sandbox, checkout, script),
    restore: async () => filled.restore(((await checkout.snapshot()) as { tree: string }).tree),
  };
}

const project = () => github.createRepo({ private: true, files: { top: "top\n" } });
const requestsTo = ({ name }: RepoHandle) => github.requests.filter(({ repo }) => repo === `acme/${name}`).length;

describe("submodules", () => {
  it("appear at their pinned commits, without their history, and are fetched once", async () => {
    const repo = await project();
    const inner = await github.createRepo({ files: { deep: "deep\n" } });
    const lib = await github.createRepo({ private: true, installation: repo.installation, files: { old: "old\n" } });
    const old = await lib.git("rev-parse", "main:old");
    await lib.commit("main", { old: null, "a b": "pinned\n", ...submodules({ inner }) });
    const files = submodules({ "é/lib": lib });
    await lib.commit("main", { "a b": "later\n" });

    const { run, causes, again, mirror } = await fill(repo, "main", files);
    expect(causes).toEqual([]);
    expect(await run("git submodule update --init; git status -s; cat é/lib/a* é/lib/inner/deep")).toBe("pinned\ndeep");
    expect(await mirror.has(old)).toBe(false);
    const before = [lib, inner].map(requestsTo);
    expect((await again()).missing).toEqual([]);
    expect([lib, inner].map(requestsTo)).toEqual(before);
  });

  it("get the token only where the default branch names their repository", async () => {
    const repo = await project();
    const secret = await github.createRepo({ private: true, installation: repo.installation, files: { key: "key\n" } });
    const lib = await github.createRepo({ files: submodules({ secret }) });
    await repo.commit("main", submodules({ lib }));
    const { causes, mirror } = await fill(repo, "topic", submodules({ lib, secret }));
    expect(causes).toEqual(["lib/secret", "secret"].map((path) => expect.stringContaining(`${path} is not public`)));
    expect(await mirror.has(await secret.git("rev-parse", "main:key"))).toBe(false);
    const declared = await fill(repo, "main", submodules({ lib, secret }));
    expect(await declared.run("cat lib/secret/key")).toBe("key");
  });

  it("are each named with the reason when they cannot be had", async () => {
    const repo = await project();
    const foreign = await github.createRepo({ private: true, files: { a: "a" } });
    let chain = await github.createRepo({ files: { a: "a" } });
    for (let depth = 0; depth < 4; depth++) chain = await github.createRepo({ files: submodules({ n: chain }) });
    const gitlink = "1".repeat(40);
    const { causes } = await fill(repo, "main", {
      ...submodules({ away: { url: "https://example.invalid/a/b", gitlink }, chain, foreign, lost: chain }),
      lost: { gitlink },
      stray: { gitlink },
    });
    expect(causes).toEqual([
      "The submodule away is not a repository on this GitHub host.",
      "The submodule chain/n/n/n/n is nested more than 4 deep.",
      "The submodule foreign is in a repository that the App cannot read.",
      "The submodule lost is pinned to a commit that its repository lacks.",
      "The submodule stray has no URL in .gitmodules.",
    ]);
  });

  it("are read as people write them, and put no file outside their folder", async () => {
    const [repo, lib] = [await project(), await github.createRepo({ files: { top: "theirs\n" } })];
    const [tree, blob] = [await lib.git("rev-parse", "main:"), await lib.git("rev-parse", "main:top")];
    const listing = `040000 tree ${tree}\t..\n040000 tree ${tree}\t.git\n100644 blob ${blob}\tfine\n`;
    const gitlink = await lib.git("commit-tree", "-m", "Odd", `${await runGit(lib.dir, ["mktree"], listing)}`.trim());
    const written = `\ufeff[Submodule "a.b"]\r\n\tPath = lib/\r\n\tURL = ${lib.cloneUrl}\r\n`;
    const { run } = await fill(repo, "main", { ".gitmodules": written, lib: { gitlink } });
    expect(await run("cat top; ls -A lib")).toBe("top\nfine");
    expect((await fill(repo, "main", { ".gitmodules": "[[" })).causes).toEqual([expect.stringContaining("has no URL")]);
  });

  it("are not missing during an outage, which is thrown", async () => {
    const [repo, lib] = [await project(), await github.createRepo({ files: { a: "a" } })];
    github.fault({ route: "git fetch", repo: `acme/${lib.name}`, status: 502 });
    await expect(fill(repo, "main", submodules({ lib }))).rejects.toThrow("502");
  });

  it("stay pointers in what is committed, and a change inside one is refused", async () => {
    const [repo, lib] = [await project(), await github.createRepo({ files: { a: "a", b: "b" } })];
    const away = { url: "https://example.invalid/a/b", gitlink: "1".repeat(40) };
    const { run, restore, mirror, commit } = await fill(repo, "main", submodules({ lib, away }));
    await run("echo 1 > library; rm top lib/a; echo 2 > lib/b; mkdir away; echo 3 > away/c");
    const { tree, refused } = await restore();
    expect(refused).toEqual(["away/c", "lib/a", "lib/b"]);
    expect((await mirror.changes(commit, tree)).map(({ path }) => path)).toEqual(["library", "top"]);
  });
});

describe("LFS files", () => {
  it("appear whole, in submodules too, from GitHub whatever .lfsconfig says, and are fetched once", async () => {
    const [repo, lib] = [await project(), await github.createRepo()];
    await lib.commit("main", { ...LFS_RULE, "in.bin": lib.lfs("inner\n") });
    const many = Object.fromEntries(Array.from({ length: 101 }, (_, n) => [`many/${n}.bin`, repo.lfs(`${n}\n`)]));
    const { run, causes, again } = await fill(repo, "main", {
      ...LFS_RULE,
      ...submodules({ lib }),
      ...many,
      ".lfsconfig": "[lfs]\nurl = https://example.invalid/lfs\nfetchexclude = *\n",
      "é tool.bin": { content: repo.lfs("echo ran\n"), mode: "100755" },
      "example.txt": repo.lfs("not tracked"),
    });
    expect(causes).toEqual([]);
    const script = "git status -s; ./é*; cat lib/in.bin many/100.bin; head -c7 example.txt";
    expect(await run(script)).toBe("ran\ninner\n100\nversion");
    const before = [repo, lib].map(requestsTo);
    expect((await again()).missing).toEqual([]);
    expect([repo, lib].map(requestsTo)).toEqual(before);
  });

  it("stay pointers, and are named, when absent or of another hash or size", async () => {
    const repo = await project();
    const { run, causes } = await fill(repo, "main", {
      ...LFS_RULE,
      "absent.bin": lfsPointer("never pushed").text,
      "good.bin": repo.lfs("good"),
      "hash.bin": repo.lfs("right", "wrong"),
      "size.bin": repo.lfs("good").replace("size 4", "size 3"),
    });
    expect(causes).toEqual(
      ["absent", "hash", "size"].map((name) => `The LFS file ${name}.bin is missing or damaged on GitHub.`),
    );
    expect(await run("head -qc4 *.bin")).toBe("versgoodversvers");
  });

  it("are not asked for past the limit, and an outage is not a refusal", async () => {
    const repo = await project();
    const huge = repo.lfs("a").replace("size 1", `size ${2 ** 31 + 1}`);
    github.fault({ route: "git lfs", repo, status: 503, times: 1 });
    expect((await fill(repo, "main", { ...LFS_RULE, "a.bin": huge })).causes).toEqual([
      expect.stringContaining("2 GiB"),
    ]);
    await expect(fill(repo, "main", { "a.bin": repo.lfs("a") })).rejects.toThrow("503");
    github.fault({ route: "git lfs", repo, status: 403 });
    expect((await fill(repo, "main", {})).causes).toEqual(["The LFS file a.bin is refused by GitHub's LFS server."]);
  });

  it("may be moved or deleted, and their content reaches no commit", async () => {
    const repo = await project();
    const [a, b, c] = ["a", "b", "c"].map((text) => repo.lfs(text));
    const { run, restore, mirror, commit } = await fill(repo, "main", {
      ...LFS_RULE,
      "a.bin": a!,
      "b.bin": b!,
      "c.bin": c!,
    });
    await run("mv a.bin moved.bin; cp b.bin copy.txt; echo more >> b.bin; rm c.bin; echo new > new.bin");
    const { tree, refused } = await restore();
    expect(refused).toEqual(["b.bin", "copy.txt", "new.bin"]);
    const changes = await mirror.git.line(["diff-tree", "-M100%", "--name-status", commit, tree]);
    expect(changes).toBe("D\tc.bin\nR100\ta.bin\tmoved.bin");
  });
});
