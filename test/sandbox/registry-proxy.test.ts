import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer, type IncomingMessage, type RequestListener, type Server } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { type AddressInfo, connect } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, beforeEach, expect, it, onTestFinished, vi } from "vitest";
import { Authority } from "../../src/sandbox/registry-authority.js";
import { RegistryProxy } from "../../src/sandbox/registry-proxy.js";
import { Sandbox } from "../../src/sandbox/sandbox.js";

// Names under .test exist only at this file's stand-in for a company proxy, and are never looked up.
vi.mock("node:dns/promises", async (original) => {
  const dns = await original<typeof import("node:dns/promises")>();
  return { ...dns, lookup: async (name: string) => (name.endsWith(".test") ? [] : dns.lookup(name, { all: true })) };
});

const dataDir = mkdtempSync(join(tmpdir(), "camus-registry-"));
const seen: IncomingMessage[] = [];
const servers: Server[] = [];

mkdirSync(join(dataDir, "package"));
writeFileSync(join(dataDir, "package/package.json"), '{"name":"tiny","version":"1.0.0"}');
const tarball = execFileSync("tar", ["-cz", "package"], { cwd: dataDir });

const serve: RequestListener = (request, response) => {
  seen.push(request);
  const { pathname, searchParams } = new URL(request.url!, "http://localhost");
  const dist = { tarball: `http://${request.headers.host}/tiny.tgz` };
  const versions = { "1.0.0": { name: "tiny", version: "1.0.0", dist } };
  if (pathname === "/tiny") response.end(JSON.stringify({ name: "tiny", "dist-tags": { latest: "1.0.0" }, versions }));
  else if (pathname === "/tiny.tgz") response.end(tarball);
  else if (pathname.endsWith("/moved")) response.writeHead(302, { location: searchParams.get("to")! }).end();
  else if (pathname.endsWith("/missing")) response.writeHead(404).end(request.headers.authorization);
  else response.end("content");
};

