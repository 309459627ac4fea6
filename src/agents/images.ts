import { readFile } from "node:fs/promises";
import type { Image } from "./cli.js";

/** The formats that both vendors read, by their first bytes: a file's name may say otherwise. */
const SIGNATURES = { png: /^\x89PNG/, jpeg: /^\xff\xd8\xff/, gif: /^GIF8/, webp: /^RIFF.{4}WEBP/s };

/** Null for a file in any other format. */
export async function readImage(path: string): Promise<Image | null> {
  const data = await readFile(path);
  const format = Object.entries(SIGNATURES).find(([, start]) => start.test(data.toString("latin1", 0, 12)));
  return format ? { mediaType: `image/${format[0]}`, data } : null;
}
