import { once } from "node:events";
import { mkdtempSync, readFileSync, statSync } from "node:fs";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import type { Page } from "playwright-core";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { useBrowser } from "../support/browser.js";
import { bareEnv, type Env, runCamus, startCamus } from "../support/camus.js";
import { startGitHub } from "../support/github/index.js";
import { startModels } from "../support/models/index.js";
import { startRelay } from "../support/relay.js";
import { PROJECT } from "../support/stage.js";

const open = useBrowser();
const PATIENTLY = { timeout: 60_000 };
const LINK = /^To set Camus up, open (\S+)$/;

/** A machine with nothing configured, and a repository that the App is not installed in. */
async function fromNothing() {
  const dir = mkdtempSync(join(tmpdir(), "camus-"));
  const [github, models] = await Promise.all([startGitHub({ permissions: {}, events: [] }), startModels()]);
  const repo = await github.createRepo({ files: PROJECT, installation: null });
  const { ANTHROPIC_API_KEY, OPENAI_API_KEY, ...endpoints } = models.env;
  const dataDir = join(dir, "data");
  const env: Env = { ...bareEnv(dir), ...endpoints, CAMUS_DATA_DIR: dataDir, HOST: "127.0.0.1", PORT: "0" };
  onTestFinished(async () => {
    await Promise.all([github.close(), models.close(), execa("rm", ["-rf", dir])]);
  });
  async function serve(more: Env = {}) {
    const camus = await startCamus(["serve"], { ...env, ...more });
    onTestFinished(async () => void (await camus.stop()));
    const link = LINK.exec(camus.log.find((line) => LINK.test(line))!)![1]!;
    // Under this name Camus is another site than the simulator, as it is for the real GitHub.
    return { camus, link: link.replace("127.0.0.1", "localhost") };
  }
  return { github, repo, env, dataDir, keys: { ANTHROPIC_API_KEY, OPENAI_API_KEY }, serve };
}