async function listen(server: Server) {
  servers.push(server);
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

const company = await Authority.create();
writeFileSync(join(dataDir, "company.pem"), company.certificate);
const mirrorPort = await listen(createServer(serve));
const unlistedPort = await listen(createServer(serve));
const tlsPort = await listen(
  createTlsServer({ SNICallback: (name, done) => done(null, company.contextFor(name)) }, serve),
);
const companyProxyPort = await listen(
  createServer().on("connect", (_request, socket) => {
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    socket.pipe(connect(tlsPort, "127.0.0.1").on("error", () => socket.destroy())).pipe(socket);
  }),
);

const tools = join(dataDir, "tools");
mkdirSync(tools);
for (const name of ["node", "npm"]) symlinkSync(join(dirname(process.execPath), name), join(tools, name));

const sandbox = await Sandbox.open({ dataDir, toolchains: [], env: { PATH: "/usr/bin:/bin", HOME: dataDir } });
const proxy = await RegistryProxy.open({
  dataDir,
  env: {
    PATH: tools,
    HOME: dataDir,
    npm_config_registry: `http://127.0.0.1:${mirrorPort}/`,
    HTTPS_PROXY: `http://127.0.0.1:${companyProxyPort}`,
    NODE_EXTRA_CA_CERTS: join(dataDir, "company.pem"),
    CAMUS_REGISTRIES: JSON.stringify([{ url: "https://private.test/team", repos: ["Acme/*"], token: "s3cret" }]),
  },
});

beforeEach(() => void seen.splice(0));
afterAll(() => {
  for (const server of servers) server.close().closeAllConnections();
  rmSync(dataDir, { recursive: true });
});

async function inside(script: string, scope: { repo?: string; network?: string[] } = {}) {
  const session = await proxy.session({ repo: "acme/app", network: [], ...scope });
  onTestFinished(session.close);
  const { socket: registrySocket, env, mounts } = session;
  const get = `get() { curl -sL --noproxy "" -o /dev/null -w '%{http_code} ' "$@"; }`;
  const spec = { registrySocket, env, mounts, cwd: "/tmp" };
  const { stdout } = await sandbox.run(["sh", "-c", `${get}\n${script}`], spec, { timeoutMs: 60_000 });
  return { stdout: stdout.trim(), refused: session.refused(), session };
}

it("lets npm install from the runner's registry", async () => {
  const result = await inside("npm install --silent tiny && ls node_modules");
  expect(result).toMatchObject({ stdout: "tiny", refused: [] });
});

it("adds credentials under the registry's URL only, through the host's proxy and CA", async () => {
  const paths = ["team/a", "teamwork", "team/..%2fother"];
  const { stdout } = await inside(paths.map((path) => `get -u me:mine https://private.test/${path}`).join("\n"));
  expect(stdout).toBe("200 200 200");
  expect(seen.map(({ headers }) => headers.authorization)).toEqual(["Bearer s3cret", undefined, undefined]);
});

it("shows the credentials nowhere in the sandbox", async () => {
  const { stdout, session } = await inside("env; curl -s https://private.test/team/missing");
  const files = session.mounts.map((mount) => ("from" in mount ? readFileSync(mount.from, "utf8") : ""));
  expect(stdout).toContain("HTTP 404");
  expect([stdout, ...files].join()).not.toContain("s3cret");
});

it("keeps a private registry from other repositories", async () => {
  const result = await inside("get https://private.test/team/a", { repo: "other/app" });
  expect(result).toMatchObject({ stdout: "000", refused: ["private.test"] });
  expect(seen).toEqual([]);
});

it("refuses uploads", async () => {
  const { stdout } = await inside("for m in PUT POST DELETE; do get -X $m -d data https://private.test/team/a; done");
  expect(stdout).toBe("405 405 405");
  expect(seen).toEqual([]);
});

it("allows the hosts in `network`, as people write them, and names the others", async () => {
  const script = "get https://files.test/a; get https://eu.cdn.test/a; get https://else.test/a";
  const result = await inside(script, { network: ["HTTPS://Files.test/path", "*.cdn.test"] });
  expect(result).toMatchObject({ stdout: "200 200 000", refused: ["else.test"] });
});

it("follows a redirect to that one URL, without credentials", async () => {
  const script = "get https://private.test/team/moved?to=https://store.test/blob; get https://store.test/other";
  expect(await inside(script)).toMatchObject({ stdout: "200 403" });
  expect(seen.map(({ headers }) => headers.authorization)).toEqual(["Bearer s3cret", undefined]);
});

it("refuses a private address that only the repository or a redirect names", async () => {
  const network = [`127.0.0.1:${unlistedPort}`, `localhost:${unlistedPort}`];
  const urls = [...network.map((host) => `http://${host}/`), `https://private.test/moved?to=http://${network[0]}/`];
  const result = await inside(urls.map((url) => `get ${url}`).join("\n"), { network });
  expect(result).toMatchObject({ stdout: "403 403 403", refused: network });
  expect(seen.map(({ headers }) => headers.host)).toEqual(["private.test"]);
});

it.each([
  ['[{"url": "https://a.test", "token": "s3cret"', "neither JSON nor YAML"],
  ["- {url: 'https://a.test', token: s3cret}", "repos"],
  ["- {url: 'https://me:s3cret@a.test', repos: ['*']}", "must not hold credentials"],
  ["- {url: 'https://a.test', repos: ['*'], password: s3cret}", "both a username and a password"],
])("names the mistake in %s without quoting the secret", async (CAMUS_REGISTRIES, cause) => {
  const error = await RegistryProxy.open({ dataDir, env: { PATH: tools, CAMUS_REGISTRIES } }).catch((e) => e);
  expect(error.message).toContain(cause);
  expect(error.message).not.toContain("s3cret");
});

it("tunnels plain HTTP to a registry, for downloads only, and to no other port", async () => {
  const at = (port: number) => `http://loopback.camus.internal:${port}/tiny`;
  const asks = [at(mirrorPort), `-X PUT ${at(mirrorPort)}`, at(unlistedPort)];
  const { stdout, refused } = await inside(asks.map((ask) => `get --proxytunnel ${ask}`).join("\n"));
  expect([stdout, refused]).toEqual(["200 405 000", [`127.0.0.1:${unlistedPort}`]]);
  expect(seen).toHaveLength(1);
});
