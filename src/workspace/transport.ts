import { randomUUID } from "node:crypto";
import { readFile, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { simpleGit } from "simple-git";
import { digest } from "../basics/digest.js";
import { assertDiskSpace } from "../sandbox/disk.js";
import { GIT_ENV, isObjectId } from "./git.js";

const DEADLINE = "30m";
const TIMED_OUT = 124;
const NETWORK_SETTINGS = /^((https?|no)_proxy|GIT_SSL_CA(INFO|PATH)|SSL_CERT_(FILE|DIR))$/i;

export interface Remote {
  url: string;
  /** Null reads what anyone may. */
  token: string | null;
}

export class FetchFailed extends Error {}

interface Reply {
  ok: boolean;
  stdout: string;
  stderr: string;
}

/** A mirror's traffic with its remote. The token travels in the environment, never in arguments or on disk. */
export class Transport {
  constructor(
    private readonly dir: string,
    private readonly hostEnv: NodeJS.ProcessEnv,
    private readonly fetchFlags: string[] = [],
  ) {}

  async fetch(remote: Remote, wanted: string[], signal?: AbortSignal): Promise<Record<string, string | null>> {
    // Refs of its own let any number of fetches, from any process, run at once.
    const inbox = `refs/incoming/${randomUUID()}`;
    const refspecs = wanted.flatMap((name, index) => refspec(name, `${inbox}/${index}/tip`));
    try {
      if (refspecs.length > 0) await this.download(remote, refspecs, signal);
      const tips = wanted.map(async (name, index) => [name, await this.keep(name, `${inbox}/${index}/tip`)]);
      return Object.fromEntries(await Promise.all(tips));
    } finally {
      await rm(join(this.dir, inbox), { recursive: true, force: true });
    }
  }

  /** Sets the branch if it is still at `expected`. Returns null, or the remote's reason for saying no. */
  async push(remote: Remote, commit: string, branch: string, expected: string | null): Promise<string | null> {
    const ref = `refs/heads/${branch}`;
    const lease = `--force-with-lease=${ref}:${expected ?? ""}`;
    const reply = await this.talk(remote, ["push", "--porcelain", lease, "--", remote.url, `${commit}:${ref}`]);
    if (reply.ok) return null;
    const lines = reply.stderr.split("\n").filter((line) => line.startsWith("remote: "));
    const explanation = lines.map((line) => line.slice("remote: ".length).trim());
    const rejection = /^!\t\S+\t(\[(?:remote )?rejected\].*)$/m.exec(reply.stdout)?.[1];
    // A rate limit is a 403 too, and git shows no headers. GitHub says why when it means it.
    const isMeant = explanation.length > 0 && !/rate limit/i.test(reply.stderr);
    const forbidden =
      isMeant && /returned error: 403/.test(reply.stderr) ? "the push is forbidden (HTTP 403)" : undefined;
    if (!rejection && !forbidden) throw new Error(`git push failed: ${reply.stderr.trim()}`);
    return [...explanation, rejection ?? forbidden].filter(Boolean).join("\n");
  }

  private async download(remote: Remote, refspecs: string[], signal?: AbortSignal): Promise<void> {
    const flags = ["--verbose", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc"];
    const reply = await this.talk(
      remote,
      ["fetch", ...flags, ...this.fetchFlags, "--", remote.url, ...refspecs],
      signal,
    );
    if (reply.ok) return;
    assertDiskSpace(this.dir);
    if (!/not our ref|unadvertised object|couldn't find remote ref/.test(reply.stderr)) {
      throw new FetchFailed(`git fetch failed: ${reply.stderr.trim()}`);
    }
    // One commit that the remote lacks fails the whole request.
    if (refspecs.length > 1) await Promise.all(refspecs.map((one) => this.download(remote, [one], signal)));
  }

  /** Moves a fetched ref to where it protects its objects and shortens later fetches. A mirror never packs refs. */
  private async keep(name: string, ref: string): Promise<string | null> {
    const tip = await readFile(join(this.dir, ref), "utf8").catch((error: NodeJS.ErrnoException) => {
      // A folder means that only branches below the name exist.
      if (error.code !== "ENOENT" && error.code !== "EISDIR") throw error;
    });
    if (!tip) return null;
    await rename(join(this.dir, ref), join(this.dir, "refs/seen", digest(name)));
    return tip.trim();
  }

  private async talk(remote: Remote, args: string[], signal?: AbortSignal): Promise<Reply> {
    signal?.throwIfAborted();
    const env = {
      ...Object.fromEntries(Object.entries(this.hostEnv).filter(([name]) => NETWORK_SETTINGS.test(name))),
      ...GIT_ENV,
      // Another fetch may move its ref away while this one lists them, which is no sign of damage.
      GIT_REF_PARANOIA: "0",
      GIT_CONFIG_COUNT: remote.token === null ? "0" : "1",
      GIT_CONFIG_KEY_0: `http.${URL.canParse(remote.url) ? remote.url : "https://unused.invalid"}.extraHeader`,
      GIT_CONFIG_VALUE_0: `Authorization: ${authorization(remote.token ?? "")}`,
    };
    let reply: Reply = { ok: false, stdout: "", stderr: "" };
    const git = simpleGit({
      baseDir: this.dir,
      // Unlike git, `timeout` passes a signal on to git's helpers, and it holds even if the runner dies.
      binary: ["timeout", DEADLINE],
      allowEnvironment: Object.keys(env),
      unsafe: { allowUnsafeConfigPaths: true, allowUnsafeConfigEnvCount: true },
      abort: signal,
      // A refusal is an answer to read, so the exit code and both streams are kept instead of thrown.
      errors: (error, { exitCode, stdOut, stdErr }) => {
        const stderr = exitCode === TIMED_OUT ? `it ran past ${DEADLINE}` : `${Buffer.concat(stdErr)}`;
        reply = { ok: exitCode === 0, stdout: `${Buffer.concat(stdOut)}`, stderr };
        return exitCode > 0 ? undefined : error;
      },
    });
    try {
      await git.env(env).raw(["git", ...args]);
    } finally {
      signal?.throwIfAborted();
    }
    return reply;
  }
}

export function authorization(token: string): string {
  return `basic ${btoa(`x-access-token:${token}`)}`;
}

function refspec(name: string, destination: string): string[] {
  if (isObjectId(name) || name === "HEAD") return [`+${name}:${destination}`];
  const ref = name.startsWith("refs/") ? name : `refs/heads/${name}`;
  // A pattern that matches nothing is no error, so a missing branch costs no second request.
  return isRefName(ref) ? [`+${ref}*:${destination}*`] : [];
}

/** The rules of `git check-ref-format`. */
export function isRefName(ref: string): boolean {
  return !/[^!-~\u0080-\uffff]|[~^:?*[\\]|\.\.|@\{|\/[/.]|\.lock(\/|$)|[/.]$/.test(ref);
}
