import { constants, existsSync, lstatSync, readdirSync, readlinkSync, realpathSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join, relative, resolve } from "node:path";
import { HOME } from "./spec.js";
import { isWithin, type Toolchains } from "./toolchains.js";

const SYSTEM_FOLDERS = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"];
const SYSTEM_SETTINGS = [
  ...["alternatives", "ld.so.cache", "os-release", "services", "protocols", "mime.types", "fonts"],
  ...["ssl/certs", "ssl/openssl.cnf", "pki/tls/certs", "pki/ca-trust/extracted"],
];
const CREDENTIALS = [
  ...["credentials", "credentials.toml", "cargo/credentials", "cargo/credentials.toml"],
  ...[".npmrc", "etc/npmrc", ".yarnrc.yml", "pip.conf", ".pypirc", ".netrc", ".git-credentials", ".env"],
];
const IDENTITY = {
  passwd: `agent:x:1000:1000::${HOME}:/bin/bash\n`,
  group: "agent:x:1000:\n",
  hosts: "127.0.0.1 localhost sandbox\n::1 ip6-localhost\n",
};

/** The flags for one place in the sandbox's file system. */
export interface Placement {
  to: string;
  flags: string[];
}

/** What every sandbox sees of the host: the system and the toolchains, read-only, with the secrets in them covered. */
export async function hostView(dataDir: string, toolchains: Toolchains, env: NodeJS.ProcessEnv): Promise<Placement[]> {
  const system = SYSTEM_FOLDERS.filter(existsSync);
  const links = system.filter((folder) => lstatSync(folder).isSymbolicLink());
  const shown = [...system.filter((folder) => !links.includes(folder)), ...toolchains.paths];
  const java = readdirSync("/etc").filter((name) => name.startsWith("java"));
  const settings = [...SYSTEM_SETTINGS, ...java].map((name) => join("/etc", name)).filter(existsSync);
  const secrets = [
    dataDir,
    resolve(".env"),
    ...(env.PRIVATE_KEY_PATH ? [resolve(env.PRIVATE_KEY_PATH)] : []),
    ...["/usr/local", ...shown].flatMap((folder) => CREDENTIALS.map((name) => join(folder, name))),
  ];
  return [
    ...links.map((to) => ({ to, flags: ["--symlink", readlinkSync(to), to] })),
    ...[...shown, ...settings].map((to) => ({ to, flags: ["--ro-bind", to, to] })),
    ...(await identity(join(dataDir, "sandbox"))),
    ...[...secrets, ...toolchains.blanked].filter(existsSync).flatMap((path) => cover(realpathSync(path), shown)),
  ];
}

async function identity(folder: string): Promise<Placement[]> {
  await mkdir(folder, { recursive: true });
  return Promise.all(
    Object.entries(IDENTITY).map(async ([name, content]) => {
      // Never truncated: another runner's sandboxes may be reading it.
      await writeFile(join(folder, name), content, { flag: constants.O_CREAT | constants.O_WRONLY });
      return { to: `/etc/${name}`, flags: ["--ro-bind", join(folder, name), `/etc/${name}`] };
    }),
  );
}

function cover(secret: string, shown: string[]): Placement[] {
  const isFolder = lstatSync(secret).isDirectory();
  return shown
    .filter((folder) => isWithin(secret, realpathSync(folder)))
    .map((folder) => join(folder, relative(realpathSync(folder), secret)))
    .map((to) => ({ to, flags: isFolder ? ["--size", "4096", "--tmpfs", to] : ["--dev-bind", "/dev/null", to] }));
}
