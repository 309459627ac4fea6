import { createHash } from "node:crypto";
import type { Incoming, Reply } from "../http/route.js";
import type { Repo } from "../state/model.js";
import { Refusal } from "../state/refusal.js";
import { refuseRead } from "./smart-http.js";

export const LFS_PATH = /^\/([^/]+\/[^/]+?)\.git\/info\/lfs\/objects\/batch$/;
const MEDIA_TYPE = "application/vnd.git-lfs+json";

export function lfsPointer(content: string | Uint8Array) {
  const oid = createHash("sha256").update(content).digest("hex");
  return {
    oid,
    text: `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize ${Buffer.byteLength(content)}\n`,
  };
}

/** The batch API, for downloads. As on GitHub, a fork shares its parent's objects. */
export async function serveLfs(request: Incoming, repo: Repo | undefined): Promise<Reply> {
  const refusal = refuseRead(request, repo);
  if (refusal) return refusal;
  if (request.headers.accept !== MEDIA_TYPE) throw new Refusal(406, "Not Acceptable").breach();
  const { operation, objects } = JSON.parse(request.bytes.toString());
  if (operation !== "download") throw new Refusal(422, "The simulator takes no uploads").breach();
  if (objects.length > 100) throw new Refusal(413, "More than 100 objects specified.").breach();
  const answers = objects.map(({ oid, size }) => {
    const bytes = (repo!.parent ?? repo!).lfs.get(oid);
    if (!bytes) return { oid, size, error: { code: 404, message: "Object does not exist on the server" } };
    const href = request.world.signLink(`lfs/${oid}`, bytes, "application/octet-stream", 3_600_000);
    return { oid, size, actions: { download: { href, expires_in: 3600 } } };
  });
  return { status: 200, headers: { "content-type": MEDIA_TYPE }, body: { objects: answers } };
}
