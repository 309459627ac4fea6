import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { startRedis } from "../chaos/redis.js";
import { type Env, runCamus, startCamus } from "../support/camus.js";
import { implemented } from "../support/models/index.js";
import { useStage } from "../support/use-stage.js";

const stage = useStage();
const get = (path: string, init?: RequestInit) => fetch(stage.camus.url + path, { redirect: "manual", ...init });
const entriesOf = (log: string[]) => log.filter((line) => line.startsWith("{")).map((line) => JSON.parse(line));

describe("a server that has finished a run", () => {
  let id: string;
  let token: string;
  beforeAll(async () => {
    const { repo, issue } = await stage.issue({ implement: implemented({ "index.js": "export {};\n" }) });
    issue.comment("/camus");
    ({ id } = await stage.idle(repo));
    token = readFileSync(join(stage.dataDir, "studio-token"), "utf8").trim();
  });

  it("counts it in the metrics", async () => {
    const metrics = await (await get("/metrics", { headers: { authorization: `Bearer ${token}` } })).text();
    expect(metrics).toContain('camus_runs{status="done"} 1\n');
    expect(metrics).toContain('camus_queue_jobs{queue="run",state="failed"} 0\n');
    expect(metrics).toMatch(/^camus_tokens\{vendor="codex",type="output"\} [1-9]/m);
    expect(metrics).toMatch(/^camus_webhook_seconds_count\{status="200"\} [1-9]/m);
    const manual = readFileSync(new URL("../../docs/operating.md", import.meta.url), "utf8");
    for (const name of metrics.match(/(?<=^# TYPE )camus_\w+/gm)!) expect(manual).toContain(`\`${name}\``);
  });

  it("has logged its steps and its end under its id", () => {
    const own = entriesOf(stage.camus.log).filter(({ run }) => run === id);
    expect(own.map(({ step }) => step)).toEqual(expect.arrayContaining(["plan", "implement", "review", "verify"]));
    expect(own).toContainEqual(expect.objectContaining({ msg: "Run came to rest", status: "done" }));
  });

  it("gives the same refusal everywhere without the token, and only its health", async () => {
    for (const path of ["/healthz", "/healthz/"]) expect(await (await get(path)).text()).toBe("ok\n");
    const runs = [`/runs/${id}`, `/runs/${id}/journal.json`, `/runs/${id}/diff`, "/runs/unknown", "/events"];
    const paths = ["/", "/setup", "/setup/keys", "/metrics", "/queues/api/queues", "/assets/studio.js", ...runs];
    const wrong = { authorization: `Bearer ${token}x`, cookie: `camus${stage.camus.port}=${token.slice(1)}` };
    const answers = await Promise.all(
      paths.flatMap((path) => [get(path), get(`${path}?token=`, { headers: wrong }), get(path, { method: "POST" })]),
    );
    expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([401]));
    expect(new Set(await Promise.all(answers.map((answer) => answer.text()))).size).toBe(1);
  });
});

it("still listens for SIGTERM while it hands over", async () => {
  const { repo, issue } = await stage.issue({ implement: implemented({ "index.js": "export {};\n" }) });
  const fetching = stage.github.fault({ repo, path: "git-upload-pack", delayMs: 2_000 });
  issue.comment("/camus");
  await stage.until(() => fetching.hits);
  // Until Redis takes writes again, the hand-over cannot end.
  await stage.store.redis.client("PAUSE", 60_000, "WRITE");
  const exit = stage.camus.stop();
  await stage.until(() => stage.camus.log.some((line) => line.includes("Handing work over")));
  void stage.camus.stop();
  await stage.store.redis.client("UNPAUSE");
  expect(await exit).toBe(0);
  await stage.restart("SIGTERM");
  expect(await stage.idle(repo)).toMatchObject({ status: "done" });
});

it("creates the labels where the App was installed before the first start", async () => {
  const { repo } = await stage.project();
  const fresh = await startCamus(["serve", "--no-runner"], { ...stage.env, CAMUS_DATA_DIR: join(stage.dir, "fresh") });
  onTestFinished(async () => void (await fresh.stop()));
  await stage.github.until(() => repo.labels().length === 2);
  expect(repo.labels()).toMatchObject([{ name: "camus" }, { name: "camus:feat" }]);
});

describe("a start that cannot work", () => {
  /** A loopback port that takes connections and never answers. */
  async function silentPort() {
    const server = createServer((socket) => socket.on("error", () => {}).resume()).listen(0, "127.0.0.1");
    await once(server, "listening");
    onTestFinished(() => void server.close());
    return (server.address() as AddressInfo).port;
  }
  async function stoppedRedis() {
    const redis = await startRedis();
    await redis.close();
    return `redis://:hunter2@127.0.0.1:${redis.port}`;
  }
  const otherKey = () =>
    String(generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ type: "pkcs1", format: "pem" }));

  it.each<[string, () => Env | Promise<Env>, RegExp]>([
    ["a setting of the wrong kind", () => ({ PORT: "eighty" }), /PORT: must be a whole number/],
    ["a missing key", () => ({ OPENAI_API_KEY: " " }), /missing: OPENAI_API_KEY/],
    ["a broken private key", () => ({ PRIVATE_KEY: "hunter2" }), /PRIVATE_KEY is not the App's private key/],
    ["another App's private key", () => ({ PRIVATE_KEY: otherKey() }), /GitHub does not accept .* Check APP_ID/],
    ["a taken port", () => ({ PORT: String(stage.camus.port) }), /Port \d+ is taken\. Set PORT/],
    ["a Redis that is down", async () => ({ REDIS_URL: await stoppedRedis() }), /Cannot reach Redis.*REDIS_URL/],
    ["a Redis that is silent", async () => ({ REDIS_URL: `redis://127.0.0.1:${await silentPort()}` }), /reach Redis/],
    ["bad registries", () => ({ CAMUS_REGISTRIES: "[{ token: hunter2 }]" }), /CAMUS_REGISTRIES is not valid/],
    ["an absent certificate file", () => ({ SSL_CERT_FILE: join(stage.dir, "absent") }), /SSL_CERT_FILE/],
  ])("ends in one line for %s", async (_, change, line) => {
    const { exitCode, stdout, stderr } = await runCamus(["serve"], { ...stage.env, ...(await change()) });
    expect(stderr.split("\n")).toEqual([expect.stringMatching(line)]);
    expect(stdout + stderr).not.toMatch(/hunter2|"stack"/);
    expect(exitCode).toBe(1);
  });

  it("logs one line for a wrong model key, and goes on", async () => {
    const runner = await startCamus(["runner"], { ...stage.env, ANTHROPIC_API_KEY: "hunter2" });
    const errors = () => entriesOf(runner.log).filter(({ level }) => level >= 40);
    await stage.until(() => errors().length > 0);
    expect(await runner.stop()).toBe(0);
    expect(errors()).toMatchObject([{ msg: expect.stringMatching(/rejected the API key.*ANTHROPIC_API_KEY/) }]);
    expect(runner.log.join()).not.toMatch(/hunter2|"stack"/);
  });
});
