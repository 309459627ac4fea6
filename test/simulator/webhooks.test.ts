import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { afterAll, beforeEach, expect, it } from "vitest";
import { payloadProblem, replyProblem } from "../support/github/http/spec.js";
import { project, simulator } from "./client.js";

const github = await simulator();
const received: { guid: unknown; title?: string }[] = [];
const receiver = createServer(async (request, response) => {
  const body = await text(request);
  const signature = `sha256=${createHmac("sha256", github.appEnv.WEBHOOK_SECRET).update(body).digest("hex")}`;
  if (request.headers["x-hub-signature-256"] === signature) {
    received.push({ guid: request.headers["x-github-delivery"], title: JSON.parse(body).issue?.title });
  }
  response.end();
});
await once(receiver.listen(0, "127.0.0.1"), "listening");
const url = `http://127.0.0.1:${(receiver.address() as AddressInfo).port}`;
github.setWebhookUrl(url);
beforeEach(() => void received.splice(0));
afterAll(() => void receiver.close());

it("holds, reorders and duplicates signed deliveries", async () => {
  const { repo } = await project(github);
  const hold = github.holdDeliveries({ repo });
  repo.openIssue({ title: "first" });
  repo.openIssue({ title: "second" });
  await github.settled();
  expect(received).toEqual([]);
  await hold.release("reversed");
  github.duplicateDeliveries({ repo, times: 1 });
  repo.openIssue({ title: "twice" });
  await github.until(() => received.length === 4);
  expect(received.map(({ title }) => title)).toEqual(["second", "first", "twice", "twice"]);
  expect(received[2]!.guid).toBe(received[3]!.guid);
});

it("redelivers a lost event under the same GUID, by an id that no number can hold", async () => {
  const { repo, app } = await project(github);
  github.dropDeliveries({ repo, event: "issues.opened", times: 1 });
  repo.openIssue({ title: "lost" });
  const [{ id, guid }] = (await app.request("GET /app/hook/deliveries", { per_page: 1 })).data as [any];
  await expect(app.apps.redeliverWebhookDelivery({ delivery_id: Number(id) })).rejects.toMatchObject({ status: 404 });
  await app.apps.redeliverWebhookDelivery({ delivery_id: id });
  await github.settled();
  expect(received).toEqual([{ guid, title: "lost" }]);
});

it("registers an App from a manifest, once, and installs it", async () => {
  const manifest = { url, redirect_url: `${url}/done`, hook_attributes: { url }, default_events: ["issues"] };
  const body = new URLSearchParams({ manifest: JSON.stringify(manifest) });
  const page = await fetch(`${github.url}/settings/apps/new?state=s`, { method: "POST", body, redirect: "manual" });
  const { code, state } = Object.fromEntries(new URL(page.headers.get("location")!).searchParams);
  const convert = () => fetch(`${github.url}/app-manifests/${code}/conversions`, { method: "POST" });
  expect(state).toBe("s");
  expect(await (await convert()).json()).toMatchObject({ pem: github.appEnv.PRIVATE_KEY, events: ["issues"] });
  expect((await convert()).status).toBe(404);
  await fetch(`${github.url}/apps/camus/installations/new`, { method: "POST" });
  await github.settled();
  expect(github.deliveries.at(-1)).toMatchObject({ event: "installation", action: "created", status: 200 });
});

it("would notice a malformed reply or payload of its own", () => {
  expect(replyProblem("GET /app", 200, { id: 1 })).toContain("required");
  expect(payloadProblem("issues", { action: "opened" })).toContain("required");
});
