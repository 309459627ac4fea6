import { createHash } from "node:crypto";
import { Tree } from "../../src/verify/tree.js";

/** Each file's text, or null for a file that is not there. */
export type Files = Record<string, string | null>;

export const json = (value: unknown) => JSON.stringify(value, null, 2);

export function treeOf(files: Files): Tree {
  const id = (text: string) => createHash("sha1").update(text).digest("hex");
  const present = Object.entries(files).filter((entry): entry is [string, string] => entry[1] !== null);
  const texts = new Map(present.map(([, text]) => [id(text), text]));
  const blobs = new Map(present.map(([path, text]) => [path, id(text)]));
  return new Tree(id(JSON.stringify(present)), blobs, async (blob) => texts.get(blob)!);
}
