// One NUL byte, even in a comment, makes git call a file binary and show none of its lines. This shows them.
import { isUtf8 } from "node:buffer";
import type { Git } from "./git.js";

/** One `diff --git` section of a patch. */
export interface Section {
  path: string;
  patch: string;
}

/** No padding makes these binary. */
const SOURCE_NAME =
  /(?:\.(?:[cm]?[jt]s|[jt]sx|vue|svelte|html|css|py|rb|php|pl|lua|(?:ba|z)?sh|ps1|bat|go|rs|java|kts?|scala|groovy|gradle|swift|dart|[ch](?:pp)?|cc|cs|exs?|sol|sql|tf|json|ya?ml|toml|xml|ini|cfg|mk|md)|(?:^|\/)(?:Makefile|Dockerfile))$/i;
/** A script's `#!`, or the byte order mark of UTF-16. */
const TEXT_STARTS = new Set(["2321", "fffe", "feff"]);
const MAX_ODD_SHARE = 0.1;
const BATCH_BYTES = 32 * 1024 ** 2;
const BLOBS = /\nindex (\w+)\.\.(\w+)/;
const BINARY_LINE = /(?<=\n)Binary files ([^\n]+) and ("?b\/[^\n]+|\/dev\/null) differ\n$/;

/** Each section's patch, with hunks in place of git's "Binary files differ" wherever the file is text after all. */
export async function withHiddenText(
  git: Git,
  sections: Section[],
  diffAsText: (from: string, to: string) => Promise<string[]>,
): Promise<string[]> {
  const hidden = sections.flatMap(({ path, patch }, index) => {
    if (!BINARY_LINE.test(patch)) return [];
    const [, before, after] = (BLOBS.exec(patch) ?? []).map((id) => (/^0+$/.test(id) ? undefined : id));
    return [{ index, before, after, isSource: SOURCE_NAME.test(path) }];
  });
  const blobs = hidden.flatMap(({ before, after }) => [before, after]).filter((blob) => blob !== undefined);
  const texts = await textsAmong(git, [...new Set(blobs)]);
  const shown = hidden.flatMap(({ index, before, after, isSource }) => {
    const ifText = (blob?: string): string | undefined => (blob && (isSource || texts.has(blob)) ? blob : undefined);
    // Text that takes a binary's place is shown whole.
    return ifText(after ?? before) ? [{ index, before: ifText(before), after }] : [];
  });
  const patches = sections.map(({ patch }) => patch);
  if (shown.length === 0) return patches;

  // Files are named by their place in the patch, so that git is never handed a name from the change.
  const treeOf = (side: "before" | "after"): Promise<string> =>
    git.line(["mktree"], {
      input: shown.map((one) => (one[side] ? `100644 blob ${one[side]}\t${one.index}\n` : "")).join(""),
    });
  for (const diff of await diffAsText(await treeOf("before"), await treeOf("after"))) {
    const index = Number(/\d+/.exec(diff)?.[0]);
    const [, ...hunks] = diff.split(/(?<=\n)(?=@@ )/);
    patches[index] = patches[index]?.replace(BINARY_LINE, "--- $1\n+++ $2\n") + hunks.join("");
  }
  return patches;
}

/** NUL bytes count for nothing either way, so neither one nor a million of them hide a text. */
function readsAsText(bytes: Buffer): boolean {
  if (TEXT_STARTS.has(bytes.toString("hex", 0, 2))) return true;
  const highest = isUtf8(bytes) ? 0xff : 0x7e;
  let [plain, odd] = [0, 0];
  for (let at = 0; at < bytes.length && odd <= bytes.length * MAX_ODD_SHARE; at++) {
    const byte = bytes[at] ?? 0;
    if ((byte >= 0x20 && byte <= highest) || (byte >= 0x09 && byte <= 0x0d)) plain++;
    else if (byte !== 0) odd++;
  }
  return odd < (plain + odd) * MAX_ODD_SHARE;
}

async function textsAmong(git: Git, blobs: string[]): Promise<Set<string>> {
  const texts = new Set<string>();
  if (blobs.length === 0) return texts;
  const sizes = await git.line(["cat-file", "--batch-check=%(objectsize)"], { input: `${blobs.join("\n")}\n` });
  const waiting = sizes.split("\n").map((size, index) => ({ id: blobs[index] ?? "", size: Number(size) }));
  while (waiting.length > 0) {
    let total = 0;
    const fitting = waiting.findIndex(({ size }, index) => {
      total += size;
      return index > 0 && total > BATCH_BYTES;
    });
    const batch = waiting.splice(0, fitting < 0 ? waiting.length : fitting);
    const input = batch.map(({ id }) => `${id}\n`).join("");
    // With an empty format, each blob stands between two line feeds.
    const { stdout } = await git.run(["cat-file", "--batch="], { input });
    let start = 1;
    for (const { id, size } of batch) {
      if (readsAsText(stdout.subarray(start, start + size))) texts.add(id);
      start += size + 2;
    }
  }
  return texts;
}
