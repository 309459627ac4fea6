// The checks of this machine, and of the model accounts that it uses.
import { readFileSync, statfsSync } from "node:fs";
import { execa } from "execa";
import semver from "semver";
import type { Vendor } from "../../schemas/usage.js";
import { type Account, checkKey, endpointOf } from "../agents/accounts.js";
import { binaryInSandbox, CLI_NAMES, PACKAGES } from "../agents/binaries.js";
import type { Sandbox } from "../sandbox/sandbox.js";
import { openStore } from "../store/open.js";
import { GIT_ENV } from "../workspace/git.js";
import { type Check, check, failed, ok, warning } from "./check.js";

/** The first with `merge-tree --write-tree`. */
const OLDEST_GIT = "2.38.0";
const OLDEST_REDIS = "6.2.0";
const FREE_GIB = { least: 1, comfortable: 5 };
const VERSION_MS = 30_000;

export function checkRedis(place: Parameters<typeof openStore>[0]): Promise<Check> {
  const remedy = place.redisUrl ? "Start Redis, or correct REDIS_URL." : "Install redis-server, or set REDIS_URL.";
  return check("Redis", remedy, async () => {
    const { store, close } = await openStore(place);
    const info = await store.redis.info().finally(close);
    const read = (name: string): string => new RegExp(`^${name}:(\\S+)`, "m").exec(info)?.[1] ?? "";
    const [version, policy] = [read("redis_version"), read("maxmemory_policy")];
    if (isOlder(version, OLDEST_REDIS)) {
      return failed({ cause: `Redis ${version} is too old.`, remedy: `Upgrade to ${OLDEST_REDIS} or later.` });
    }
    if (policy && policy !== "noeviction") {
      const cause = `Its maxmemory-policy is ${policy}, so it may drop runs.`;
      return failed({ cause, remedy: "Set `maxmemory-policy noeviction`." });
    }
    if (read("aof_enabled") === "0") {
      return warning({ cause: "A crash of Redis would lose recent work.", remedy: "Set `appendonly yes`." });
    }
    return ok(`${version}, ${place.redisUrl ? "shared" : "private"}`);
  });
}

export function checkSandbox(opening: Promise<Sandbox>): Promise<Check> {
  return check("Sandbox", "See the requirements in docs/install.md.", async () =>
    ok("bubblewrap isolates a real command", (await opening).limits),
  );
}

export function checkGit(): Promise<Check> {
  const remedy = `Install git ${OLDEST_GIT} or later in one of ${GIT_ENV.PATH}.`;
  return check("git", remedy, async () => {
    const { stdout } = await execa("git", ["--version"], { env: GIT_ENV, extendEnv: false, reject: false });
    const version = semver.coerce(stdout)?.version;
    if (!version) return failed({ cause: "git does not run.", remedy });
    return isOlder(version, OLDEST_GIT) ? failed({ cause: `git ${version} is too old.`, remedy }) : ok(version);
  });
}

/** Runs the program where an agent would: in the sandbox. */
export function checkCli(vendor: Vendor, opening: Promise<Sandbox>): Promise<Check> {
  const remedy = "Install Camus again, without omitting optional packages.";
  return check(CLI_NAMES[vendor], remedy, async () => {
    const { mount, path } = binaryInSandbox(vendor);
    const sandbox = await opening.catch(() => null);
    if (!sandbox) return warning({ cause: "It was not run.", remedy: "Repair the sandbox first." });
    const spec = { mounts: [mount], cwd: "/" };
    const { stdout, stderr } = await sandbox.run([path, "--version"], spec, { timeoutMs: VERSION_MS });
    const [version, pinned] = [semver.coerce(stdout)?.version, pinnedVersion(vendor)];
    if (!version) return failed({ cause: `It does not run: ${stderr.trim() || "it printed no version"}`, remedy });
    return version === pinned
      ? ok(`${version}, as pinned`)
      : failed({ cause: `It is ${version}, not ${pinned}.`, remedy });
  });
}

export function checkAccount(vendor: Vendor, account: Account, env: NodeJS.ProcessEnv): Promise<Check> {
  const { api, baseUrl } = endpointOf(vendor, account);
  return check(`${api.name} key`, "Check this machine's proxy and certificate settings.", async () => {
    if (!account.key) return failed({ cause: "There is none.", remedy: `Set ${api.keyVariable}, or finish set-up.` });
    const answer = await checkKey(vendor, account, env);
    if (answer.kind === "outage") return failed(answer);
    const { host } = new URL(baseUrl);
    if (answer.kind === "accepted") return ok(`accepted by ${host}`);
    return warning({ cause: `${host} lists no models, so the key is untested.`, remedy: `Check ${api.urlVariable}.` });
  });
}

export function checkDisk(dataDir: string): Promise<Check> {
  const remedy = "Free some space, or move CAMUS_DATA_DIR to a larger disk.";
  return check("Disk", remedy, () => {
    const { bavail, bsize } = statfsSync(dataDir);
    const free = (bavail * bsize) / 1024 ** 3;
    const words = `${free.toFixed(1)} GiB free in ${dataDir}`;
    if (free >= FREE_GIB.comfortable) return ok(words);
    return (free < FREE_GIB.least ? failed : warning)({ cause: `Only ${words}.`, remedy });
  });
}

function isOlder(version: string, oldest: string): boolean {
  return semver.lt(semver.coerce(version) ?? oldest, oldest);
}

function pinnedVersion(vendor: Vendor): string {
  const { dependencies } = JSON.parse(readFileSync(new URL(import.meta.resolve("#root/package.json")), "utf8"));
  return dependencies[PACKAGES[vendor]];
}
