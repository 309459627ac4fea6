import { posix } from "node:path";

/** The files of one commit. Paths are relative to the repository's root, which is ".". */
export class Tree {
  private readonly searches = new Map<string, { pattern: RegExp; found: string[] }>();

  constructor(
    readonly id: string,
    /** Each file's blob id. */
    readonly blobs: ReadonlyMap<string, string>,
    private readonly readBlob: (blob: string) => Promise<string>,
  ) {}

  /** A tree that differs in these files; null deletes one. Searches carry over, so that none reads every path again. */
  changed(id: string, changes: ReadonlyMap<string, string | null>): Tree {
    const blobs = new Map(this.blobs);
    for (const [path, blob] of changes) {
      if (blob === null) blobs.delete(path);
      else blobs.set(path, blob);
    }
    const tree = new Tree(id, blobs, this.readBlob);
    for (const { pattern, found } of this.searches.values()) {
      const candidates = [...new Set([...found, ...changes.keys()])].filter((path) => blobs.has(path));
      tree.search(pattern, candidates);
    }
    return tree;
  }

  has(path: string): boolean {
    return this.blobs.has(path);
  }

  /** The file's text, or "" if there is no such file. */
  async read(path: string): Promise<string> {
    const blob = this.blobs.get(path);
    return blob ? this.readBlob(blob) : "";
  }

  /** The paths that match, at any depth under `folder`. */
  find(pattern: RegExp, folder = "."): string[] {
    const found = this.searches.get(`${pattern}`)?.found ?? this.search(pattern, [...this.blobs.keys()]);
    return found.filter((path) => isInside(path, folder));
  }

  hasFolder(folder: string): boolean {
    for (const path of this.blobs.keys()) if (isInside(path, folder)) return true;
    return false;
  }

  /** The folder itself if it exists, else the closest one above it. */
  nearestFolder(folder: string): string {
    return upwards(folder).find((above) => this.hasFolder(above)) ?? ".";
  }

  /** The closest file with one of these names, in `folder` or above it. */
  nearest(folder: string, ...names: string[]): string | undefined {
    return upwards(folder)
      .flatMap((above) => names.map((name) => posix.join(above, name)))
      .find((path) => this.has(path));
  }

  /** Sorted, because keys of caches are made of the result, however the tree was read. */
  private search(pattern: RegExp, paths: string[]): string[] {
    const found = paths.filter((path) => pattern.test(path)).sort();
    this.searches.set(`${pattern}`, { pattern, found });
    return found;
  }
}

/** A folder and those above it, ending with the root. */
export function upwards(folder: string): string[] {
  const parent = posix.dirname(folder);
  return parent === folder ? [folder] : [folder, ...upwards(parent)];
}

export function isInside(path: string, folder: string): boolean {
  return folder === "." || (path.startsWith(folder) && path[folder.length] === "/");
}

/** The paths that were added, deleted or changed. */
export function changedPaths(before: Tree, after: Tree): string[] {
  const changed: string[] = [];
  for (const [path, blob] of before.blobs) if (after.blobs.get(path) !== blob) changed.push(path);
  for (const path of after.blobs.keys()) if (!before.has(path)) changed.push(path);
  return changed.sort();
}
