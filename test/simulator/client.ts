import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createAppAuth } from "@octokit/auth-app";
import { Octokit } from "@octokit/rest";
import { execa } from "execa";
import { afterAll, afterEach, expect, onTestFinished } from "vitest";
import { GIT_ENV } from "../support/github/git/run.js";
import { type GitHub, startGitHub } from "../support/github/index.js";

const quiet = { debug() {}, info() {}, warn() {}, error() {} };
export const LINES = Array.from({ length: 30 }, (_, index) => `line ${index + 1}\n`).join("");

/** One simulator for a test file. A test must take the violations that it expects. */
export async function simulator() {
  const github = await startGitHub();
  afterEach(() => expect(github.violations.splice(0)).toEqual([]));
  afterAll(() => github.close());
  return github;
}

export async function project(github: GitHub, options: Parameters<GitHub["createRepo"]>[0] = {}) {
  const repo = await github.createRepo({ files: { "a.txt": LINES }, ...options });
  const auth = { appId: github.appEnv.APP_ID, privateKey: github.appEnv.PRIVATE_KEY };
  const app = new Octokit({ baseUrl: github.url, authStrategy: createAppAuth, auth, log: quiet });
  const mint = async (narrowing = {}) => {
    const { data } = await app.apps.createInstallationAccessToken({
      installation_id: repo.installation.id,
      ...narrowing,
    });
    return data.token;
  };
  const client = (token: string) => new Octokit({ baseUrl: github.url, auth: token, log: quiet });
  const token = await mint();
  return { repo, app, mint, client, token, api: client(token), at: { owner: repo.owner, repo: repo.name } };
}

/** A real clone, and git to run in it with the token. */
export async function clone(url: string, token: string) {
  const dir = await mkdtemp(join(tmpdir(), "clone-"));
  onTestFinished(() => rm(dir, { recursive: true, force: true }));
  const header = `http.extraHeader=Authorization: Basic ${btoa(`x-access-token:${token}`)}`;
  const options = { cwd: dir, env: { ...GIT_ENV, GIT_TERMINAL_PROMPT: "0" }, extendEnv: false };
  const git = async (...args: string[]) => (await execa("git", ["-c", header, ...args], options)).stdout;
  await git("clone", url, ".");
  return { dir, git };
}
