import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Config } from "../../schemas/config.js";
import { RegistryProxy } from "../../src/sandbox/registry-proxy.js";
import { Sandbox } from "../../src/sandbox/sandbox.js";
import { type Project, Verifier } from "../../src/verify/verifier.js";
import { Workspaces } from "../../src/workspace/workspaces.js";
import type { Files } from "./trees.js";

/** A real sandbox, mirror and verifier in a temporary folder. Sandboxes can read `shared`, and tests can write to it. */
export async function openRig() {
  const root = await mkdtemp(join(tmpdir(), "camus-verify-"));
  const [dataDir, shared] = [join(root, "data"), join(root, "shared")];
  await mkdir(shared);
  const env = { PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, HOME: join(root, "home") };
  const sandbox = await Sandbox.open({ dataDir, toolchains: [shared], env });
  const workspaces = new Workspaces(dataDir, sandbox);
  const verifier = new Verifier({ sandbox, workspaces, proxy: await RegistryProxy.open({ dataDir, env }) });
  let repositories = 0;

  async function repository(files: Files, config: object = {}, options: Project["options"] = {}) {
    const mirror = await workspaces.mirror(++repositories);
    let commits = 0;
    /** A commit of the first files with these changes. */
    const commit = async (changes: Files) => {
      const ref = `refs/test/${commits++}`;
      const entries = Object.entries({ ...files, ...changes }).flatMap(([path, text]) =>
        text === null ? [] : [`M 100644 inline ${path}\ndata ${Buffer.byteLength(text)}\n${text}\n`],
      );
      const input = `commit ${ref}\ncommitter A <a@example.com> ${commits} +0000\ndata 0\n${entries.join("")}`;
      await mirror.git.run(["fast-import", "--quiet"], { input });
      return mirror.git.line(["rev-parse", ref]);
    };
    const base = await commit({});
    const stored = new Map<string, string>();
    const cache: Project["cache"] = {
      get: async (key) => stored.get(key),
      set: async (key, value) => stored.set(key, value),
    };
    const project = {
      mirror,
      content: workspaces.content(mirror, {
        url: "http://127.0.0.1/acme/app.git",
        trunk: base,
        withToken: (use) => use("dummy"),
      }),
      repo: "acme/app",
      runId: `run-${repositories}`,
      base,
      trunk: base,
      config: Config.parse(config),
      options,
      cache,
    };
    return { project, base, commit, stored };
  }

  return {
    sandbox,
    workspaces,
    verifier,
    shared,
    repository,
    close: () => rm(root, { recursive: true, force: true, maxRetries: 5 }),
  };
}

export type Rig = Awaited<ReturnType<typeof openRig>>;
