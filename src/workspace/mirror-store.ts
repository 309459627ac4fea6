import { existsSync, mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { DAY_MS } from "../basics/time.js";
import { children, idleMs, touch } from "../sandbox/folders.js";
import { diskUse } from "./cache.js";
import { Git, NEUTRAL_ATTRIBUTES } from "./git.js";
import { writeFiles } from "./git-dir.js";
import { Memo } from "./memo.js";
import { Mirror } from "./mirror.js";
import type { Scratch } from "./scratch.js";

const RETENTION_MS = 30 * DAY_MS;
/** No step runs for longer, so a mirror that is unused for this long has no checkout. */
const GRACE_MS = DAY_MS;

// Refs stay loose because a fetch files them by renaming. A stalled transfer ends after a minute.
const CONFIG = `[core]
repositoryformatversion = 0
bare = true
quotePath = false
[gc]
packRefs = false
autoDetach = false
[merge]
directoryRenames = false
[http]
lowSpeedLimit = 1
lowSpeedTime = 60
`;

/** The mirrors on disk, one for each repository id. */
export class MirrorStore {
  private readonly memo = new Memo();

  constructor(
    private readonly dir: string,
    private readonly scratch: Scratch,
    private readonly hostEnv: NodeJS.ProcessEnv,
  ) {}

  open(repoId: number): Mirror {
    const dir = join(this.dir, `${repoId}.git`);
    if (!existsSync(dir)) this.create(dir);
    touch(join(dir, "HEAD"));
    return new Mirror(repoId, dir, this.hostEnv, this.memo);
  }

  /**
   * Drops mirrors and fetched refs that nothing has asked for in a month, then the least recently used mirrors until
   * the rest fit, and lets git tidy those.
   */
  async sweep(ceilingBytes: number): Promise<void> {
    const unusedMs = (dir: string): number => idleMs(join(dir, "HEAD"));
    let total = 0;
    for (const dir of children(this.dir).sort((a, b) => unusedMs(a) - unusedMs(b))) {
      const refs = ["refs/seen", "refs/incoming"].flatMap((folder) => children(join(dir, folder)));
      for (const ref of refs) if (idleMs(ref) > RETENTION_MS) this.scratch.discard(ref);
      total += await diskUse(dir);
      if (unusedMs(dir) > (total > ceilingBytes ? GRACE_MS : RETENTION_MS)) this.scratch.discard(dir);
      else await new Git(dir).run(["gc", "--auto", "--quiet"], { answers: [128] });
    }
  }

  private create(dir: string): void {
    const draft = this.scratch.create();
    writeBareRepository(draft);
    writeFiles(draft, { "info/attributes": NEUTRAL_ATTRIBUTES });
    mkdirSync(this.dir, { recursive: true, mode: 0o700 });
    try {
      renameSync(draft, dir);
    } catch (error) {
      // Another process may have made it first.
      if (!existsSync(dir)) throw error;
      this.scratch.discard(draft);
    }
  }
}

export function writeBareRepository(dir: string): void {
  writeFiles(dir, { HEAD: "ref: refs/heads/main\n", config: CONFIG });
  for (const folder of ["objects/pack", "refs/seen"]) mkdirSync(join(dir, folder), { recursive: true });
}
