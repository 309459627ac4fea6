import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";

/** Claude reports the total of the whole session, so the previous total is kept beside the session. */
export async function costSinceLastAnswer(stateDir: string, session: string, total: number): Promise<number> {
  const file = join(stateDir, `cost-${session}`);
  const before = Number(await readFile(file, "utf8").catch(() => 0));
  await writeFile(file, String(total));
  return Math.max(0, total - before);
}
