import type { Files, RepoHandle } from "./github/index.js";

export const LFS_RULE = { ".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n" };

/** `.gitmodules` and a pointer for each path. A repository is pinned at its present head. */
export function submodules(byPath: Record<string, RepoHandle | { url: string; gitlink: string }>): Files {
  const links = Object.entries(byPath).map(([path, to]) =>
    "gitlink" in to ? { path, ...to } : { path, url: to.cloneUrl, gitlink: to.head()! },
  );
  return {
    ".gitmodules": links.map(({ path, url }) => `[submodule "${path}"]\npath = ${path}\nurl = ${url}\n`).join(""),
    ...Object.fromEntries(links.map(({ path, gitlink }) => [path, { gitlink }])),
  };
}
