import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { request as httpRequest } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Agent, request } from "undici";
import { afterAll, expect, it, onTestFinished } from "vitest";
import { ANTHROPIC } from "../../src/agents/anthropic-api.js";
import { Gateway, type Halt } from "../../src/agents/gateway.js";
import { OPENAI } from "../../src/agents/openai-api.js";
import type { VendorApi } from "../../src/agents/vendor-api.js";
import { startModels } from "../support/models/index.js";
import { latch } from "../support/stage.js";

const dataDir = mkdtempSync(join(tmpdir(), "camus-gateway-"));
const models = await startModels();
const UNUSED = "https://unused.test/a";
const MESSAGE = { model: "m", messages: [{ role: "user", content: "hi" }] };
const RESPONSE = { model: "m", input: [], reasoning: { effort: "high" }, text: { format: {} } };

afterAll(async () => {
  await models.close();
  rmSync(dataDir, { recursive: true });
});

async function open(api: VendorApi, { roles = {}, tokensLeft = 1000 } = {}) {
  const { calls } = models.script("", roles);
  const halts: Halt[] = [];
  const vendor = api === OPENAI ? "OPENAI" : "ANTHROPIC";
  const account = { key: models.env[`${vendor}_API_KEY`], baseUrl: models.env[`${vendor}_BASE_URL`] };
  const gateway = new Gateway(
    { api, ...account, dispatcher: new Agent(), silenceMs: 30_000 },
    { model: "m", effort: "high", tokensLeft: async () => tokensLeft },
    (halt) => halts.push(halt),
  );
  const server = await gateway.listen(dataDir);
  onTestFinished(server.close);
  const dispatcher = new Agent({ connect: { socketPath: server.socket } });
  async function post(path: string, body: object) {
    const reply = await request(`http://localhost${path}`, { method: "POST", body: JSON.stringify(body), dispatcher });
    await reply.body.dump();
    return { status: reply.statusCode, forwarded: calls.length, halts };
  }
  return { post, socketPath: server.socket };
}

const send = async (api: VendorApi, path: string, body: object) => (await open(api)).post(path, body);

it.each([
  [ANTHROPIC, MESSAGE],
  [OPENAI, RESPONSE],
])("adds the key to plain inference (%#)", async (api, body) => {
  expect(await send(api, api.path, body)).toEqual({ status: 200, forwarded: 1, halts: [] });
});

it.each([
  [ANTHROPIC, "/v1/messages/batches", MESSAGE],
  [ANTHROPIC, "/responses", RESPONSE],
  [OPENAI, "/files", RESPONSE],
])("serves no other path (%#)", async (api, path, body) => {
  expect(await send(api, path, body)).toMatchObject({ status: 403, forwarded: 0 });
});

it.each([
  [ANTHROPIC, { ...MESSAGE, tools: [{ type: "web_search_20250305", name: "web_search" }] }],
  [ANTHROPIC, { ...MESSAGE, mcp_servers: [{ url: UNUSED }] }],
  [ANTHROPIC, { ...MESSAGE, messages: [{ content: [{ type: "image", source: { type: "url", url: UNUSED } }] }] }],
  [OPENAI, { ...RESPONSE, tools: [{ type: "web_search" }] }],
  [OPENAI, { ...RESPONSE, input: [{ type: "additional_tools", tools: [{ type: "mcp", server_url: UNUSED }] }] }],
  [OPENAI, { ...RESPONSE, background: true }],
])("refuses what would act at the vendor (%#)", async (api, body) => {
  expect(await send(api, api.path, body)).toMatchObject({ status: 400, forwarded: 0 });
});

it.each([{ model: "smaller" }, { reasoning: { effort: "low" } }])("stops a run that asks for %j", async (change) => {
  const result = await send(OPENAI, OPENAI.path, { ...RESPONSE, ...change });
  expect(result).toMatchObject({ forwarded: 0, halts: [{ fault: "mismatch" }] });
});

it("forwards nothing once the budget is spent", async () => {
  const { post } = await open(OPENAI, { tokensLeft: 0 });
  expect(await post(OPENAI.path, RESPONSE)).toEqual({ status: 403, forwarded: 0, halts: [{ kind: "budget" }] });
});

it("takes four requests at a time", async () => {
  const held = latch();
  const { post } = await open(OPENAI, { roles: { critique: { until: held.opened } } });
  const five = Array.from({ length: 5 }, () => post(OPENAI.path, RESPONSE));
  await Promise.race(five).finally(held.open);
  expect((await Promise.all(five)).map(({ status }) => status).sort()).toEqual([200, 200, 200, 200, 429]);
});

it("refuses a request over 64 MiB before it reads the body", async () => {
  const { socketPath } = await open(OPENAI);
  const headers = { "content-length": 64 * 1024 ** 2 + 1 };
  const sent = httpRequest({ socketPath, path: OPENAI.path, method: "POST", headers });
  sent.flushHeaders();
  const [response] = await once(sent, "response");
  sent.destroy();
  expect(response.statusCode).toBe(413);
});
