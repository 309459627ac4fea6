// The download half of the Git LFS batch API.
import { createHash } from "node:crypto";
import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { z } from "zod";
import { authorization, type Remote } from "../transport.js";
import type { LfsObject } from "./lfs-pointers.js";

const MEDIA_TYPE = "application/vnd.git-lfs+json";

const Link = z.object({ href: z.url({ protocol: /^https?$/ }), header: z.record(z.string(), z.string()).optional() });
type Link = z.infer<typeof Link>;
const Batch = z.object({
  objects: z.array(
    z.object({
      oid: z.string(),
      actions: z.object({ download: Link.optional() }).nullish(),
      error: z.object({ code: z.int() }).nullish(),
    }),
  ),
});

/** Where to download each object that GitHub has, by oid. Null if it refuses them all. Throws on an outage. */
export async function locate(
  remote: Remote,
  objects: LfsObject[],
  signal: AbortSignal,
): Promise<Map<string, Link> | null> {
  const response = await fetch(`${remote.url}/info/lfs/objects/batch`, {
    method: "POST",
    headers: {
      accept: MEDIA_TYPE,
      "content-type": MEDIA_TYPE,
      ...(remote.token !== null && { authorization: authorization(remote.token) }),
    },
    body: JSON.stringify({ operation: "download", objects: objects.map(({ oid, size }) => ({ oid, size })) }),
    signal,
  });
  const text = await response.text();
  // With a token, 401 means that it has expired.
  const refusals = [403, 404, 410, 422, ...(remote.token === null ? [401] : [])];
  if (refusals.includes(response.status) && !/rate limit/i.test(text)) return null;
  if (!response.ok) throw outage(response.status);
  const links = new Map<string, Link>();
  for (const { oid, actions, error } of Batch.parse(JSON.parse(text)).objects) {
    if (error && error.code >= 500) throw outage(error.code);
    if (actions?.download) links.set(oid, actions.download);
  }
  return links;
}

/** Whether the object arrived in `file`, with its size and hash. The link leads to storage, which gets no token. */
export async function download(
  { oid, size }: LfsObject,
  link: Link,
  file: string,
  signal: AbortSignal,
): Promise<boolean> {
  const response = await fetch(link.href, { headers: link.header, signal });
  if (!response.ok || !response.body) {
    await response.body?.cancel();
    if (response.status === 404) return false;
    throw outage(response.status);
  }
  const hash = createHash("sha256");
  let received = 0;
  async function* measured(chunks: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
    for await (const chunk of chunks) {
      received += chunk.length;
      if (received > size) return;
      hash.update(chunk);
      yield chunk;
    }
  }
  await pipeline(measured(response.body), createWriteStream(file));
  return received === size && hash.digest("hex") === oid;
}

function outage(status: number): Error {
  return new Error(`GitHub's LFS server answered with HTTP ${status}`);
}
