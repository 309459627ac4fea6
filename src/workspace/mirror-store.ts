import { existsSync, mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { Git, NEUTRAL_ATTRIBUTES } from "./git.js";
import { writeFiles } from "./git-dir.js";
import { Mirror } from "./mirror.js";
import { children, idleMs, type Scratch, touch } from "./scratch.js";

const RETENTION_MS = 30 * 24 * 3_600_000;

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
  constructor(
    private readonly dir: string,
    private readonly scratch: Scratch,
    private readonly hostEnv: NodeJS.ProcessEnv,
  ) {}

  open(repoId: number): Mirror {
    const dir = join(this.dir, `${repoId}.git`);
    if (!existsSync(dir)) this.create(dir);
    touch(join(dir, "HEAD"));
    return new Mirror(repoId, dir, this.hostEnv);
  }

  /** Drops mirrors and fetched refs that nothing has asked for in a month, and lets git tidy the rest. */
  async sweep(): Promise<void> {
    for (const dir of children(this.dir)) {
      const refs = ["refs/seen", "refs/incoming"].flatMap((folder) => children(join(dir, folder)));
      for (const ref of refs) if (idleMs(ref) > RETENTION_MS) this.scratch.discard(ref);
      if (idleMs(join(dir, "HEAD")) > RETENTION_MS) this.scratch.discard(dir);
      else await new Git(dir).run(["gc", "--auto", "--quiet"], { answers: [128] });
    }
  }

  private create(dir: string): void {
    const draft = this.scratch.create();
    writeFiles(draft, { HEAD: "ref: refs/heads/main\n", config: CONFIG, "info/attributes": NEUTRAL_ATTRIBUTES });
    for (const folder of ["objects/pack", "refs/seen"]) mkdirSync(join(draft, folder), { recursive: true });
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
