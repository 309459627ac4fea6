import { getStreamAsBuffer, MaxBufferError } from "get-stream";
import type { Repo } from "../../schemas/request.js";

const MAX_IMAGE_BYTES = 5 * 1024 * 1024;
const TIMEOUT_MS = 20_000;
const ATTACHMENT_ID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/i;

export function isAttachment(url: string): boolean {
  return ATTACHMENT_ID.test(url);
}

/**
 * The bytes of an image that was uploaded to GitHub, by the signed link in the rendered text; null for any other.
 * Nothing but GitHub is ever asked, so an issue cannot aim the server at an address.
 */
export async function downloadAttachment(repo: Repo, url: string, html: string): Promise<Buffer | null> {
  const id = ATTACHMENT_ID.exec(url)?.[0];
  const sources = [...html.matchAll(/<img [^>]*?\bsrc="([^"]+)"/g)].map(([, src = ""]) => src.replaceAll("&amp;", "&"));
  const link = id && [...sources, url].find((source) => source.includes(id) && isOnGitHub(repo, source));
  if (!link) return null;
  const response = await fetch(link, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (response.status >= 500) throw new Error(`GitHub answered ${response.status} for an image`);
  if (!response.ok || !response.body) return null;
  return getStreamAsBuffer(response.body, { maxBuffer: MAX_IMAGE_BYTES }).catch((error: unknown) => {
    if (error instanceof MaxBufferError) return null;
    throw error;
  });
}

function isOnGitHub({ htmlUrl }: Repo, link: string): boolean {
  const url = URL.parse(link);
  if (url?.origin === new URL(htmlUrl).origin) return true;
  return url?.protocol === "https:" && /^(private-)?user-images\.githubusercontent\.com$/.test(url.host);
}
