import { join } from "node:path";
import { digest } from "../../basics/digest.js";
import { Git } from "../git.js";
import { writeBareRepository } from "../mirror-store.js";
import { FetchFailed, type Remote, Transport } from "../transport.js";
import { type Depot, readNote, type Source, writeNote } from "./source.js";

const HIDDEN = /repository '.*' not found|returned error: (?:403|451)/;
const WANTS_LOGIN = /could not read Username/;

export type Pinned = { kind: "tree"; tree: string } | { kind: "no_access" | "no_commit" | "too_large" };

/**
 * Brings the files of a submodule's commit into the mirror, if they pass `fits`. Sandboxes can read the mirror, so the
 * history stays out. Throws on an outage.
 */
export async function fetchPinned(
  depot: Depot,
  source: Source,
  commit: string,
  fits: (git: Git, tree: string) => Promise<boolean>,
): Promise<Pinned> {
  const { mirror, scratch, hostEnv, signal } = depot;
  // As a ref, the note keeps git from pruning the files.
  const note = `refs/seen/${digest([source.url, commit])}`;
  const known = readNote(depot, note);
  if (known) return (await fits(mirror.git, known)) ? { kind: "tree", tree: known } : { kind: "too_large" };

  return scratch.lend(async (folder): Promise<Pinned> => {
    writeBareRepository(folder);
    const [git, transport] = [new Git(folder), new Transport(folder, hostEnv, ["--depth=1"])];
    const tips = await source.reach((remote) =>
      transport.fetch(remote, [commit], signal).catch((error: unknown) => {
        if (isDenial(error, remote)) return null;
        throw error;
      }),
    );
    if (!tips) return { kind: "no_access" };
    const tree = await git.line(["rev-parse", "-q", "--verify", `${commit}^{commit}^{tree}`], { answers: [1] });
    if (!tree) return { kind: "no_commit" };
    if (!(await fits(git, tree))) return { kind: "too_large" };
    await git.run(["pack-objects", "-q", "--revs", join(mirror.git.dir, "objects/pack/pack")], { input: `${tree}\n` });
    writeNote(depot, folder, note, tree);
    return { kind: "tree", tree };
  });
}

/** GitHub asks for a login both where a repository is private and where a token has expired. */
function isDenial(error: unknown, { token }: Remote): boolean {
  if (!(error instanceof FetchFailed) || /rate limit/i.test(error.message)) return false;
  return HIDDEN.test(error.message) || (token === null && WANTS_LOGIN.test(error.message));
}
