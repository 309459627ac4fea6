import type { Git } from "./git.js";

/** The text of each blob, from one process. */
export async function readBlobs(git: Git, ids: string[]): Promise<Map<string, string>> {
  const { stdout } = await git.run(["cat-file", "--batch=%(objectsize)"], { input: `${ids.join("\n")}\n` });
  const texts = new Map<string, string>();
  let offset = 0;
  for (const id of ids) {
    const start = stdout.indexOf("\n", offset) + 1;
    const size = Number(stdout.toString("latin1", offset, start));
    if (Number.isNaN(size)) throw new Error(`The mirror lacks the blob ${id}`);
    texts.set(id, new TextDecoder().decode(stdout.subarray(start, start + size)));
    offset = start + size + 1;
  }
  return texts;
}
