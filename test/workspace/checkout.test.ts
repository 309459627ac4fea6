import { readdirSync } from "node:fs";
import { describe, expect, it, onTestFinished } from "vitest";
import { type Checkout, Workspaces } from "../../src/workspace/workspaces.js";
import { openSandbox, pathWithoutOverlays, SYSTEM_PATH, temporaryFolders, write } from "../sandbox/fixture.js";
import { runIn, Upstream } from "./fixture.js";

const folder = temporaryFolders();

const START = `mkdir -p src/deep docs; echo a > src/a; echo b > src/deep/b; echo c > docs/c; echo top > top
  ln -s top link; printf 'ignored/\\n*.log\\n' > .gitignore; echo kept > kept.log; git add -f kept.log`;

const EDITS = {
  "nothing at all": "true",
  "files that are only touched or ignored": "touch top src/a; mkdir ignored; echo x > ignored/x; echo x > src/x.log",
  "additions, edits and deletions": "echo A > src/a; rm top; mkdir -p new/er; echo n > new/er/n; echo more >> kept.log",
  "a folder that is made again": "rm -r src; mkdir -p src/deep; echo other > src/deep/other",
  "a renamed folder": "mv src lib",
  "files, folders and links that swap kinds": `rm -r top docs link src/deep; mkdir top link; echo 1 > top/1; echo 2 > link/2
    echo file > docs; ln -s ../top src/deep`,
  "modes, links and bytes": `chmod +x top; ln -s /nowhere dangling; printf '\\0\\377\\r\\n' > binary; printf 'a\\r\\nb' > src/a; : > empty`,
  "odd names": `for name in -rf ' space ' $'new\\nline' $'\\377\\376' 'é' '*' ':(glob)x' '"q"' 'back\\slash' '$(x)' '#' '!x'; do
    echo x > "./$name"; mkdir "src/$name"; echo y > "src/$name/$name"; done`,
  "hundreds of files": "for n in {1..400}; do echo $n > src/deep/$n; done; rm docs/c",
  "a new ignore rule": "echo 'secret' > src/.gitignore; echo s > src/secret; echo s > secret",
};

