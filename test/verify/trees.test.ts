import { expect, it } from "vitest";
import { Trees } from "../../src/verify/trees.js";
import { Workspaces } from "../../src/workspace/workspaces.js";
import { openSandbox, temporaryFolders } from "../sandbox/fixture.js";
import { Upstream } from "../workspace/fixture.js";

const folder = temporaryFolders();

it("reads a commit alike, whichever commit it read before", async () => {
  const upstream = new Upstream(folder());
  const commits = [
    "mkdir d; echo 1 | tee z.js gone.js d/in.js kind.js module.js",
    "rm -r gone.js d kind.js; echo 2 | tee a.js d z.js é.js; ln -s z.js kind.js",
    "rm module.js; git config advice.addEmbeddedRepo false; git init -q module.js; git -C module.js commit -q --allow-empty -m Sub",
    "echo 3 > $'\\xfe.js'; echo 4 > $'\\xff.js'",
    "rm $'\\xff.js' d; mkdir d; echo 5 > d/back.js",
  ].map((script) => upstream.commit(script));
  const mirror = await new Workspaces(folder(), await openSandbox(folder())).mirror(1);
  await mirror.fetch(upstream.remote, commits);
  async function view(trees: Trees, commit: string) {
    const tree = await trees.of(mirror, commit);
    return { id: tree.id, blobs: tree.blobs, found: tree.find(/\.js$/), text: await tree.read("z.js") };
  }

  for (const order of [commits, commits.toReversed()]) {
    const trees = new Trees();
    for (const commit of order) expect(await view(trees, commit)).toEqual(await view(new Trees(), commit));
  }
  expect((await view(new Trees(), commits[2]!)).found).toEqual(["a.js", "kind.js", "z.js", "é.js"]);
});
