import { lstatSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { HOME, type Mount, WORKSPACE } from "../sandbox/sandbox.js";
import type { RawName } from "./git.js";
import { gitMounts, writeGitDir } from "./git-dir.js";
import type { Inspector, Snapshot, Subject } from "./inspection.js";
import type { Layer } from "./layer.js";
import type { Mirror } from "./mirror.js";
import { copyIndex, type Pristine, trackedFolders } from "./pristine.js";
import type { Scratch } from "./scratch.js";
import { holdsFiles, ignorePattern, survey } from "./survey.js";

/** Git matches every tracked file against every path that it is given, so a long list is coarsened to folders. */
const MAX_TOUCHED_PATHS = 300;

export interface Checkout {
  /**
   * `/workspace` and a throwaway git directory whose HEAD is the commit; with a layer, the home folder too.
   * Overlays take one writer at a time, so commands that run side by side each need a checkout of their own.
   */
  mounts(access: "read" | "write"): Mount[];
  /** The files as they are now, as a tree in the mirror. Ignored ones and the layer's count only after `git add -f`. */
  snapshot(): Promise<Snapshot>;
  /** The tracked files that commands changed or deleted. */
  modified(): Promise<string[]>;
  dispose(): Promise<void>;
}

export interface Parts {
  /** A scratch folder. Its `files` and `home` take the writes: as upper folders, or as whole copies. */
  folder: string;
  mirror: Mirror;
  commit: string;
  pristine: Pristine;
  layer?: Layer;
  /** Whether what commands write to the home folder is kept. */
  keepsHome: boolean;
}

export class WorkingTree implements Checkout {
  readonly files: string;
  readonly home: string;
  private readonly overlaid: boolean;
  private readonly excluded: RawName[];
  private readonly gitDir: string;
  private readonly indexedAt: number | undefined;

  constructor(
    readonly parts: Parts,
    private readonly inspector: Inspector,
    private readonly scratch: Scratch,
  ) {
    const { folder, commit, pristine, layer } = parts;
    this.files = join(folder, "files");
    this.home = join(folder, "home");
    this.overlaid = pristine.lower.length > 0;
    this.gitDir = join(folder, "throwaway");
    const installed = layer ? survey(layer.files, trackedFolders(pristine)).leaves : [];
    // A folder that a set-up merely made is the maker's to fill.
    this.excluded = installed.filter((path) => layer && holdsFiles(layer.files, path)).map(ignorePattern);
    for (const path of [this.files, this.home].flatMap((upper) => [upper, `${upper}-work`])) {
      mkdirSync(path, { recursive: true });
    }
    writeGitDir(this.gitDir, commit, this.excluded);
    copyIndex(pristine.gitDir, this.gitDir);
    this.indexedAt = indexTime(this.gitDir);
  }

  mounts(access: "read" | "write"): Mount[] {
    const { mirror, layer, keepsHome } = this.parts;
    return [
      this.workspace(access),
      ...gitMounts(this.gitDir, mirror),
      ...(keepsHome ? [stack(this.overlaid && layer ? [layer.home] : [], this.home, HOME, "write")] : []),
    ];
  }

  async snapshot(): Promise<Snapshot> {
    const subject = this.subject(indexTime(this.gitDir) === this.indexedAt ? null : this.gitDir);
    return subject ? this.inspector.snapshot(subject) : { kind: "tree", tree: this.parts.pristine.tree };
  }

  async modified(): Promise<string[]> {
    const subject = this.subject(null);
    return subject ? this.inspector.modified(subject) : [];
  }

  async dispose(): Promise<void> {
    this.scratch.discard(this.parts.folder);
  }

  private workspace(access: "read" | "write"): Mount {
    const { pristine, layer } = this.parts;
    // The layer lies at the bottom, so that it can never hide a tracked file.
    const lower = this.overlaid && layer ? [layer.files, ...pristine.lower] : pristine.lower;
    return stack(lower, this.files, WORKSPACE, access);
  }

  /** Null when nothing was written. */
  private subject(staging: string | null): Subject | null {
    const { mirror, pristine } = this.parts;
    const touched = this.overlaid
      ? survey(this.files, trackedFolders(pristine), MAX_TOUCHED_PATHS)
      : { leaves: ["."], entered: [] };
    if (touched.leaves.length + touched.entered.length === 0 && !staging) return null;
    const upper = this.overlaid ? this.files : null;
    return { mirror, pristine, view: this.workspace("read"), upper, touched, excluded: this.excluded, staging };
  }
}

/** A command may have removed the index, or locked its folder. */
function indexTime(gitDir: string): number | undefined {
  try {
    return lstatSync(join(gitDir, "index")).ctimeMs;
  } catch {
    return undefined;
  }
}

function stack(lower: string[], top: string, to: string, access: "read" | "write"): Mount {
  if (lower.length === 0) return { kind: access, from: top, to };
  if (access === "read") return { kind: "overlay", lower: [...lower, top], writes: "refused", to };
  return { kind: "overlay", lower, writes: { upper: top, work: `${top}-work` }, to };
}