describe.each(["overlays", "copies"])("with %s", async (kind) => {
  const dataDir = folder();
  const sandbox = await openSandbox(dataDir, { PATH: kind === "copies" ? pathWithoutOverlays(folder()) : SYSTEM_PATH });
  const workspaces = new Workspaces(dataDir, sandbox);
  const run = runIn.bind(null, sandbox);
  let repoId = 0;

  async function repository(script = START) {
    const upstream = new Upstream(folder());
    const mirror = await workspaces.mirror(++repoId);
    const commit = async (change: string) => {
      const sha = upstream.commit(change);
      await mirror.fetch(upstream.remote, ["main"]);
      return sha;
    };
    const base = await commit(script);
    const checkout = async (sha = base, options = {}) => {
      const made = await workspaces.checkout(mirror, sha, options);
      onTestFinished(() => made.dispose());
      return made;
    };
    const layer = async (install: string) => {
      const fill = (building: Checkout) => run(building, install).then(() => true);
      return { layer: await workspaces.layer(mirror, base, { key: "key", owner: null }, fill) };
    };
    const changed = async (edited: Checkout, from = base) => {
      const snapshot = await edited.snapshot();
      if (snapshot.kind === "refused") throw new Error(snapshot.cause);
      return (await mirror.changes(from, snapshot.tree)).map(({ path }) => path);
    };
    return { upstream, mirror, base, commit, checkout, layer, changed };
  }

  it.each(Object.entries(EDITS))("records %s as git would, and checks the result out again", async (_, script) => {
    const { upstream, mirror, commit, checkout } = await repository();
    const edited = await checkout();
    await run(edited, script);
    const snapshot = await edited.snapshot();
    const listFiles = (tree: string) => mirror.git.records(["ls-tree", "-r", "-z", "--name-only", tree]);
    const files = snapshot.kind === "tree" && (await listFiles(snapshot.tree));

    const next = await commit(script);
    const tree = upstream.sh("git rev-parse HEAD^{tree}");
    expect(snapshot).toEqual({ kind: "tree", tree });
    expect(files).toEqual(await listFiles(next));
    expect(await run(await checkout(next), "git status --short; git add -A; git write-tree")).toBe(tree);
  });

  it("gives commands a git of their own, whose commits change nothing", async () => {
    const { base, checkout, changed } = await repository();
    const edited = await checkout();
    expect(await run(edited, "git rev-parse HEAD; echo x > top; git commit -qam mine")).toBe(base);
    await run(
      edited,
      "echo y > src/a; git update-index --assume-unchanged src/a; echo new | tee new > /git/info/exclude",
    );
    expect(await changed(edited)).toEqual(["new", "src/a", "top"]);
    expect(await run(await checkout(), "git rev-parse HEAD; cat top")).toBe(`${base}\ntop`);
  });

  it("lists the tracked files that changed, even with size and time put back", async () => {
    const edited = await (await repository()).checkout();
    expect(await edited.modified()).toEqual([]);
    await run(edited, "cp -p top /tmp; echo TOP > top; touch -r /tmp/top top; rm -r docs; touch src/a untracked");
    expect(await edited.modified()).toEqual(["docs/c", "top"]);
  });

  it("keeps bytes, LFS pointers and submodules as they are stored", async () => {
    const { upstream, commit, checkout, changed } = await repository(`printf 'a\\r\\n$Id$\\r\\n' > dos.txt
      echo 'version https://git-lfs.github.com/spec/v1' > big.bin; mkdir sub
      git update-index --add --cacheinfo 160000,${"1".repeat(40)},sub`);
    const head = await commit(
      "printf '*.txt text eol=lf ident\\n*.bin filter=lfs\\n' > .gitattributes; mkdir -p .git/info; echo '* -text -ident' > .git/info/attributes",
    );
    const edited = await checkout(head);
    const listing = "cksum dos.txt big.bin; ls -A sub";
    expect(await run(edited, `touch dos.txt big.bin sub new; ${listing}`)).toBe(upstream.sh(listing));
    expect(await changed(edited, head)).toEqual(["new"]);
  });

  it.each([
    ["git init -q nested", "nested/ is a git repository"],
    ["truncate -s 101M huge", "huge is larger than 100 MiB"],
    ["truncate -s 90M 1 2 3", "256 MiB together"],
    [`printf '[submodule "../x"]\\npath=x\\nurl=./x\\n' > .gitmodules`, "Git refuses"],
    ["mkdir .GIT; echo x > .GIT/config", ".GIT/config"],
    ["rm top; mkfifo top", "top: unsupported file type"],
    ["echo edited > src/a; chmod 0 src", "Permission denied"],
  ])("refuses a snapshot after `%s`", async (script, cause) => {
    const edited = await (await repository()).checkout();
    await run(edited, script);
    expect(await edited.snapshot()).toEqual({ kind: "refused", cause: expect.stringContaining(cause) });
  });

  it("lets nothing write to a read-only checkout or the mirror, or read another repository", async () => {
    const other = await repository("echo private > private");
    const readOnly = await (await repository()).checkout();
    const script = `for place in . top /mirror/objects /mirror/objects/pack; do ! touch $place || echo $place; done
      ! git cat-file -e ${other.base} || echo object; ! ls ${dataDir} || echo data`;
    expect(await run(readOnly, script, "read")).toBe("");
  });

  it("runs nothing that a command planted, and follows none of its links", async () => {
    const outside = folder();
    const secret = write(`${folder()}/secret`, "dummy-secret");
    const { mirror, checkout, changed } = await repository();
    const edited = await checkout();
    await run(
      edited,
      `printf '#!/bin/sh\\ntouch ${outside}/ran; echo ran\\n' > plant; chmod +x plant; echo '* filter=x' > .gitattributes
      rm .git; git init -q; for dir in .git /git; do mkdir -p $dir/hooks; cp plant $dir/hooks/post-index-change
        for key in core.fsmonitor filter.x.clean diff.external; do git config -f $dir/config $key 'sh plant'; done; done
      echo edited > top; rm -r docs /git/index; ln -s ${outside} docs; ln -s ${outside}/index /git/index; ln -s ${secret} leak`,
    );
    expect(await edited.modified()).toEqual(["docs/c", "top"]);
    expect(await changed(edited)).toEqual([".gitattributes", "docs", "docs/c", "leak", "plant", "top"]);
    const { tree } = (await edited.snapshot()) as { tree: string };
    expect(`${await mirror.readFile(tree, "top")}${await mirror.readFile(tree, "leak")}`).toBe(`edited\n${secret}`);
    expect(readdirSync(outside)).toEqual([]);
  });

  it("keeps concurrent checkouts apart", async () => {
    const { commit, checkout, changed, base } = await repository();
    const next = await commit("echo next > top");
    const results = [base, next, base, next].map(async (sha, n) => {
      const edited = await checkout(sha);
      await run(edited, `echo ${n} > file-${n}`);
      return changed(edited, sha);
    });
    expect(await Promise.all(results)).toEqual([["file-0"], ["file-1"], ["file-2"], ["file-3"]]);
  });

  it("shows a layer's files and home, keeps them out of snapshots, and lets no run change them", async () => {
    const { checkout, layer, changed } = await repository();
    const options = await layer("mkdir -p deps src/deps; echo 1 > deps/x; echo 2 > src/deps/x; echo 3 > ~/x");
    const first = await checkout(undefined, options);
    await run(first, "echo bad | tee deps/x deps/y ~/x; rm -r src/deps; echo new > new");
    expect(await changed(first)).toEqual(["new"]);
    const second = await checkout(undefined, options);
    expect(await run(second, "git status --short; cat deps/* src/deps/x ~/x")).toBe("1\n2\n3");
  });

  it("records an ignored file or a layer's only if it was added by force", async () => {
    const { checkout, layer, changed } = await repository();
    const options = await layer("mkdir deps; echo 1 > deps/x; echo 2 > lock");
    const [written, untouched] = [await checkout(undefined, options), await checkout(undefined, options)];
    const files = "a.log b.log gone.log deps/y 'new *' './:(x) *.log'";
    await run(written, `touch ${files}; git add -f ${files}; git rm -q --cached b.log; rm gone.log; git commit -qm x`);
    expect(await changed(written)).toEqual([":(x) *.log", "a.log", "deps/y", "new *"]);
    await run(untouched, "git add -f lock");
    expect(await changed(untouched)).toEqual(["lock"]);
  });

  it("takes neither a file that was staged and then ignored, nor a plain add of a layer's, for a forced one", async () => {
    const { checkout, layer, changed } = await repository(`${START}; echo '!deps' >> .gitignore`);
    const tree = await checkout(undefined, await layer("mkdir deps; echo 1 > deps/x"));
    await run(tree, "echo s > secret; git add -A; git ls-files --error-unmatch deps/x; echo secret >> .gitignore");
    expect(await changed(tree)).toEqual([".gitignore"]);
  });

  it("takes a snapshot whatever a command did to the index", async () => {
    const { checkout, changed } = await repository();
    for (const damage of ["echo junk > /git/index", "rm /git/index; mkfifo /git/index", "git read-tree --empty"]) {
      const tree = await checkout();
      await run(tree, `echo new > new; ${damage}`);
      expect(await changed(tree)).toEqual(["new"]);
    }
  });

  it("records files in a folder that an install made and left empty", async () => {
    const { checkout, layer, changed } = await repository();
    const tree = await checkout(undefined, await layer("mkdir -p data/raw"));
    await run(tree, "echo 1 > data/raw/seed");
    expect(await changed(tree)).toEqual(["data/raw/seed"]);
  });

  it("never lets a layer hide, alter or revive a tracked file", async () => {
    const { commit, checkout, layer } = await repository();
    const options = await layer("echo layer | tee top later docs/c; rm -r src; mkdir src; echo layer > src/built");
    const next = await commit("echo tracked > later; rm docs/c");
    const script = "cat top later src/a src/built; ! test -e docs/c || echo revived";
    expect(await run(await checkout(next, options), script)).toBe("top\ntracked\na\nlayer");
  });
});
