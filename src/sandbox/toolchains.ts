import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";

const SYSTEM_PATH = ["/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin"];
const PROGRAM_FOLDERS = ["bin", "sbin", "shims"];

/** What a toolchain keeps beside its programs. Settings, credentials and download caches are not on the list. */
const PREFIX_PARTS = [
  ...["bin", "lib", "lib64", "libexec", "include", "share", "pyvenv.cfg"],
  ...["versions", "version", "plugins", "pyenv.d", "rbenv.d", "installs"],
  ...["conf", "release", "boot"],
];

/** `~/.local` also holds people's own data, so only these parts of it count as tools. */
const LOCAL_PARTS = [
  "lib",
  "share/uv/python",
  "share/uv/tools",
  "share/pipx/venvs",
  "pipx/venvs",
  "share/pypoetry/venv",
];

export interface Toolchains {
  /** Shown read-only, at the paths they have on the host. */
  paths: string[];
  /** Files among them that read as empty. */
  blanked: string[];
  /** `PATH`, and the variables with which version managers find themselves once `HOME` has moved. */
  env: Record<string, string>;
}

/** Finds the tools on the host's `PATH` and in the operator's `extra` folders, and what they need in order to run. */
export function findToolchains(env: NodeJS.ProcessEnv, extra: string[]): Toolchains {
  const home = resolve(env.HOME ?? homedir());
  const named = extra.map((folder) => resolve(folder));
  const onPath = (env.PATH ?? "")
    .split(":")
    .filter(isAbsolute)
    .map((folder) => resolve(folder))
    .filter((folder) => holdsPrograms(folder) || ["/usr", ...named].some((root) => isWithin(folder, root)));
  const programs = [...onPath, dirname(process.execPath)].filter((folder) => !isWithin(home, folder));
  const namedPrograms = named.flatMap((folder) => [join(folder, "bin"), folder]);

  const rustup = env.RUSTUP_HOME ?? join(home, ".rustup");
  const pyenv = env.PYENV_ROOT ?? join(home, ".pyenv");
  const uvPython = env.UV_PYTHON_INSTALL_DIR ?? join(home, ".local/share/uv/python");
  const paths = [
    ...named,
    process.execPath,
    ...programs.flatMap((folder) => [folder, ...companions(folder, home)]),
    ...["toolchains", "settings.toml", "update-hashes"].map((name) => join(rustup, name)),
    uvPython,
  ].filter(existsSync);
  const homes = Object.entries({ RUSTUP_HOME: rustup, PYENV_ROOT: pyenv, UV_PYTHON_INSTALL_DIR: uvPython });
  return {
    paths: outermost(paths),
    // After each install it rewrites the shims, which are read-only here, and so makes pip fail.
    blanked: [join(pyenv, "pyenv.d/exec/pip-rehash.bash")],
    env: {
      PATH: [...new Set([...namedPrograms, ...programs, ...SYSTEM_PATH])].filter(existsSync).join(":"),
      ...Object.fromEntries(homes.filter(([, folder]) => paths.some((path) => isWithin(path, folder)))),
    },
  };
}

export function isWithin(path: string, folder: string): boolean {
  return relative(folder, path).split("/")[0] !== "..";
}

function holdsPrograms(folder: string): boolean {
  return [...PROGRAM_FOLDERS, "pnpm", "python"].includes(basename(folder));
}

function companions(programs: string, home: string): string[] {
  const prefix = dirname(programs);
  if (!PROGRAM_FOLDERS.includes(basename(programs)) || isWithin(home, prefix)) return [];
  if (basename(prefix) === ".local") return LOCAL_PARTS.map((part) => join(prefix, part));
  const isGoRoot = existsSync(join(prefix, "pkg/tool"));
  return isGoRoot ? [prefix] : PREFIX_PARTS.map((part) => join(prefix, part));
}

/** Drops what another path, or the system folders that every sandbox has, already covers. */
function outermost(paths: string[]): string[] {
  const unique = [...new Set(paths)];
  const covered = (path: string): boolean =>
    ["/usr", "/bin", "/sbin"].some((root) => isWithin(path, root)) ||
    unique.some((other) => other !== path && isWithin(path, other));
  return unique.filter((path) => !covered(path));
}