/** Serves the simulator as Enterprise Server does, with its API under /api/v3. */
async function enterpriseFront(target: string) {
  const server = createServer((incoming, response) => {
    const path = incoming.url!.replace(/^\/api\/v3\//, "/");
    if (path === incoming.url && !path.includes("/settings/")) return void response.writeHead(404).end();
    const onward = request(target + path, { method: incoming.method, headers: incoming.headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
    );
    incoming.pipe(onward.on("error", () => response.destroy()));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

const press = (page: Page, name: string) => page.getByRole("button", { name }).click();
const reach = (page: Page, name: string) => page.getByRole("heading", { name }).waitFor();

describe("set-up", () => {
  it("goes from one link to a working App, without a restart", async () => {
    const { github, repo, env, dataDir, keys, serve } = await fromNothing();
    const { camus, link } = await serve({ GITHUB_API_URL: github.url });
    expect(camus.log.filter((line) => line.includes("http"))).toHaveLength(1);
    expect((await fetch(`${camus.url}/setup`)).status).toBe(401);
    expect((await fetch(`${camus.url}/healthz`)).status).toBe(200);

    const { page, problems } = await open(link, { viewport: { width: 360, height: 740 } });
    await page.goto(new URL("/setup/registered?code=1&state=unknown", link).href);
    await reach(page, "Camus does not know this registration");
    expect(github.requests).toEqual([]);

    await page.getByRole("link", { name: "Start again" }).click();
    await page.getByLabel("Organisation").fill('"><b>acme');
    await press(page, "Continue");
    expect(await page.getByRole("alert").innerText()).toContain("organisation's name");
    expect(await page.getByLabel("Organisation").inputValue()).toBe('"><b>acme');
    await page.getByLabel("Organisation").fill(" @acme ");
    await page.getByLabel("This server's address").fill(`${camus.url}/`);
    await press(page, "Continue");
    await reach(page, "Confirm on GitHub");
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(360);
    await press(page, "Create the App");

    await page.getByLabel("Anthropic API key").fill(` ${keys.ANTHROPIC_API_KEY} `);
    await page.getByLabel("OpenAI API key").fill("not-the-key");
    await press(page, "Check and save");
    expect(await page.getByRole("alert").innerText()).toContain("OpenAI rejected the API key");
    expect(await page.content()).not.toContain("not-the-key");
    await page.getByLabel("OpenAI API key").fill(keys.OPENAI_API_KEY);
    await press(page, "Check and save");

    await page.getByRole("link", { name: "Install on GitHub" }).click();
    await press(page, "Install");
    await reach(page, "Camus is ready");
    await page.getByRole("link", { name: "Open Studio" }).click();
    await page.getByRole("navigation", { name: "Studio" }).waitFor();
    expect(problems).toEqual([]);

    expect(github.app).toMatchObject({ owner: "acme", webhookUrl: `${camus.url}/api/github/webhooks` });
    await github.until(() => repo.labels().length === 2);
    expect(repo.labels()).toMatchObject([{ name: "camus" }, { name: "camus:feat" }]);
    const command = repo.openIssue({ title: "Hello" }).comment("/camus help");
    await github.until(() => command.reactions.length > 0);

    for (const name of ["secrets.json", "studio-token"]) expect(statSync(join(dataDir, name)).mode & 0o777).toBe(0o600);
    for (const secret of [github.app.secret, ...Object.values(keys)]) expect(camus.log.join()).not.toContain(secret);
    const failures = async (more: Env) =>
      JSON.parse((await runCamus(["doctor", "--json"], { ...env, ...more })).stdout)
        .checks.filter(({ status }) => status === "failed")
        .map(({ name }) => name);
    expect(await failures({ OPENAI_API_KEY: "the-environment-wins" })).toEqual(["OpenAI key"]);
    expect(github.violations).toEqual([]);
  });

  it("registers a personal App on Enterprise Server behind a relay, and goes on after a restart", async () => {
    const { github, repo, dataDir, keys, serve } = await fromNothing();
    const [enterprise, relay] = await Promise.all([enterpriseFront(github.url), startRelay()]);
    onTestFinished(relay.close);
    const first = await serve();
    const { page, problems } = await open(first.link);

    await press(page, "Continue");
    expect(await page.getByRole("alert").innerText()).toContain("GitHub cannot reach this address");
    await page.getByLabel("Relay channel").fill(relay.url);
    await page.getByText("I use GitHub Enterprise").click();
    await page.getByLabel("GitHub's address").fill(enterprise);
    await press(page, "Continue");
    await press(page, "Create the App");
    await reach(page, "Add your model keys");
    expect(github.app).toMatchObject({ owner: "admin", webhookUrl: relay.url });
    expect(JSON.parse(readFileSync(join(dataDir, "secrets.json"), "utf8")).GITHUB_API_URL).toBe(`${enterprise}/api/v3`);
    expect(await first.camus.stop()).toBe(0);

    const second = await serve({ PORT: String(first.camus.port), ANTHROPIC_API_KEY: keys.ANTHROPIC_API_KEY });
    expect(second.link).toBe(first.link);
    await page.reload();
    expect(await page.getByLabel("Anthropic API key").count()).toBe(0);
    await page.getByLabel("OpenAI API key").fill(keys.OPENAI_API_KEY);
    await press(page, "Check and save");
    await reach(page, "Choose repositories");

    // The relay loses the installation's event, and then the connection.
    const [dropped] = await vi.waitUntil(() => relay.listeners.size > 0 && [...relay.listeners], PATIENTLY);
    relay.listeners.clear();
    await page.getByRole("link", { name: "Install on GitHub" }).click();
    await press(page, "Install");
    await reach(page, "Camus is ready");
    await github.settled();
    dropped!.destroy();
    await github.until(() => repo.labels().length === 2);
    const command = repo.openIssue({ title: "Grüße 👋" }).comment("/camus help");
    await github.until(() => command.reactions.length > 0);
    expect([...problems, ...github.violations]).toEqual([]);
  });
});
